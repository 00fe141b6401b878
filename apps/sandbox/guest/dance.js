// Steps a compiled Dance. The server and browsers both use it. frames.js describes the state that it works on.
//
// A move is a function that does one thing and returns the next move, or nothing once its branch is blocked or has
// ended. A failure that no step handles is thrown as far as `advance`, which fails the frame.

import { runBee, SUSPENDED } from "./bees.js";
import { endCall, makeCall, RESULT } from "./calls.js";
import { hatch, manage } from "./children.js";
import { childrenOf, MAX_BRANCHES, own } from "./frames.js";
import { check } from "./honey.js";
import { runStoreStep, SYSTEM_BEES, standIn } from "./system.js";
import { attempt, cost, Failure, moment, task } from "./tasks.js";
import { asText } from "./templates.js";
import { english, gettext } from "./words.js";

const TERMINATE = "__Terminate__";
const LATEST_TIME = 8.64e15;
/** A clean-up or a rollback runs its Dance's steps, but is no instance of it. */
const ASIDE = { output: undefined, setsPage: undefined, retry: undefined, cleanUp: undefined };
/** Until a step's own rollback is committed, those of its children stand in for it. JSON leaves a symbol out. */
const MEANWHILE = Symbol("meanwhile");

/** Works one frame. It lasts for one visit, so its marks are places in this segment's effects. */
export class Stepper {
  constructor(segment, frame, mark = segment.mark) {
    this.segment = segment;
    this.frame = frame;
    const dance = segment.world.dances[frame.dance];
    this.dance = frame.aside ? { ...dance, ...ASIDE } : dance;
    this.mark = this.retryMark = this.stepMark = mark;
    this.entry = {};
  }

  of(child) {
    return new Stepper(this.segment, child);
  }

  stepOf(branch) {
    return this.dance.steps[branch.step];
  }

  fill(template, branch, extra) {
    return this.segment.fill(template, this.frame, branch, extra);
  }

  /**
   * Runs every branch that can run, starting with `first`.
   * @returns {{status: "waiting"} | {status: "done", result: any} | {status: "failed", error: Failure}}
   */
  advance(first = undefined) {
    for (let move = first; ; ) {
      try {
        for (move ??= this.nextMove(); move; ) move = move() ?? this.nextMove();
        return this.frame.branches.length ? this.pause() : this.finish();
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        move = this.restart(error);
        if (!move) return this.abandon(error);
      }
    }
  }

  /** A branch that has yet to start; or, once all stand at joins, those at the earliest join, as one. */
  nextMove() {
    const { frame } = this;
    const ready = frame.branches.find((branch) => branch.ready);
    if (ready) {
      ready.ready = undefined;
      return () => this.enter(ready, ready.step);
    }
    if (!frame.branches.length || !frame.branches.every(({ joining }) => joining)) return undefined;
    const isFed = ({ step }) => frame.branches.some((other) => this.stepOf(other).leadsTo.includes(step));
    const first = frame.branches.find((branch) => !isFed(branch)) ?? frame.branches[0];
    const met = frame.branches.filter((branch) => branch.step === first.step);
    const heard = met.find((branch) => branch.eventType !== undefined);
    frame.branches = frame.branches.filter((branch) => branch === first || branch.step !== first.step);
    Object.assign(first, { joining: undefined, forked: undefined, event: heard?.event, eventType: heard?.eventType });
    first.error = met.find((branch) => branch.error)?.error;
    return () => this.begin(first);
  }

  enter(branch, id) {
    branch.step = id;
    branch.tries = branch.past = undefined;
    if (id === this.dance.retry?.step) {
      this.retryMark = this.segment.mark;
      this.frame.retryFrom = { ...this.aside(branch, id), rollbacks: this.frame.rollbacks.length };
    }
    const { join, timeout } = this.stepOf(branch);
    if (!join) return this.begin(branch);
    branch.joining = true;
    branch.deadline = timeout && this.segment.world.now + timeout;
    return undefined;
  }

  /** One try at the branch's step. */
  begin(branch) {
    const { segment } = this;
    const { timeout, triggeredBy } = this.stepOf(branch);
    const over = segment.overLimit();
    if (over) throw over;
    this.visit(branch);
    branch.deadline = timeout && segment.world.now + timeout;
    return triggeredBy ? this.guard(branch, () => this.awaitHoney(branch, triggeredBy)) : this.act(branch);
  }

