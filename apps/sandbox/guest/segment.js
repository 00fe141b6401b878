// One stretch of a run, from a wait to the next: what it has done so far, and how to take that back.
//
// Everything that a segment does to the world is listed in `effects`, so undoing is cutting that list. Clean-ups and
// rollbacks are different: they answer for work that is already committed, so they are debts, which an undo cannot
// cancel. A debt whose payment is cut from the list falls due again.

import { ask } from "./native.js";
import { cost, Failure } from "./tasks.js";
import { fill } from "./templates.js";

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
    this.debts = [];
    this.paying = false;
    this.trace = [];
    this.steps = 0;
    this.ids = 0;
    /** The frames that hold instance ids, and the ids held by runs that this segment has set off. */
    this.claims = new Map();
  }

  get mark() {
    return this.effects.length;
  }

  newId() {
    this.ids += 1;
    return `${this.world.nonce}-${this.ids}`;
  }

  /** The next wait of the same run is being served: what the last one did stands. */
  checkpoint() {
    this.epoch += 1;
    this.kept = this.mark;
  }

  /** Clean-ups get some room beyond the limit, so that a runaway Dance still tidies up. */
  overLimit() {
    const share = this.paying ? 1.25 : 1;
    if (this.steps > MAX_STEPS * share) return Failure.fault("limit", `It ran ${MAX_STEPS} steps without waiting.`);
    if (cost() < MAX_INSTRUCTIONS * share) return undefined;
    return Failure.fault("limit", "Its steps ran more than 200 million instructions without waiting.");
  }

  note(entry) {
    if (this.trace.length < KEPT_STEPS) this.trace.push(entry);
    return entry;
  }

  undo(mark) {
    const cut = this.effects.splice(Math.max(mark, this.kept));
    const writes = (effects) => effects.filter(({ kind }) => kind === "write").length;
    if (writes(cut)) ask({ op: "undo", keep: writes(this.effects) });
    this.debts.unshift(...cut.filter(({ kind }) => kind === "paid").map(({ debt }) => debt));
    for (const { kind, run } of cut) if (kind === "spawn") for (const id of run.claims) this.claims.delete(id);
  }

  /** Call it once a failure has been stopped and undone. */
  payDebts() {
    if (this.paying) return;
    this.paying = true;
    while (this.debts.length) {
      const debt = this.debts.shift();
      this.effects.push({ kind: "paid", debt });
      debt();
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
    return { ...result, effects, trace: this.trace };
  }
}
