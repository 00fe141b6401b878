// What a host can do to a run: start one, offer it a Honey, wake it, or end it.

import { hear, openFrame } from "./children.js";
import { Stepper } from "./dance.js";
import { eachFrame, own, summary, triggers } from "./frames.js";
import { admit, canonical } from "./honey.js";
import { Segment } from "./segment.js";
import { attempt, Failure } from "./tasks.js";

/**
 * @typedef {object} Outcome
 * @property {"done" | "failed" | "waiting" | "terminated" | "refused" | "duplicate" | "unmatched"} status
 * @property {object} [run] if it is waiting
 * @property {object[]} effects
 */

function conclude(segment, root, parent, { status, error, result }) {
  segment.payDebts();
  const run = status === "waiting" ? summary(root, segment.epoch, parent) : undefined;
  const output = segment.world.testing || segment.world.dances[root.dance].log === "detail" ? result : undefined;
  return segment.outcome({
    status,
    run,
    output,
    id: root.id,
    dance: root.dance,
    error: status === "failed" ? error : undefined,
  });
}

/** @returns {Outcome} */
export function start(world, name, honey, by) {
  const segment = new Segment(world, 0);
  const open = () => openFrame(segment, name, honey ? admit(honey.type, honey.payload) : {}, { by });
  const { value: root, error } = attempt(open);
  if (error) return segment.outcome({ status: error.code === "exists" ? "duplicate" : "refused", dance: name, error });
  return conclude(segment, root, undefined, new Stepper(segment, root).advance());
}

function reopen(world, run) {
  const segment = new Segment(world, run.epoch);
  eachFrame(run.root, (frame) => frame.claim !== undefined && segment.claims.set(frame.claim, frame));
  return segment;
}

/** Does something to one frame, and lets each frame above it hear how it then stands. */
function move(segment, { path, frame }, act) {
  segment.checkpoint([frame, ...path.flatMap(([above, { brood }]) => [above, brood])]);
  let outcome = act(new Stepper(segment, frame));
  let child = frame;
  for (const [parent, branch] of path.toReversed()) {
    const stepper = new Stepper(segment, parent, segment.kept);
    const [moved, news] = [child, outcome];
    outcome = stepper.advance(() => hear(stepper, branch, moved, news));
    child = parent;
  }
  return outcome;
}

const isStill = (root, { path, frame, branch }) =>
  [...path, [frame, branch]].every(
    ([above, along], index) =>
      (index ? path[index - 1][1].brood?.running.includes(above) : above === root) &&
      (!along || above.branches.includes(along)),
  );

/** Offers a Honey to those of a run's waits that the host allows. Each that it matches takes it in turn. */
export function offer(world, run, honey, by, allowed) {
  const segment = reopen(world, run);
  const { value: payload, error } = attempt(() => admit(honey.type, honey.payload));
  if (error) return segment.outcome({ status: "refused", dance: run.dance, error });
  const matches = ([field, value]) => canonical(own(Object(payload), field) ?? null) === canonical(value);
  const ids = new Set(allowed);
  const takes = ({ branch: { wait } = {} }) =>
    ids.has(wait?.id) && wait.types?.includes(honey.type) && Object.entries(wait.match).every(matches);
  let outcome;
  for (const place of triggers(run.root).filter((each) => each.kind === "honey" && takes(each))) {
    if (!isStill(run.root, place) || !takes(place)) continue;
    const receive = (stepper) => stepper.receive(place.branch, { type: honey.type, payload }, by);
    outcome = move(segment, place, (stepper) => stepper.advance(() => receive(stepper)));
    if (outcome.status !== "waiting") break;
  }
  return outcome ? conclude(segment, run.root, run.parent, outcome) : segment.outcome({ status: "unmatched" });
}

const TIMERS = {
  // At the same moment a wait that is over comes first, and then the nearer of two timeouts.
  until: { rank: 0, time: ({ branch }) => branch.wait?.until, act: "wake" },
  deadline: { rank: 1, time: ({ branch }) => branch.deadline, act: "timeOut" },
  expires: { rank: 2, time: ({ frame }) => frame.expires },
};

/** Serves a run's earliest timers. Later ones wait for the next call, because these may change what they mean. */
export function wake(world, run) {
  const segment = reopen(world, run);
  const due = triggers(run.root).filter((each) => each.due === run.due);
  let outcome = { status: "waiting" };
  for (const place of due.sort((a, b) => TIMERS[a.kind].rank - TIMERS[b.kind].rank || b.path.length - a.path.length)) {
    const { time, act } = TIMERS[place.kind];
    if (!isStill(run.root, place) || time(place) !== run.due) continue;
    outcome = move(segment, place, (stepper) =>
      act ? stepper.advance(() => stepper[act](place.branch)) : stepper.terminate("timeout"),
    );
    if (outcome.status !== "waiting") break;
  }
  return conclude(segment, run.root, run.parent, outcome);
}

/** Fails a run whose segment the host could not accept, so that its rollbacks still run. */
export function abandon(world, run, { code, message, detail, by }) {
  const segment = reopen(world, run);
  const failure = Object.assign(new Failure(code, message, detail), { by });
  const outcome = move(segment, { path: [], frame: run.root }, (stepper) => stepper.abandon(failure));
  return conclude(segment, run.root, run.parent, outcome);
}

/** Ends a run, or just the instance inside it that holds the id `instance`. */
export function terminate(world, run, reason, instance) {
  const segment = reopen(world, run);
  let place = { path: [], frame: run.root };
  eachFrame(run.root, (frame, path) => {
    if (instance !== undefined && frame.claim === instance) place = { path, frame };
  });
  const outcome = move(segment, place, (stepper) => stepper.terminate(reason));
  return conclude(segment, run.root, run.parent, outcome);
}
