// Runs a guard's jobs off the page's thread. The judgement is in apps/sandbox/guest/judge.js.

import { Guest } from "../hive/engine.js";

let kernel;
let shortfall;

/** The engine's limits are traps, and the same everywhere. Anything else, such as a full stack, is this device's own. */
async function start(engineUrls) {
  // In UTC, as on the server, wherever the guard is.
  const { engine, glue, entry, heap } = await Guest.start(engineUrls, () => 0);
  function run() {
    try {
      glue.run();
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) shortfall = error;
      throw error;
    }
  }
  return new Guest(engine, { run }, entry, heap);
}

function verdictOn(job) {
  const judge = kernel.fork();
  const guests = {};
  let step = judge.keep({ op: "judge", job });
  while (!("verdict" in step)) {
    const { guest, request } = step;
    guests[guest] ??= kernel.fork();
    const reply = request.op === "load" ? guests[guest].keep(request) : guests[guest].call({ ...request, now: 0 });
    step = judge.keep({ op: "judge", reply });
  }
  return step.verdict;
}

self.onmessage = async ({ data: { job, engineUrls }, ports: [port] }) => {
  try {
    kernel ??= await start(engineUrls);
    const verdict = verdictOn(job);
    if (shortfall) throw shortfall;
    port.postMessage({ verdict });
  } catch (error) {
    port.postMessage({ error: String(error) });
  }
};
