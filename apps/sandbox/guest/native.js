// The primitives that glue.wat provides. The global is removed before any Bee runs.

const native = globalThis.native;
delete globalThis.native;

export const PENDING = Symbol("pending");

/** Puts a question to the host and returns its answer. */
export const ask = (question) => JSON.parse(native(0, JSON.stringify(question), null));

/** Gives task `number` (0 is the kernel) a budget of instructions, and returns what was left of the last one. */
export const refuel = (number, budget) => native(1, number, budget);

/** Sets what `Date` reads, in ms. */
export const setClock = (ms) => native(6, ms, null);

/** Runs every queued job, so that none is left for the next task, and unwraps `value` if it is a promise. */
export function settle(value) {
  const result = poll(value);
  if (result === PENDING) throw new Error("It waits for a promise that never settles");
  return result;
}

/** Like `settle`, but gives PENDING for a promise that has not settled. */
export const poll = (value) => native(2, value, PENDING);

/** @returns {ArrayBuffer} the bytecode of an ES module */
export const compile = (source, name) => native(4, source, name);

/** Evaluates a module afresh, and returns its exports. */
export const evaluate = (bytecode) => settle(native(3, bytecode, null));
