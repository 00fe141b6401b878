// The Hive of one browser tab: page state, browser Dances and the screen. Real tabs and the gate's both run it.
//
// The host keeps `state` between calls and passes in events; it gets back what to send, show and draw.

import { copy, execute, guarded } from "./bees.js";
import { RESULT } from "./calls.js";
import { fieldValues, isNullable } from "./fields.js";
import { admit, canonical, copyOf, textOf } from "./honey.js";
import { translator } from "./languages.js";
import { offer, start, terminate, wake } from "./runs.js";
import { MAX_INSTRUCTIONS } from "./segment.js";
import { attempt, cost, Failure, rig } from "./tasks.js";
import { nextTick, tickLength } from "./ticks.js";
import { SCREEN_TOOLS, viewText } from "./view.js";
import { voiceOf } from "./voice.js";
import { english, gettext } from "./words.js";

const MAX_CHAIN = 1000;
const MAX_RUNS = 2000;

class Tab {
  constructor(app, { state, user, feeds, now, languages, devices }) {
    Object.assign(this, { app, user, feeds, now, languages, devices });
    const counts = { sent: 0, asked: 0, answered: 0, segments: 0 };
    this.state = state ?? { page: app.page?.initial ?? {}, runs: [], forms: {}, ...counts };
    this.out = { frames: [], notices: [], cleared: [], faults: [], calls: [], outcomes: [] };
    /** What Dances have set off, to be done when they have finished. */
    this.queue = [];
    /** The instances that Dances have ended. These come before the queue, and are never cut off. */
    this.endings = [];
    this.merges = new WeakMap();
  }

  /** The page state with `fields` merged in. Null forgets a field that cannot hold it. Call it inside a task. */
  merge(page, fields) {
    const { page: { type } = {}, schemas } = this.app;
    if (!type) throw Failure.fault("invalid", english("The page state cannot be set: app.json has no “page”."));
    // A Dance's change is merged when it is made, at each later step, and when it takes effect.
    const known = this.merges.get(fields);
    if (known?.page === page) return known.merged;
    const kept = ([name, value]) => value !== null || isNullable(type, name, schemas);
    const merged = admit(type, Object.fromEntries(Object.entries({ ...page, ...fields }).filter(kept)));
    if (Object(fields) === fields) this.merges.set(fields, { page, merged });
    return merged;
  }

  setPage(fields) {
    const { value, error } = attempt(() => this.merge(this.state.page, fields));
    if (error) this.report(error);
    else this.state.page = value;
  }

  report({ code, message, detail }) {
    this.out.notices.push({ message, refusal: true });
    if (detail) this.out.faults.push({ code, detail });
  }

  /** The page was opened, or its address changed. A field that does not fit keeps its initial value. */
  address({ query }) {
    const { page, schemas } = this.app;
    for (const name of page?.url ?? []) {
      const fields = query.filter(([key]) => key === name).map(([, value]) => ({ name, type: "text", value }));
      const value = fields.length ? fieldValues(fields, page.type, schemas, false)[0]?.[1] : page.initial[name];
      this.tryField(name, value);
    }
  }

  /** @returns whether the value fits, and so was set */
  tryField(name, value) {
    const { value: page, error } = attempt(() => this.merge(this.state.page, { [name]: value }));
    if (!error) this.state.page = page;
    return !error;
  }

  /** What the browser has stored. An earlier release may have written it, or anyone who uses the browser. */
  kept({ fields }) {
    const names = (this.app.permissions.storage?.keep ?? []).filter((name) => Object.hasOwn(fields, name));
    if (names.filter((name) => !this.tryField(name, fields[name])).length) {
      const message = gettext("Some of what this browser kept does not fit this version of the app, and is left out.");
      this.out.notices.push({ message, refusal: false });
    }
  }

  /** `at` is when the display's frame began. */
  tick({ at = this.now }) {
    const { state, app } = this;
    while (state.tick && state.tick <= at && cost() < MAX_INSTRUCTIONS) {
      this.deliver({ type: "__Tick__", payload: { ms: tickLength(app, state.page) } }, this.user);
      this.followUp();
      const length = tickLength(app, state.page);
      state.tick = length ? nextTick(state.tick, length, at) : null;
    }
  }

  /** Starts or stops the ticks, as the page state now asks. */
  pace() {
    const length = tickLength(this.app, this.state.page);
    this.state.tick = length ? (this.state.tick ?? this.now + length) : null;
  }

  rolls({ numbers }) {
    this.state.rolls = numbers;
  }

  opened() {
    this.deliver({ type: "__Opened__", payload: {} }, this.user);
  }

