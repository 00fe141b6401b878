// Judges a guard's job, for Python and browsers alike. It has a guest of its own, which holds no app code and keeps its
// memory between calls. Each call gives the host one request to put to another guest, or the verdict.
//
// Its rules are those of apps/gate/bees, but for the reference, which no job holds. Where it runs short of instructions
// it has no opinion, so it fails a Bee only where the gate would.

import { canonical } from "./honey.js";
import { printable } from "./tasks.js";
import { english } from "./words.js";

const TEST_INSTRUCTIONS = 50e6;
// Every case first gets an equal share of these, so that slow ones cannot keep a quick one from being tried.
const SHARED_INSTRUCTIONS = 100e6;
const MOST_CASES = 40;
// Those that need more, or give long results, then take turns at these. The fee bounds the text that passes through.
const SPARE_INSTRUCTIONS = 100e6;
const CALL_FEE = 1e6;
const LONG_RESULT = 4096;
const MOST_PROPERTIES = 24;

const same = (first, second) => canonical(first) === canonical(second);
const isRecord = (value) => Object(value) === value && !Array.isArray(value);
const isAnswer = (outcome) => "output" in outcome || "error" in outcome;
const only = (record, isKept) => Object.fromEntries(Object.entries(record).filter(([key]) => isKept(key)));
const caseOf = (test) => only(test, (key) => ["input", "now", "then"].includes(key));

function meets(test, outcome) {
  if ("error" in test) return outcome.error === test.error;
  if (!("like" in test)) return "output" in outcome && same(outcome.output, test.output);
  const isAsked = (key) => Object.hasOwn(test.like, key);
  return isRecord(outcome.output) && same(only(outcome.output, isAsked), test.like);
}

function shown(value) {
  const text = JSON.stringify(value);
  return text.length > 400 ? `${text.slice(0, 400)}…` : text;
}

const given = (each) => shown(Object.keys(each).length === 1 ? each.input : each);

function inWords(outcome) {
  if ("fault" in outcome) return english("a crash: %(fault)s", outcome);
  if ("suspended" in outcome) return english("nothing yet: it is waiting for more Honey");
  if ("error" in outcome) return english("the error “%(code)s”", { code: outcome.error });
  return shown("output" in outcome ? outcome.output : outcome.like);
}

const said = (each, outcome) =>
  english("For %(input)s the Bee gives %(found)s", { input: given(each), found: inWords(outcome) });

/** Thrown to end the judging. */
class Finding {
  constructor(kind, each, message) {
    Object.assign(this, { case: each, kind, message: printable(message) });
  }
}

/** One go at some cases, under one limit. A row is `{case}`, and gains `outcome`, or `isPutOff` if it needs more. */
class Round {
  /** @param {{allowance?: number, total?: number}} limit for each task, or for all of them */
  constructor(job, properties, { allowance, total = Infinity }) {
    Object.assign(this, { job, properties, allowance, left: total });
  }

  /** @returns each row that got a result, with that result */
  *ask(guest, request, rows, itemOf) {
    const todo = rows.filter((row) => !row.isPutOff);
    const items = todo.map((row) => ({ now: row.case.now ?? this.job.now, budget: this.allowance, ...itemOf(row) }));
    const answered = [];
    for (let done = 0; done < todo.length && this.left > 0; this.left -= CALL_FEE) {
      const { results } = yield { guest, request: { ...request, items: items.slice(done) } };
      for (const result of results) {
        const row = todo[done++];
        this.left -= result.stopped ? TEST_INSTRUCTIONS : result.cost;
        if (this.allowance && (result.stopped || JSON.stringify(result).length > LONG_RESULT)) row.isPutOff = true;
        else answered.push([row, result]);
      }
    }
    return answered;
  }

  *fitting(rows, payloadOf) {
    const request = { op: "fits", type: this.job.bee.input };
    const answered = yield* this.ask("bee", request, rows, (row) => ({ payload: payloadOf(row) }));
    return answered.filter(([, { error }]) => !error).map(([row]) => row);
  }

  *outcomes(rows, itemOf = () => ({})) {
    const item = (row) => ({ ...only(row.case, (key) => key === "then"), payload: row.case.input, ...itemOf(row) });
    const answered = yield* this.ask("bee", { op: "trials", bee: this.job.bee }, rows, item);
    return answered.map(([row, result]) => [row, this.outcomeOf(result)]);
  }

  outcomeOf({ value, suspended, error }) {
    if (!error) return suspended ? { suspended } : { output: value };
    if (error.detail === undefined && this.job.errors.includes(error.code)) return { error: error.code };
    return { fault: error.detail || english("It throws “%(code)s”, which its contract lacks.", error) };
  }

  claims(index, method, rows, valuesOf) {
    const request = { op: "callProperties", module: "properties" };
    return this.ask("examiner", request, rows, (row) => ({ index, method, values: valuesOf(row) }));
  }

