// Runs a Bee from BeeHub off the page's thread. Its code is only ever text here: the guest compiles it.

import { Guest } from "../hive/engine.js";

let guest;

async function start({ engine, bundle }) {
  // In UTC, as on the server.
  const started = await Guest.start(engine, () => 0);
  started.load(bundle);
  return started;
}

function outcomeOf(bee, { input, later: then = [], now }) {
  for (const { type, payload } of [{ type: bee.input, payload: input }, ...then]) {
    const [misfit] = guest.call({ op: "check", type, payloads: [payload], now }).errors;
    if (misfit) return ["misfit", misfit.message];
  }
  const seed = crypto.getRandomValues(new Uint32Array(1))[0];
  const { value, suspended, error } = guest.call({ op: "bee", bee, payload: input, then, now, seed });
  if (error) return error.detail === undefined ? ["refusal", error.message] : ["fault", error.detail];
  return suspended ? ["suspended"] : ["value", value];
}

self.onmessage = async ({ data: { job, given } }) => {
  try {
    guest ??= await start(job);
    self.postMessage(outcomeOf(job.bee, given));
  } catch {
    guest = undefined;
    self.postMessage(["unstarted"]);
  }
};
