// Instances: opening one, and the steps that have children. These are a child Dance, a multiplicity and the QueenBee.
//
// A child that its parent waits for is a frame inside the parent's run. Any other runs as far as its first wait inside
// the step that starts it, and then becomes a run of its own.

import { MAX_BRANCHES, own } from "./frames.js";
import { check } from "./honey.js";
import { attempt, Failure } from "./tasks.js";
import { asText } from "./templates.js";
import { english, gettext } from "./words.js";

const MAX_DEPTH = 12;

/** Opens an instance of a Dance. Call it inside a task. */
export function openFrame(segment, name, input, { by, via, depth = 0, claim }) {
  const { world } = segment;
  const { input: type, instanceId, timeout, entry } = world.dances[name];
  if (depth > MAX_DEPTH)
    throw Failure.fault("limit", english("Dances are nested more than %(n)s deep.", { n: MAX_DEPTH }));
  if (type) check(type, input);
  const branch = { step: entry, last: input, lastType: type, by, ready: true };
  const latest = type ? { [type]: input } : {};
  const frame = { id: segment.newId(), dance: name, input, steps: {}, latest, branches: [branch], rollbacks: [] };
  Object.assign(frame, { by, via, depth, born: segment.epoch });
  if (timeout) frame.expires = world.now + timeout;
  const id = claim ?? (instanceId && asText(segment.fill(instanceId, frame, branch)));
  if (id !== undefined) {
    if (segment.isHeld(id)) throw new Failure("exists", gettext("That is already under way."));
    segment.claims.set(id, frame);
    frame.claim = id;
  }
  return frame;
}

/** Works out the children that a step is to have. Call it inside a task. */
export function hatch(stepper, branch, { alias, multiplicity }, input) {
  if (!multiplicity) return expect(stepper, branch, { dance: alias, todo: [{ input }], single: true });
  const { source, instanceId, inputTemplate, parallel, wait } = multiplicity;
  const items = stepper.fill(source, branch, { given: input });
  if (!Array.isArray(items)) throw Failure.fault("invalid", english("The “source” of a multiplicity must be a list."));
  if (items.length > MAX_BRANCHES)
    throw Failure.fault("limit", english("A step can have at most %(n)s children.", { n: MAX_BRANCHES }));
  const todo = items.map((item, index) => ({
    input: inputTemplate ? stepper.fill(inputTemplate, branch, { item, index }) : item,
    claim: instanceId && asText(stepper.fill(instanceId, branch, { item, index })),
  }));
  return expect(stepper, branch, { dance: alias, todo, parallel, detached: !wait });
}

function expect(stepper, branch, plan) {
  branch.brood = { ...plan, started: 0, running: [], results: [], rollbacks: [] };
  return () => tend(stepper, branch);
}

/** Starts the children that may start, and finishes the step when all have ended. */
function tend(stepper, branch) {
  const { segment, frame, entry } = stepper;
  const { brood } = branch;
  const via = stepper.stepOf(branch).as ? [frame.dance, branch.step] : frame.via;
  while (brood.todo.length && (brood.parallel || !brood.running.length)) {
    const { input, claim } = brood.todo.shift();
    const origin = { by: branch.by, via, depth: frame.depth + 1, claim };
    const { value: child, error } = attempt(() => openFrame(segment, brood.dance, input, origin));
    // Children that nobody waits for are "one for each item", so an item that has one is left alone.
    if (error?.code === "exists" && brood.detached && !brood.single) continue;
    if (error) return stepper.fail(branch, error);
    child.index = brood.started++;
    segment.note({
      dance: child.dance,
      depth: child.depth,
      opens: child.claim ?? child.id,
      input: segment.world.testing ? input : undefined,
    });
    brood.running.push(child);
    const failure = collect(stepper, branch, child, stepper.of(child).advance());
    if (failure) return stepper.fail(branch, failure);
  }
  entry.waits = brood.running.length > 0 || undefined;
  if (entry.waits) return undefined;
  const { results, single, detached } = brood;
  const whole = detached ? (single ? { instanceId: results[0] } : { instanceIds: results }) : { results };
  const type = single && !detached ? segment.world.dances[brood.dance].output : undefined;
  return stepper.guard(branch, () =>
    stepper.succeed(branch, single && !detached ? results[0] : whole, type, brood.rollbacks),
  );
}

/** Takes note of how a child stands. @returns its failure, which is this step's */
function collect(stepper, branch, child, { status, result, error }) {
  const { brood } = branch;
  if (status === "waiting" && !brood.detached) return undefined;
  brood.running = brood.running.filter((other) => other !== child);
  brood.results[child.index] = brood.detached ? (child.claim ?? child.id) : result;
  if (status !== "waiting") {
    brood.rollbacks.push(...child.rollbacks);
    return error;
  }
  const cascades = stepper.stepOf(branch).cascade ?? stepper.dance.cascade;
  stepper.frame.hasOffspring ||= cascades;
  stepper.segment.spawn(child, cascades ? stepper.frame.id : undefined);
  return undefined;
}

/** A child that was waiting has moved. */
export function hear(stepper, branch, child, outcome) {
  if (outcome.status === "waiting") return undefined;
  stepper.visit(branch, true, stepper.mark);
  const failure = collect(stepper, branch, child, outcome);
  return failure ? stepper.fail(branch, failure) : tend(stepper, branch);
}

/** The QueenBee. Call it inside a task. */
export function manage(stepper, branch, { action, danceName, instanceId, inputHoney }) {
  const { segment } = stepper;
  const { dances, instances } = segment.world;
  if (action === "list") {
    let all = instances().filter((each) => !each.danceName.startsWith("__"));
    for (const { kind, id, run } of segment.effects) {
      if (kind === "spawn") all.push({ danceName: run.dance, instanceId: run.instance });
      if (kind === "terminate") all = all.filter((each) => each.instanceId !== id);
    }
    return stepper.succeed(branch, { instances: all, count: all.length });
  }
  if (action === "terminate" && typeof instanceId === "string") {
    const found = segment.isHeld(instanceId);
    if (found) segment.affectRun({ kind: "terminate", id: instanceId, inside: segment.claims.has(instanceId) });
    return stepper.succeed(branch, { count: Number(found) });
  }
  const dance = own(dances, danceName);
  const wrongType = inputHoney && dance?.input && dance.input !== inputHoney.type;
  if (action !== "create" || !dance || danceName.startsWith("__") || wrongType) {
    throw Failure.fault("invalid", "queen-bee needs an action, and for “create” a Dance of this side with its input.");
  }
  const todo = [{ input: inputHoney?.payload ?? {}, claim: instanceId === undefined ? undefined : asText(instanceId) }];
  return expect(stepper, branch, { dance: danceName, todo, single: true, detached: true });
}