  *tests() {
    const rows = this.job.tests.map((test) => ({ test, case: caseOf(test) }));
    for (const [{ test }, outcome] of yield* this.outcomes(rows)) {
      if (meets(test, outcome)) continue;
      const message = english(
        "The test “%(test)s” fails: for %(input)s it expects %(expected)s, but the Bee gives %(found)s",
        { test: test.description, input: shown(test.input), expected: inWords(test), found: inWords(outcome) },
      );
      throw new Finding("test", caseOf(test), message);
    }
  }

  *examine(all) {
    const rows = [];
    for (const [row, outcome] of yield* this.outcomes(yield* this.fitting(all, (each) => each.case.input))) {
      if ("fault" in outcome) {
        const words = { said: said(row.case, outcome).replace(/\.$/, "") };
        throw new Finding(
          "crash",
          row.case,
          english("%(said)s. It must answer every input that fits its type.", words),
        );
      }
      rows.push(Object.assign(row, { outcome }));
    }
    const answers = rows.filter(({ outcome }) => isAnswer(outcome));
    for (const [index, { holds, relation }] of this.properties.entries()) {
      if (holds) yield* this.hold(index, answers);
      if (relation) yield* this.relate(index, answers);
    }
  }

  broken(index, row, more = "") {
    const words = {
      property: this.properties[index].description.slice(0, 300),
      said: said(row.case, row.outcome) + more,
    };
    return new Finding("property", row.case, english("The property “%(property)s” is false. %(said)s.", words));
  }

  *hold(index, rows) {
    for (const [row, { value }] of yield* this.claims(index, "holds", rows, (each) => [
      each.case.input,
      each.outcome,
    ])) {
      if (!value) throw this.broken(index, row);
    }
  }

  /** `vary` never sees what the Bee gives, so its crashing says nothing against the Bee. */
  *relate(index, rows) {
    const made = yield* this.claims(index, "vary", rows, (row) => [row.case.input]);
    const varied = new Map(made.filter(([, { error }]) => !error).map(([row, { value }]) => [row, value]));
    const fitting = yield* this.fitting([...varied.keys()], (row) => varied.get(row));
    const seconds = new Map(yield* this.outcomes(fitting, (row) => ({ payload: varied.get(row) })));
    const pairs = [...seconds.keys()].filter((row) => isAnswer(seconds.get(row)));
    const related = new Map(yield* this.claims(index, "relates", pairs, (row) => [row.outcome, seconds.get(row)]));
    for (const [row, second] of seconds) {
      if (!("fault" in second || (related.has(row) && !related.get(row).value))) continue;
      const words = { varied: given({ ...row.case, input: varied.get(row) }), second: inWords(second) };
      throw this.broken(index, row, english(", and for %(varied)s it gives %(second)s", words));
    }
  }
}

function* load(guest, bundle) {
  return (yield { guest, request: { op: "load", bundle } }).faults;
}

/** @returns the properties */
function* prepare({ bee, types, languages, source, properties, tests }) {
  const faults = yield* load("bee", { types, languages, modules: { [bee.name]: source } });
  if (Object.hasOwn(faults, bee.name)) {
    const message = english("It cannot be loaded: %(fault)s. Correct it.", { fault: faults[bee.name] });
    throw new Finding("load", caseOf(tests[0] ?? { input: null }), message);
  }
  if (properties === null || (yield* load("examiner", { modules: { properties } })).properties) return [];
  const { value = [] } = yield { guest: "examiner", request: { op: "listProperties", module: "properties" } };
  return value.slice(0, MOST_PROPERTIES);
}

/** What one task may take, if every task of every case is to have its turn. */
function shareOf(properties) {
  const tasks = properties.reduce((sum, { holds, relation }) => sum + holds + 4 * relation, 2);
  return Math.floor(SHARED_INSTRUCTIONS / MOST_CASES / tasks);
}

function* verdictOn(job, isHurried) {
  try {
    const properties = yield* prepare(job);
    yield* new Round(job, properties, { total: TEST_INSTRUCTIONS }).tests();
    const rows = job.cases.map((each) => ({ case: each }));
    yield* new Round(job, properties, { allowance: shareOf(properties) / (isHurried ? 2 : 1) }).examine(rows);
    const slow = new Round(job, properties, { total: isHurried ? 0 : SPARE_INSTRUCTIONS });
    for (const row of rows.filter(({ isPutOff }) => isPutOff)) yield* slow.examine([{ case: row.case }]);
    return null;
  } catch (thrown) {
    if (thrown instanceof Finding) return thrown;
    throw thrown;
  }
}

let judging;

/**
 * The first call brings the `job`, and each later one the `reply` to the last request. What is found when `isHurried`,
 * on half the allowance and with no second go, is sure to be found among any other cases.
 * @returns {{guest: string, request: object} | {verdict: Finding | null}}
 */
export function judge({ job, isHurried, reply }) {
  judging ??= verdictOn(job, isHurried);
  const { done, value } = judging.next(reply);
  return done ? { verdict: value } : value;
}
