// Tries a Bee on its own, as its tests do.

import { batch } from "./batch.js";
import { describe, loadModule, newestExports, runBee, SUSPENDED } from "./bees.js";
import { admit } from "./honey.js";
import { attempt, Failure, moment } from "./tasks.js";

/** `then` is the Honey that it is sent while it is suspended. */
function perform(bee, { payload, then = [], now }) {
  const past = bee.receives && { began: { ...moment(), now }, received: then.map((honey) => ({ ...honey, at: now })) };
  const value = runBee(bee, payload, [], past);
  return value === SUSPENDED ? { suspended: true } : { value };
}

/** Passes over an item that is not of the Bee's input type. */
function screen(bee, item) {
  try {
    item.payload = admit(bee.input, item.payload);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { misfit: true };
  }
  return perform(bee, item);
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
  result.hits = Object.keys(newestExports?.[probes] ?? []).map(Number);
  return result;
}

/** `source` stands in for the Bee's own, for this request alone. */
export function trials({ bee, items, source, probes, screens }) {
  try {
    if (source !== undefined) loadModule(bee.name, source);
  } catch (thrown) {
    return { unloadable: describe(thrown) };
  }
  if (screens) return batch(items, (item) => screen(bee, item));
  return batch(items, (item) => (probes ? watch(bee, item, probes) : perform(bee, item)));
}