  /**
   * Someone used a control. `form` names the submission, if they sent a form, and `group` is the tick boxes
   * that share a name with the one that they ticked. `carried` is the fields of what they dropped on it.
   */
  act({ action, fields, form, group = [], carried }) {
    const refused = fields.flatMap(({ type, value }) => (type === "file" ? value : [])).find(({ error }) => error);
    if (refused) {
      this.notice({ message: refused.error });
      return;
    }
    const { page, schemas, local } = this.app;
    const type = action.send ?? page?.type;
    const lists = fieldValues(group, type, schemas, false).filter(([, value]) => Array.isArray(value));
    const typed = Object.fromEntries([...fieldValues(fields, type, schemas, Boolean(form)), ...lists]);
    const own = action.set ? Object.fromEntries(action.set) : action.payload;
    const fixed = carried ? { ...carried, ...own } : own;
    const given = Object.fromEntries(Object.entries(typed).filter(([, value]) => action.set || value !== undefined));
    const values = form ? { ...fixed, ...given } : { ...given, ...fixed };
    if (action.set) {
      this.setPage(Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value ?? null])));
      return;
    }
    if (action.send.startsWith("__")) {
      this.report(Failure.fault("invalid", english("Only the Hive sends %(type)s.", { type: action.send })));
      return;
    }
    const { value: payload, error } = attempt(() => admit(action.send, fields.length ? values : fixed));
    if (error) {
      this.report(error);
      return;
    }
    const honey = { type: action.send, payload };
    const succeeded = this.deliver(honey, this.user);
    if (!local.includes(honey.type)) this.toServer(honey, form);
    else if (succeeded && form) this.out.cleared.push(form);
  }

  toServer(honey, form = null) {
    this.state.sent += 1;
    this.state.forms[this.state.sent] = form;
    this.out.frames.push({ type: "honey", id: this.state.sent, honey });
  }

  reply({ id, error, page }) {
    if (!(id in this.state.forms)) return;
    const form = this.state.forms[id];
    delete this.state.forms[id];
    if (page) this.setPage(page);
    if (error) this.out.notices.push({ message: error, refusal: true });
    else if (form) this.out.cleared.push(form);
  }

  honey({ honey, user }) {
    this.deliver(honey, user ?? this.user);
  }

  /** A device has finished what a step asked of it. */
  result({ call, result, error }) {
    const run = this.state.runs.find(({ waits }) => waits.some(({ match }) => match.call === call));
    const waits = run?.waits.map(({ id }) => id);
    const honey = { type: RESULT, payload: { call, result, error } };
    if (run) this.drive(run, undefined, (world) => offer(world, run, honey, undefined, waits));
  }

  page({ page }) {
    this.setPage(page);
  }

  notice({ message }) {
    this.out.notices.push({ message, refusal: true });
  }

  /** The feeds now answer the page state that was sent as number `asked`. */
  answered({ asked }) {
    this.state.answered = asked;
  }

  clock() {
    const due = this.state.runs.filter((run) => run.due !== null && run.due <= this.now);
    for (const run of due.sort((a, b) => a.due - b.due)) {
      // What an earlier run set off may have ended or moved this one.
      if (this.state.runs.includes(run)) this.drive(run, undefined, (world) => wake(world, run));
      this.followUp();
    }
  }

  // Only scenarios start and stop a Dance from outside.

  stop({ id }) {
    this.end((run) => run.id === id, "scenario");
  }

  start({ dance, honey }) {
    this.drive(undefined, this.user, (world) => start(world, dance, honey, this.user.id));
  }

  /** @returns whether every Dance that took the Honey succeeded or now waits */
  deliver(honey, sender) {
    const results = [];
    for (const run of this.state.runs) {
      const waits = run.waits.filter(({ types }) => types.includes(honey.type)).map(({ id }) => id);
      if (waits.length) results.push(this.drive(run, sender, (world) => offer(world, run, honey, sender.id, waits)));
    }
    for (const [name, { input }] of Object.entries(this.app.dances)) {
      if (input === honey.type)
        results.push(this.drive(undefined, sender, (world) => start(world, name, honey, sender.id)));
    }
    return results.every(Boolean);
  }

  end(isMeant, reason, instance = undefined) {
    for (const run of this.state.runs.filter(isMeant)) {
      this.drive(run, undefined, (world) => terminate(world, run, reason, instance));
    }
  }

  /** Runs one segment, of `previous` or of a new run, and acts on its outcome. @returns whether it went well */
  drive(previous, sender, segment) {
    const { state, app, languages } = this;
    const others = () => state.runs.filter((run) => run !== previous);
    const people = { ...previous?.people, ...(sender && { [sender.id]: { user: sender, languages } }) };
    state.segments += 1;
    const outcome = segment({
      dances: app.dances,
      testing: app.testing,
      now: this.now,
      nonce: `tab${state.segments}`,
      people,
      isTaken: (id) => others().some((run) => run.id === id || run.claims.includes(id)),
      instances: () => others().map(({ dance, instance }) => ({ danceName: dance, instanceId: instance })),
      tab: { page: state.page, feeds: this.feeds, merge: (page, fields) => this.merge(page, fields) },
    });
    const { status, run, error, effects } = outcome;
    if (status === "unmatched" || status === "duplicate") return true;
    if (app.testing) this.out.outcomes.push(outcome);
    if (run) this.keep(run, people, previous);
    else if (status !== "refused") state.runs = others();
    if (error) this.report(error);
    for (const effect of effects) this.apply(effect, people, outcome.id);
    return !error;
  }

  /** Runs stay in the order in which they began, which is the order in which they are served. */
  keep(run, people, previous = undefined) {
    const { state } = this;
    const kept = copy({ ...run, people: Object.fromEntries(run.people.map((id) => [id, people[id]])) });
    if (previous) state.runs = state.runs.map((each) => (each === previous ? kept : each));
    else if (state.runs.length < MAX_RUNS) state.runs = [...state.runs, kept];
    else
      this.report(Failure.fault("quota", english("More than %(n)s Dances are waiting in one tab.", { n: MAX_RUNS })));
  }

  apply({ kind, to, honey, by, id, ...effect }, people, origin) {
    if (kind === "page") this.setPage(effect.fields);
    else if (kind === "notice") this.out.notices.push({ message: effect.message, refusal: false });
    else if (kind === "call") this.out.calls.push(effect);
    else if (kind === "spawn") this.keep(effect.run, people);
    else if (kind === "cascade") this.endings.push(() => this.end((run) => run.parent === effect.parent, "parent"));
    else if (kind === "terminate") {
      // The holder is found now, because a later step may give its id to a new instance.
      const holds = (run) => (run.id === id || run.claims.includes(id)) && (run.id === origin) === effect.inside;
      const holders = this.state.runs.filter(holds).map((run) => run.id);
      const isMeant = (run) => holders.includes(run.id) && holds(run);
      this.endings.push(() => this.end(isMeant, "queen-bee", id));
    } else if (to === "server") this.toServer(honey);
    else if (to === "here") this.queue.push(() => this.deliver(honey, people[by].user));
    else this.report(Failure.fault("invalid", english("A browser can send Honey only to “here” or “server”.")));
  }

  handle(event) {
    rig(this.state.rolls ?? []);
    this[event.kind](event);
    this.followUp();
    this.pace();
    rig([]);
  }

  followUp() {
    for (let count = 0; this.endings.length || this.queue.length; ) {
      if (this.endings.length) this.endings.shift()();
      else if (count++ === MAX_CHAIN || cost() > MAX_INSTRUCTIONS) {
        this.queue = [];
        this.report(
          Failure.fault("limit", english("Browser Dances keep sending each other Honey without ever waiting.")),
        );
      } else this.queue.shift()();
    }
  }

  /** Tells the server about the page fields that feeds read, when they change. */
  subscribe() {
    const { state, app } = this;
    const page = Object.fromEntries(Object.entries(state.page).filter(([name]) => app.feedFields.includes(name)));
    if (state.watching && canonical(page) === canonical(state.watching)) return;
    state.watching = page;
    state.asked += 1;
    this.out.frames.unshift({ type: "page", page, asked: state.asked });
  }

  draw() {
    const { feeds, user, now, devices } = this;
    const payload = { ...devices, page: copyOf(this.state.page), feeds, user: copy(user), now };
    if (this.app.permissions?.voice) payload.voice = voiceOf(feeds, user, devices?.voice);
    const honey = { type: "ScreenHoney", payload };
    const tools = { ...SCREEN_TOOLS, t: translator(this.languages) };
    const { value, error } = attempt(() =>
      guarded(() => viewText(execute(this.app.screen, tools, honey, "ViewHoney"))),
    );
    return error ? { broken: error.detail ?? error.message } : { viewText: value };
  }

  /** The query string that holds the page's `url` fields, leaving out those at their initial values. */
  query() {
    const { url = [], initial } = this.app.page ?? {};
    const changed = url.filter((name) => canonical(this.state.page[name]) !== canonical(initial[name]));
    return changed.flatMap((name) => [this.state.page[name] ?? ""].flat().map((value) => [name, String(value)]));
  }
}

const EVENTS = new Set([
  "address",
  "opened",
  "act",
  "reply",
  "honey",
  "result",
  "page",
  "notice",
  "answered",
  "clock",
  "tick",
  "kept",
  "rolls",
  "start",
  "stop",
]);

/** The page is most of the state, and if it has just changed then its text is known. */
const written = ({ page, ...rest }) => `{"page":${textOf(page)},${JSON.stringify(rest).slice(1)}`;

export function runTab(app, request) {
  const tab = new Tab(app, request);
  for (const event of request.events) if (EVENTS.has(event.kind)) tab.handle(event);
  tab.subscribe();
  const { state } = tab;
  const due = Math.min(...state.runs.map((run) => run.due ?? Number.POSITIVE_INFINITY));
  // A screen never sees a page state together with the feeds of another.
  const drawn = request.draw && state.answered === state.asked ? tab.draw() : {};
  const busy = Object.keys(state.forms).length > 0;
  return { ...tab.out, ...drawn, stateText: written(state), due, tick: state.tick ?? null, query: tab.query(), busy };
}
