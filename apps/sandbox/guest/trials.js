// Tries a Bee on its own, as its tests do.

import { batch } from "./batch.js";
import { describe, loadModule, newestExports, runBee, SUSPENDED } from "./bees.js";
import { attempt, Failure, moment } from "./tasks.js";

/** `then` is the Honey that it is sent while it is suspended. */
function perform(bee, { payload, then = [], now }) {
  const received = then.map((honey) => ({ ...honey, at: now }));
  const value = runBee(bee, payload, [], { began: { ...moment(), now }, received });
  return value === SUSPENDED ? { suspended: true } : { value };
}

export function tryBee(request) {
  const { value, error } = attempt(() => perform(request.bee, request));
  return value ?? { error };
}

/** The Bee exports its probes as a list, with a mark at each one that it has passed. */
function watch(bee, item, probes) {
  let result;
  try {
    result = perform(bee, item);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    result = { error };
  }
  return { ...result, hits: Object.keys(newestExports?.[probes] ?? []).map(Number) };
}

/** `source` stands in for the Bee's own, for this request alone. */
export function trials({ bee, items, source, probes }) {
  try {
    if (source !== undefined) loadModule(bee.name, source);
  } catch (thrown) {
    return { unloadable: describe(thrown) };
  }
  return batch(items, (item) => (probes ? watch(bee, item, probes) : perform(bee, item)));
}
