// One stretch of a run, from a wait to the next: what it has done so far, and how to take that back.
//
// Everything that a segment does to the world is listed in `effects`, so undoing is cutting that list. Clean-ups and
// rollbacks are different: they answer for work that is already committed, so they are debts, which an undo cannot
// cancel. A debt whose payment is cut from the list falls due again.

import { summary } from "./frames.js";
import { ask } from "./native.js";
import { cost, Failure } from "./tasks.js";
import { fill } from "./templates.js";
import { english } from "./words.js";

const MAX_STEPS = 10000;
export const MAX_INSTRUCTIONS = 200e6;
const KEPT_STEPS = 500;

/**
 * @typedef {object} World what a segment needs from the side that runs it
 * @property {Record<string, object>} dances
 * @property {number} now
 * @property {string} nonce different for every request
 * @property {Record<string, {user: object, languages: string[]}>} people by id
 * @property {(id: string) => boolean} isTaken whether another run holds this instance id
 * @property {() => object[]} instances the other runs
 * @property {{page: object, feeds: object, merge: Function}} [tab] in a browser
 */

export class Segment {
  /** @param {World} world */
  constructor(world, epoch) {
    this.world = world;
    /** Counts the run's segments. Whatever bears an earlier number is committed. */
    this.epoch = epoch;
    /** The effects before this place are kept, whatever happens next. */
    this.kept = 0;
    this.effects = [];
    /** @type {{born: number, pay: () => void}[]} `born` is the epoch of the work that each answers for */
    this.debts = [];
    this.paying = false;
    this.trace = [];
    /** The instructions of each Bee's costliest step, and of all Bees' steps together. */
    this.bees = {};
    this.inBees = 0;
    this.steps = 0;
    this.ids = 0;
    /** The frames of this run that hold instance ids. */
    this.claims = new Map();
    /** For each id of another run that this segment has started or ended, whether it is now held. */
    this.elsewhere = new Map();
    /** For each frame and brood around the wait being served, the checkpoint since which all work has been inside it. */
    this.entered = new Map();
  }

  get mark() {
    return this.effects.length;
  }

  newId() {
    this.ids += 1;
    return `${this.world.nonce}-${this.ids}`;
  }

  /** The next wait of the same run is being served. What the last one did stands, unless something around both fails. */
  checkpoint(around) {
    this.epoch += 1;
    this.kept = this.mark;
    const here = { epoch: this.epoch, kept: this.kept };
    this.entered = new Map(around.map((part) => [part, this.entered.get(part) ?? here]));
  }

  /** Undoes all that this segment did inside a frame or a brood, whichever of its waits were served. */
  rewind(part) {
    if (!this.entered.has(part)) return;
    Object.assign(this, this.entered.get(part));
    this.undo(this.kept);
    this.debts = this.debts.filter(({ born }) => born < this.epoch);
  }

  isHeld(id) {
    return this.claims.has(id) || (this.elsewhere.get(id) ?? this.world.isTaken(id));
  }

  /** Adds an effect that starts or ends another run. */
  affectRun(effect) {
    this.effects.push(effect);
    this.track(effect);
  }

  track({ kind, id, run }) {
    if (kind === "terminate") this.elsewhere.set(id, false);
    if (kind === "spawn") for (const held of [run.id, ...run.claims]) this.elsewhere.set(held, true);
  }

  /** Makes a waiting frame a run of its own. */
  spawn(frame, parent = undefined) {
    const run = summary(frame, this.epoch, parent);
    for (const id of run.claims) this.claims.delete(id);
    this.affectRun({ kind: "spawn", run });
  }

  /** Clean-ups get some room beyond the limit, so that a runaway Dance still tidies up. */
  overLimit() {
    const share = this.paying ? 1.25 : 1;
    if (this.steps > MAX_STEPS * share)
      return Failure.fault("limit", english("It ran %(n)s steps without waiting.", { n: MAX_STEPS }));
    if (cost() < MAX_INSTRUCTIONS * share) return undefined;
    return Failure.fault("limit", english("Its steps ran more than 200 million instructions without waiting."));
  }

  note(entry) {
    if (this.trace.length < KEPT_STEPS) this.trace.push(entry);
    return entry;
  }

  charge(bee, instructions) {
    this.bees[bee] = Math.max(this.bees[bee] ?? 0, instructions);
    this.inBees += instructions;
  }

  undo(mark) {
    const cut = this.effects.splice(Math.max(mark, this.kept));
    const writes = (effects) => effects.filter(({ kind }) => kind === "write").length;
    if (writes(cut)) ask({ op: "undo", keep: writes(this.effects) });
    this.debts.unshift(...cut.filter(({ kind }) => kind === "paid").map(({ debt }) => debt));
    if (!cut.length || !this.elsewhere.size) return;
    this.elsewhere.clear();
    for (const effect of this.effects) this.track(effect);
  }

  /** Call it once a failure has been stopped and undone. */
  payDebts() {
    if (this.paying) return;
    this.paying = true;
    while (this.debts.length) {
      const debt = this.debts.shift();
      this.effects.push({ kind: "paid", debt });
      debt.pay();
    }
    this.paying = false;
  }

  /** Fills a template as this branch of this frame sees things. */
  fill(template, frame, branch, extra) {
    const { people, now, tab } = this.world;
    const { event, eventType, error, by } = branch;
    const scope = { input: frame.input, steps: frame.steps, event, eventType, error, user: people[by]?.user, now };
    if (tab) Object.assign(scope, { page: this.page(), feeds: tab.feeds });
    return fill(template, extra ? Object.assign(scope, extra) : scope);
  }

  page() {
    const { page, merge } = this.world.tab;
    return this.effects.reduce((state, { kind, fields }) => (kind === "page" ? merge(state, fields) : state), page);
  }

  setPage(fields, by) {
    this.effects.push({ kind: "page", fields, by });
    // Merging checks the type, so that a bad value fails this step.
    if (this.world.tab) this.page();
  }

  /** @returns what the host needs to know */
  outcome(result) {
    const effects = this.effects.filter(({ kind }) => kind !== "write" && kind !== "paid");
    return { ...result, effects, trace: this.trace, bees: this.bees, inBees: this.inBees };
  }
}