  visit(branch, resumed = undefined, mark = this.segment.mark) {
    this.segment.steps += 1;
    this.stepMark = mark;
    this.entry = this.segment.note({ dance: this.frame.dance, step: branch.step, depth: this.frame.depth, resumed });
  }

  /** Runs `work`, which returns a move, as a task of the branch's step. */
  guard(branch, work) {
    const { value, error } = attempt(work);
    return error ? () => this.fail(branch, error) : value;
  }

  block(branch, wait) {
    branch.wait = { id: this.segment.newId(), ...wait };
    this.entry.waits = true;
    return undefined;
  }

  awaitHoney(branch, types) {
    // Nothing is terminated twice, so a clean-up that loops back to its wait has finished.
    if (this.frame.aside && types.includes(TERMINATE)) return this.leave(branch);
    const { match } = this.stepOf(branch);
    return this.block(branch, { types, match: match ? this.fill(match, branch) : {} });
  }

  sleep(branch, until, then) {
    return this.block(branch, {
      until: Math.min(Math.max(Math.ceil(until), this.segment.world.now), LATEST_TIME),
      then,
    });
  }

  act(branch) {
    const { bee } = this.stepOf(branch);
    const before = cost();
    const move = this.perform(branch);
    if (bee) this.segment.charge(bee.name, cost() - before);
    return move;
  }

  perform(branch) {
    return this.guard(branch, () => {
      const { segment, frame } = this;
      const step = this.stepOf(branch);
      if (!step.alias) return this.succeed(branch, step.triggeredBy ? branch.event : branch.last);
      const input = branch.past ? branch.past.input : this.inputFor(branch, step);
      if (this.dance.log === "detail") this.entry.input = input;
      switch (step.kind) {
        case "bee":
          return this.callBee(branch, step.bee, input ?? null);
        case "dance":
          return hatch(this, branch, step, input);
        case "queen":
          return manage(this, branch, input ?? {});
        case "store":
          return this.succeed(branch, runStoreStep(segment, frame, branch, step, input));
        case "call":
          return makeCall(this, branch, step, input ?? {});
        case "mock":
          return this.succeed(branch, ...standIn(frame, branch, step, input));
        default:
          if (step.alias !== "clock.wait")
            return this.succeed(branch, SYSTEM_BEES[step.alias](input ?? {}, segment, branch.by, step));
      }
      const until = input?.until ?? segment.world.now + input?.ms;
      if (!Number.isFinite(until)) throw Failure.fault("invalid", "clock.wait needs a number in “ms” or “until”.");
      return this.sleep(branch, until, "succeed");
    });
  }

  /** Branches share a frame's newest Honey, but each prefers what it has just made itself. */
  inputFor(branch, step) {
    if (step.with) return this.fill(step.with, branch);
    return branch.lastType === step.input ? branch.last : (own(this.frame.latest, step.input) ?? branch.last);
  }

  callBee(branch, bee, input) {
    if (bee.receives) branch.past ??= { input, began: moment(), received: [] };
    const result = runBee(bee, input, this.segment.world.people[branch.by]?.languages, branch.past);
    return result === SUSPENDED ? this.awaitHoney(branch, bee.receives) : this.succeed(branch, result, bee.output);
  }

  /** Records the step's result and picks what follows. Call it inside a task. */
  succeed(branch, result, type = undefined, inherited = []) {
    const { frame, segment } = this;
    const step = this.stepOf(branch);
    frame.steps[branch.step] = result;
    let { next } = step;
    if (next?.on) next = own(next.cases, asText(this.fill(next.on, branch))) ?? next.otherwise;
    if (step.fork && frame.branches.length >= MAX_BRANCHES)
      throw Failure.fault("limit", english("It has too many branches."));
    if (step.alias) branch.lastType = type;
    branch.last = result;
    branch.deadline = branch.brood = branch.past = undefined;
    if (type) frame.latest[type] = result;
    if (this.dance.log === "detail") this.entry.result = result;
    if (step.rollback) {
      frame.rollbacks.push({ ...this.aside(branch, step.rollback), born: segment.epoch, [MEANWHILE]: inherited });
    } else if (inherited.length) frame.rollbacks.push(...inherited);
    if (step.fork) frame.branches.push(...step.fork.map((id) => ({ ...branch, step: id, ready: true, forked: true })));
    return next ? () => this.enter(branch, next) : this.leave(branch);
  }

  /** The branch has ended. The main path gives the frame its result. */
  leave(branch) {
    const { frame } = this;
    if (!branch.forked || !frame.end) frame.end = branch;
    frame.branches = frame.branches.filter((other) => other !== branch);
    return undefined;
  }

