// Steps a compiled Dance from one wait to the next: a segment. The server and browsers both use it.
//
// A run is a stack of frames, one for the Dance and one for each child that it is inside. Between segments it is
// plain JSON. Everything that a segment does to the world is listed in `effects`, so undoing is cutting that list.

import { runBee } from "./bees.js";
import { admit, canonical, check } from "./honey.js";
import { ask } from "./native.js";
import { runStoreStep, SYSTEM_BEES } from "./system.js";
import { attempt, Failure } from "./tasks.js";
import { asText, fill } from "./templates.js";
import { gettext } from "./words.js";

const TERMINATE = "__Terminate__";
const MAX_STEPS = 10000;
const LATEST_TIME = 8.64e15;

const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);
const timedOut = () => new Failure("timeout", gettext("That took too long."));

/**
 * @typedef {object} World what a segment needs from the side that runs it
 * @property {Record<string, object>} dances
 * @property {number} now
 * @property {object | null} user
 * @property {(id: string) => boolean} isTaken whether another run holds this instance id
 * @property {{page: object, feeds: object, merge: Function}} [tab] in a browser
 *
 * @typedef {object} Outcome
 * @property {"done" | "failed" | "waiting" | "terminated" | "refused" | "duplicate" | "unmatched"} status
 */

/** Methods that move the run return the next move, a function; the last one returns the Outcome. */
class Segment {
  /** @param {World} world */
  constructor(world, frames) {
    this.world = world;
    this.frames = frames;
    this.effects = [];
    this.trace = [];
    this.keepSoFar();
  }

  get frame() {
    return this.frames[this.frames.length - 1];
  }

  get dance() {
    return this.world.dances[this.frame.dance];
  }

  get step() {
    return this.dance.steps[this.frame.step];
  }

  run(first) {
    let move = first;
    while (typeof move === "function") move = move();
    return { ...move, effects: this.effects.filter(({ kind }) => kind !== "write"), trace: this.trace };
  }

  scope({ input, steps, event, eventType, error } = this.frame) {
    const { user, now, tab } = this.world;
    const page = tab && this.page();
    return { input, steps, event, eventType, error, user: user ?? undefined, now, page, feeds: tab?.feeds };
  }

  page() {
    const { page, merge } = this.world.tab;
    return this.effects.reduce((state, { kind, fields }) => (kind === "page" ? merge(state, fields) : state), page);
  }

  setPage(fields) {
    this.effects.push({ kind: "page", fields });
    // Merging checks the type, so that a bad value fails this step.
    if (this.world.tab) this.page();
  }

  /** Nothing done before this point can be undone any more. */
  keepSoFar() {
    for (const frame of this.frames) frame.mark = frame.stepMark = this.effects.length;
  }

  undo(mark) {
    const writes = (effects) => effects.filter(({ kind }) => kind === "write").length;
    if (writes(this.effects.splice(mark))) ask({ op: "undo", keep: writes(this.effects) });
  }

  /** Opens a frame. Call it inside a task. */
  push(name, input) {
    const { input: type, instanceId, timeout, entry } = this.world.dances[name];
    if (type) check(type, input);
    const frame = { dance: name, step: entry, input, steps: {}, latest: {}, last: input, mark: this.effects.length };
    if (type) frame.latest[type] = input;
    if (timeout) frame.expires = this.world.now + timeout;
    if (instanceId) {
      frame.claim = asText(fill(instanceId, this.scope(frame)));
      if (this.frames.some(({ claim }) => claim === frame.claim) || this.world.isTaken(frame.claim)) {
        throw new Failure("exists", gettext("That is already under way."));
      }
    }
    this.frames.push(frame);
    return () => this.enter(entry);
  }

  /** Runs `work` as a task of the current step. */
  guard(work) {
    const { value, error } = attempt(work);
    return error ? () => this.fail(error) : value;
  }

  enter(id) {
    if (this.trace.length > MAX_STEPS) {
      this.undo(0);
      this.trace.length = 100;
      return { status: "failed", error: Failure.fault("limit", `It ran ${MAX_STEPS} steps without waiting.`) };
    }
    const { frame } = this;
    frame.step = id;
    frame.stepMark = this.effects.length;
    const { timeout, triggeredBy, match } = this.step;
    frame.deadline = timeout && this.world.now + timeout;
    if (!triggeredBy) return this.act();
    return this.guard(() => this.pause({ types: triggeredBy, match: match ? fill(match, this.scope()) : {} }));
  }

  act() {
    return this.guard(() => {
      const { step, frame } = this;
      if (!step.alias) return this.succeed(step.triggeredBy ? frame.event : frame.last);
      const input = step.with ? fill(step.with, this.scope()) : (own(frame.latest, step.input) ?? frame.last);
      if (step.kind === "bee") return this.succeed(runBee(step.bee, input ?? null), step.bee.output);
      if (step.kind === "dance") return this.push(step.alias, input);
      if (step.kind === "store") return this.succeed(runStoreStep(step, input, this));
      if (step.alias !== "clock.wait") return this.succeed(SYSTEM_BEES[step.alias](input ?? {}, this));
      const until = input?.until ?? this.world.now + input?.ms;
      if (!Number.isFinite(until)) throw Failure.fault("invalid", "clock.wait needs a number in “ms” or “until”.");
      return this.pause({ until: Math.min(Math.max(Math.ceil(until), this.world.now), LATEST_TIME) });
    });
  }

