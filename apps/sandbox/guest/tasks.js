// A task is a stretch of work on an app's behalf, with its own budget and its own random numbers.
// Passing a limit traps the whole call; the host then repeats the request with that task listed in `stopped`.

import { refuel, setClock, settle } from "./native.js";
import { english, gettext } from "./words.js";

/** A failure may quote an app's text, and logs and databases refuse NUL and lone surrogates. */
export const printable = (text) => (typeof text === "string" ? text.toWellFormed().replaceAll("\0", "\ufffd") : text);

/** A step's failure. `message` is for the person using the app, and `detail` for whoever must mend it. */
export class Failure {
  constructor(code, message, detail = undefined) {
    this.code = printable(code);
    this.message = printable(message);
    this.detail = printable(detail);
  }

  /** A fault in the app itself, as opposed to a refusal that it meant. */
  static fault(code, detail) {
    return new Failure(code, gettext("Something went wrong in this app, and nothing was changed."), detail);
  }
}

const TASK_INSTRUCTIONS = 50e6;
const KERNEL_INSTRUCTIONS = 1e9;

export const LIMITS = {
  instructions: english(
    "It ran past the limit of 50 million instructions. Look for an endless loop or a slow pattern.",
  ),
  memory: english("It ran past the limit of 64 MiB of memory."),
  stack: english("It nested too deeply. Use a queue instead of recursion."),
};

export const isOverflow = (thrown) => thrown instanceof Error && /call stack|stack overflow/i.test(thrown.message);

let request;
let count = 0;
let stoppedSoFar = 0;
let state = 0;
let salt = 0;
let rolls = [];

/** Makes `random` give these numbers first, taking each from the list. An example uses it to decide what chance brings. */
export function rig(numbers) {
  rolls = numbers;
}

/** Instructions spent by the tasks of this request. */
export let spent = 0;

export function beginRequest(current) {
  request = current;
}

/**
 * What this request has cost so far. A stopped task counts at its full budget, but only once it is reached: the
 * repeated request must take the same path as far as that task.
 */
export const cost = () => spent + TASK_INSTRUCTIONS * stoppedSoFar;

/** The time and the random numbers of the current task, from which it can be run again. */
export const moment = () => ({ now: request.now, state });

/** Runs `work` with the time and the random numbers of an earlier task. */
export function relive(then, work) {
  state = then.state;
  salt = then.now;
  setClock(then.now);
  try {
    return work();
  } finally {
    setClock(request.now);
  }
}

function mix(bits) {
  let mixed = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
  return mixed ^ (mixed >>> 15);
}

/**
 * A Weyl sequence through a mixer. Replayable, and so no source of secrets.
 * The time is mixed in because 32-bit seeds repeat within 100,000 requests, and random identifiers must not.
 */
export function random() {
  if (rolls.length) return rolls.shift();
  state = (state + 0x9e3779b9) | 0;
  return (mix(mix(state) ^ salt) >>> 0) / 2 ** 32;
}

/** Runs `work` as one task. Tasks do not nest. */
export function task(work, budget = TASK_INSTRUCTIONS) {
  count += 1;
  const limit = request.stopped[count];
  if (limit) {
    stoppedSoFar += 1;
    throw Failure.fault("limit", LIMITS[limit]);
  }
  state = (request.seed ?? 0) ^ Math.imul(count, 0x85ebca6b);
  salt = request.now;
  refuel(count, budget);
  try {
    return work();
  } catch (thrown) {
    throw isOverflow(thrown) ? Failure.fault("limit", LIMITS.stack) : thrown;
  } finally {
    settle(null);
    spent += budget - refuel(0, KERNEL_INSTRUCTIONS);
  }
}

/** @returns {{value: any} | {error: Failure}} */
export function attempt(work, budget = undefined) {
  try {
    return { value: task(work, budget) };
  } catch (error) {
    if (error instanceof Failure) return { error };
    throw error;
  }
}

/** Work during loading that only saves time later. It is given up at a task's limits, and no request is charged for it. */
export function headStart(work) {
  attempt(work);
  count = stoppedSoFar = spent = 0;
}
