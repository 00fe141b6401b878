// Runs Bees. Each task evaluates the module afresh, and only copies cross in either direction.

import { admit, handOver } from "./honey.js";
import { translator } from "./languages.js";
import { compile, evaluate, PENDING, poll, setClock, settle } from "./native.js";
import { Failure, isOverflow, LIMITS, printable, relive } from "./tasks.js";
import { english } from "./words.js";

const modules = new Map();

export function loadModule(name, source) {
  modules.set(name, compile(source, name));
}

export let newestExports;

export function defaultExport(name) {
  newestExports = evaluate(modules.get(name));
  return newestExports.default;
}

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

function begin(name, tools, honey) {
  const Bee = defaultExport(name);
  if (typeof Bee !== "function") throw new TypeError("The file must end up exporting one class: export default class");
  return new Bee(tools).execute(honey);
}

function resultOf(answer, output) {
  if (answer?.errorHoney) throw answer;
  if (answer?.resultHoney?.type !== output) {
    throw new TypeError(`execute must return { resultHoney: { type: "${output}", payload } }`);
  }
  return answer.resultHoney.payload;
}

/** @returns the payload of the Bee's result, not yet checked or copied */
export const execute = (name, tools, honey, output) => resultOf(settle(begin(name, tools, honey)), output);

export const SUSPENDED = Symbol("suspended");
const MAX_RECEIVED = 100;

function refuseNext() {
  throw new TypeError("next() needs “receives” in the Bee's contract");
}

/**
 * A suspended Bee keeps no memory. It runs again from its start, and is handed what it has received so far, each at
 * the time that it first came.
 */
function executeAgain(name, t, honey, output, received) {
  const waiting = [];
  const promise = begin(name, { t, next: () => new Promise((resolve) => waiting.push(resolve)) }, honey);
  let answer = poll(promise);
  for (const { type, payload, at } of received) {
    if (answer !== PENDING || !waiting.length) break;
    setClock(at);
    waiting.shift()({ type, payload: copy(payload) });
    answer = poll(promise);
  }
  if (answer !== PENDING || !waiting.length) return resultOf(settle(promise), output);
  if (received.length < MAX_RECEIVED) return SUSPENDED;
  throw Failure.fault(
    "limit",
    english("It called next() more than %(n)s times. Put long loops in the Dance.", { n: MAX_RECEIVED }),
  );
}

/**
 * @param {{name: string, input: string, output: string, receives?: string[]}} bee
 * @param {{began: object, received: object[]}} [past] for a Bee that receives
 * @returns its result, or SUSPENDED
 */
export function runBee({ name, input, output, receives }, payload, languages, past) {
  const honey = { type: input, payload: handOver(input, payload) };
  const t = translator(languages);
  return guarded(() => {
    const result = receives
      ? relive(past.began, () => executeAgain(name, t, honey, output, past.received))
      : execute(name, { t, next: refuseNext }, honey, output);
    return result === SUSPENDED ? result : admit(output, result);
  });
}

/** Every Bee is handed this one function, so it is frozen with the built-ins. */
export const SHARED_TOOLS = [refuseNext];
