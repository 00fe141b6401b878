// Runs Bees. Each task evaluates the module afresh, and only copies cross in either direction.

import { admit, check } from "./honey.js";
import { compile, evaluate, settle } from "./native.js";
import { Failure, isOverflow, LIMITS, printable } from "./tasks.js";

const modules = new Map();

export function loadModule(name, source) {
  modules.set(name, compile(source, name));
}

export const defaultExport = (name) => evaluate(modules.get(name)).default;

export const copy = (value) => JSON.parse(JSON.stringify(value));

/** Words for anything that app code may throw, with its line. */
export const describe = (thrown) => printable(inWords(thrown));

function inWords(thrown) {
  try {
    if (!(thrown instanceof Error)) return `It threw ${JSON.stringify(thrown)}`.slice(0, 300);
    if (isOverflow(thrown)) return LIMITS.stack;
    // The names of the kernel's modules hold a slash, and those of an app's never do.
    const line = /[( ]\w+:(\d+):\d+\)?$/m.exec(thrown.stack)?.[1];
    return `${`${thrown.name}: ${thrown.message}`.slice(0, 300)}${line ? ` (line ${line})` : ""}`;
  } catch {
    return "It threw something that cannot be read";
  }
}

/** Runs app code, turning whatever it throws into a Failure. Call it inside a task. */
export function guarded(work) {
  try {
    return work();
  } catch (thrown) {
    throw failureFor(thrown);
  }
}

function failureFor(thrown) {
  try {
    if (thrown instanceof Failure) return thrown;
    const { code, message } = thrown?.errorHoney?.payload ?? {};
    if (typeof code === "string" && typeof message === "string") {
      return new Failure(code.slice(0, 100), message.slice(0, 1000));
    }
  } catch {
    // A getter threw: that is a crash like any other.
  }
  return Failure.fault("crashed", describe(thrown));
}

/** @returns the payload of the Bee's result, not yet checked or copied */
export function execute(name, tools, honey, output) {
  const Bee = defaultExport(name);
  if (typeof Bee !== "function") throw new TypeError("The file must end up exporting one class: export default class");
  const answer = settle(new Bee(tools).execute(honey));
  if (answer?.errorHoney) throw answer;
  if (answer?.resultHoney?.type !== output) {
    throw new TypeError(`execute must return { resultHoney: { type: "${output}", payload } }`);
  }
  return answer.resultHoney.payload;
}

/** @param {{name: string, input: string, output: string}} bee */
export function runBee({ name, input, output }, payload) {
  check(input, payload);
  return guarded(() => admit(output, execute(name, {}, { type: input, payload: copy(payload) }, output)));
}
