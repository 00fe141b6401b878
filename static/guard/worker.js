// Runs a guard's jobs off the page's thread. The judgement is in apps/sandbox/guest/judge.js.

import { Guest } from "../hive/engine.js";

let kernel;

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
    // In UTC, as on the server, wherever the guard is.
    kernel ??= await Guest.start(engineUrls, () => 0);
    port.postMessage({ verdict: verdictOn(job) });
  } catch (error) {
    port.postMessage({ error: String(error) });
  }
};