  fail(branch, failure, mayRetry = true) {
    const { segment, frame } = this;
    const { retry, onFail, refuse } = this.stepOf(branch);
    const { code, message, detail, honey } = failure;
    segment.rewind(branch.brood);
    segment.undo(this.stepMark);
    Object.assign(this.entry, { code, detail, waits: undefined });
    this.owe(this.stopChildren(branch, "parent"), failure);
    delete frame.steps[branch.step];
    branch.wait = branch.deadline = branch.past = undefined;
    branch.error = frame.latest.ErrorHoney = { code, message };
    if (honey) frame.latest[honey.type] = honey.payload;
    failure.by ??= branch.by;
    const retries = mayRetry && (branch.tries ?? 0) < (retry?.maxRetries ?? 0) && !segment.overLimit();
    if (!retries && !onFail) {
      if (!refuse) throw failure;
      const refusal = task(() => new Failure(code, asText(this.fill(refuse, branch)), detail));
      throw Object.assign(refusal, { by: failure.by });
    }
    segment.payDebts();
    if (!retries) return () => this.enter(branch, onFail);
    branch.tries = (branch.tries ?? 0) + 1;
    // What it waited for has come, unless waiting is what failed.
    const again = code === "timeout" ? "begin" : "again";
    return retry.delayMs ? this.sleep(branch, segment.world.now + retry.delayMs, again) : () => this[again](branch);
  }

  again(branch) {
    const { triggeredBy, timeout } = this.stepOf(branch);
    if (!triggeredBy || branch.eventType === undefined) return this.begin(branch);
    this.visit(branch);
    branch.deadline = timeout && this.segment.world.now + timeout;
    return this.act(branch);
  }

  // What moves a blocked branch.

  /** `resumed` is false for a clean-up step that no branch was standing at. */
  receive(branch, { type, payload }, sender, resumed = true) {
    this.visit(branch, resumed || undefined);
    branch.wait = undefined;
    if (type === RESULT) return this.guard(branch, () => endCall(this, branch, payload));
    if (sender && this.stepOf(branch).from) branch.by = sender;
    branch.event = branch.last = this.frame.latest[type] = payload;
    branch.eventType = branch.lastType = type;
    branch.past?.received.push({ type, payload, at: this.segment.world.now });
    return this.act(branch);
  }

  wake(branch) {
    const { then } = branch.wait;
    branch.wait = undefined;
    if (then === "restart") return this.enter(branch, branch.step);
    if (then !== "succeed") return this[then](branch);
    this.visit(branch, true);
    return this.guard(branch, () => this.succeed(branch, {}));
  }

  timeOut(branch) {
    const { frame } = this;
    const failure = new Failure("timeout", gettext("That took too long."));
    this.visit(branch, branch.joining ? undefined : true);
    if (!branch.joining) return this.fail(branch, failure);
    // The late branches must not come through the join afterwards, and so there is nothing to wait for again.
    const { by } = frame.branches[0];
    frame.rollbacks.push(...this.stopBranches("timeout"));
    frame.branches.push(Object.assign(branch, { by, joining: undefined, forked: undefined }));
    return this.fail(branch, failure, false);
  }

  // The ways in which a frame stops.

  applySetsPage(branch) {
    const { frame, dance } = this;
    if (!dance.setsPage || frame.pageSet) return;
    task(() => this.segment.setPage(this.fill(dance.setsPage, branch), branch.by));
    frame.pageSet = true;
  }

  pause() {
    this.applySetsPage(this.frame.branches[0]);
    return { status: "waiting" };
  }

  finish() {
    const { frame, dance } = this;
    const { last, lastType } = frame.end;
    const result = lastType === dance.output ? last : (own(frame.latest, dance.output) ?? last);
    if (dance.output) task(() => check(dance.output, result));
    this.applySetsPage(frame.end);
    this.close();
    this.segment.payDebts();
    return { status: "done", result };
  }

  close() {
    const { segment, frame } = this;
    if (segment.claims.get(frame.claim) === frame) segment.claims.delete(frame.claim);
    if (!frame.hasOffspring) return;
    segment.debts.push({ born: frame.born, pay: () => segment.effects.push({ kind: "cascade", parent: frame.id }) });
  }