  /** Records the current step's result and picks the next step. Call it inside a task. */
  succeed(result, type = undefined) {
    const { frame, step } = this;
    frame.steps[frame.step] = result;
    let next = step.next;
    if (next?.on) next = own(next.cases, asText(fill(next.on, this.scope()))) ?? next.otherwise;
    frame.last = result;
    if (type) frame.latest[type] = result;
    this.trace.push({ dance: frame.dance, step: frame.step });
    return next ? () => this.enter(next) : () => this.finish();
  }

  applySetsPage(frame) {
    const { setsPage } = this.world.dances[frame.dance];
    if (setsPage && !frame.pageSet) this.setPage(fill(setsPage, this.scope(frame)));
    frame.pageSet = true;
  }

  finish() {
    const { frame, dance } = this;
    if (frame.ending) return this.ended();
    const result = own(frame.latest, dance.output) ?? frame.last;
    if (dance.output || dance.setsPage) {
      const { error } = attempt(() => {
        if (dance.output) check(dance.output, result);
        this.applySetsPage(frame);
      });
      if (error) return this.abandon(error);
    }
    this.frames.pop();
    return this.frames.length ? this.guard(() => this.succeed(result, dance.output)) : { status: "done" };
  }

  /** @param {Failure} failure of the current step */
  fail(failure) {
    const { frame, step } = this;
    const { code, message, detail } = failure;
    this.undo(frame.stepMark);
    this.trace.push({ dance: frame.dance, step: frame.step, code, detail });
    delete frame.steps[frame.step];
    frame.error = frame.latest.ErrorHoney = { code, message };
    if (step.onFail) return () => this.enter(step.onFail);
    if (!step.refuse) return this.abandon(failure);
    const refusal = attempt(() => new Failure(code, asText(fill(step.refuse, this.scope())), detail));
    return this.abandon(refusal.value ?? refusal.error);
  }

  /** Fails the current Dance, which is a failure of the parent's step if there is one. */
  abandon(failure) {
    this.undo(this.frame.mark);
    if (this.frame.ending) return this.ended();
    this.frames.pop();
    return this.frames.length ? () => this.fail(failure) : { status: "failed", error: failure };
  }

  /** Call it inside a task. */
  pause(wait) {
    if (this.frames.some((frame) => frame.ending)) throw Failure.fault("invalid", "A clean-up step cannot wait.");
    for (const frame of this.frames) this.applySetsPage(frame);
    const times = [wait.until, ...this.frames.flatMap(({ deadline, expires }) => [deadline, expires])];
    const due = Math.min(...times.filter(Number.isFinite));
    const claims = this.frames.map(({ claim }) => claim).filter((claim) => claim !== undefined);
    const at = { dance: this.frame.dance, step: this.frame.step };
    return { status: "waiting", run: { frames: this.frames, wait: { ...wait, ...at }, claims, due } };
  }

  receive({ type, payload }) {
    const { frame } = this;
    frame.event = frame.last = frame.latest[type] = payload;
    frame.eventType = type;
    return this.act();
  }

  /** Ends frames from the innermost, through their clean-up steps, until `keep` of them are left. */
  terminate(keep, reason) {
    if (this.frames.length === keep) return keep ? this.fail(timedOut()) : { status: "terminated" };
    const { frame, dance, step } = this;
    const cleanUp = step.triggeredBy?.includes(TERMINATE) ? frame.step : dance.cleanUp;
    frame.ending = { keep, reason };
    if (!cleanUp) return this.ended();
    frame.step = cleanUp;
    return this.receive({ type: TERMINATE, payload: { reason } });
  }

  ended() {
    const { keep, reason } = this.frames.pop().ending;
    this.keepSoFar();
    return () => this.terminate(keep, reason);
  }
}

/** @returns {Outcome} */
export function start(world, name, honey) {
  const segment = new Segment(world, []);
  const { value, error } = attempt(() => segment.push(name, honey ? admit(honey.type, honey.payload) : {}));
  return segment.run(value ?? { status: error.code === "exists" ? "duplicate" : "refused", error });
}

/** Offers a Honey to a waiting run. */
export function offer(world, { frames, wait }, honey) {
  const segment = new Segment(world, frames);
  const { error } = attempt(() => admit(honey.type, honey.payload));
  if (error) return segment.run({ status: "refused", error });
  const matches = ([field, value]) => canonical(own(Object(honey.payload), field) ?? null) === canonical(value);
  if (!wait.types?.includes(honey.type) || !Object.entries(wait.match).every(matches)) {
    return segment.run({ status: "unmatched" });
  }
  return segment.run(() => segment.receive(honey));
}

/** Moves a run whose time has come: whichever of its wait and its timeouts fell due first. */
export function wake(world, { frames, wait, due }) {
  const segment = new Segment(world, frames);
  if (wait.until === due) return segment.run(() => segment.guard(() => segment.succeed({})));
  const index = frames.findIndex(({ expires, deadline }) => expires === due || deadline === due);
  const keep = frames[index].deadline === due ? index + 1 : index;
  return segment.run(() => segment.terminate(keep, "timeout"));
}

export function terminate(world, { frames }, reason) {
  const segment = new Segment(world, frames);
  return segment.run(() => segment.terminate(0, reason));
}