  /** The Dance's own `retry`. @returns the move that starts it again, if it may */
  restart(failure) {
    const { segment, frame } = this;
    const { retry } = this.dance;
    if (!frame.retryFrom || (frame.tries ?? 0) >= retry.maxRetries || segment.overLimit()) return undefined;
    frame.tries = (frame.tries ?? 0) + 1;
    const { rollbacks, frame: was, branch: stood } = frame.retryFrom;
    segment.undo(this.retryMark);
    this.owe([...frame.rollbacks.splice(rollbacks), ...this.stopBranches("parent")], failure);
    segment.payDebts();
    const branch = { ...stood, error: { code: failure.code, message: failure.message } };
    Object.assign(frame, { steps: { ...was.steps }, latest: { ...was.latest }, branches: [branch], end: undefined });
    if (!retry.delayMs) return () => this.enter(branch, retry.step);
    return () => this.sleep(branch, segment.world.now + retry.delayMs, "restart");
  }

  /** Whoever stops the failure pays the debts that this leaves. */
  abandon(error) {
    this.segment.rewind(this.frame);
    this.segment.undo(this.mark);
    this.owe([...this.frame.rollbacks.splice(0), ...this.stopBranches("parent")], error);
    this.close();
    return { status: "failed", error };
  }

  /** Ends the frame from outside, through its children's clean-up steps and then its own. */
  terminate(reason) {
    const { segment, frame } = this;
    const asks = (branch) => branch.wait?.types?.includes(TERMINATE);
    const waiting = frame.branches.filter(asks).map((branch) => this.aside(branch, branch.step));
    const standing = this.dance.cleanUp && [this.aside(frame.branches[0] ?? frame, this.dance.cleanUp)];
    frame.rollbacks.push(...this.stopBranches(reason));
    // A frame that began in this segment is being undone, and so never was.
    if (frame.born < segment.epoch) {
      segment.note({ dance: frame.dance, depth: frame.depth, ends: frame.claim ?? frame.id });
      for (const cleanUp of waiting.length ? waiting : standing || []) {
        const pay = () => runAside(segment, cleanUp, { type: TERMINATE, payload: { reason } }, waiting.length > 0);
        segment.debts.push({ born: frame.born, pay });
      }
    }
    this.close();
    const timedOut = reason === "timeout";
    const message = timedOut ? gettext("That took too long.") : gettext("That was stopped.");
    return { status: "terminated", error: new Failure(timedOut ? "timeout" : "terminated", message) };
  }

  /** These return the rollbacks of the work that they cut short. */
  stopBranches(reason) {
    return this.frame.branches.splice(0).flatMap((branch) => this.stopChildren(branch, reason));
  }

  stopChildren(branch, reason) {
    const rollbacks = branch.brood?.rollbacks ?? [];
    for (const child of childrenOf(branch)) {
      this.of(child).terminate(reason);
      rollbacks.push(...child.rollbacks);
    }
    branch.brood = undefined;
    return rollbacks;
  }

  /** Only committed steps need their rollback. The others have just been undone. */
  owe(rollbacks, { code, message }) {
    const { segment } = this;
    const committed = (each) => (each.born < segment.epoch ? [each] : (each[MEANWHILE] ?? []).flatMap(committed));
    for (const { frame, branch, born } of rollbacks.flatMap(committed).reverse()) {
      const pay = () => runAside(segment, { frame, branch: { ...branch, error: { code, message } } });
      segment.debts.push({ born, pay });
    }
  }

  /** All that is needed to run a step later, as things stand now. */
  aside({ last, lastType, event, eventType, error, by }, step) {
    const { dance, input, steps, latest, via, depth } = this.frame;
    const frame = { dance, input, steps: { ...steps }, latest: { ...latest }, by: this.frame.by, via, depth };
    return { frame, branch: { step, last, lastType, event, eventType, error, by } };
  }
}

/**
 * Runs a clean-up or a rollback, and what follows it. If that fails it is undone, and the others still run.
 * If it waits, it goes on as a run of its own.
 */
function runAside(segment, saved, honey = undefined, resumed = false) {
  const branch = { ...saved.branch };
  const { steps, latest } = saved.frame;
  const frame = { ...saved.frame, steps: { ...steps }, latest: { ...latest }, branches: [branch], rollbacks: [] };
  const stepper = new Stepper(segment, Object.assign(frame, { id: segment.newId(), born: segment.epoch, aside: true }));
  const { status } = stepper.advance(() =>
    honey ? stepper.receive(branch, honey, undefined, resumed) : stepper.enter(branch, branch.step),
  );
  if (status === "waiting") segment.spawn(frame);
}
