// The page around an app. It holds the socket and the guest, and passes views to the sandboxed frame.

import { followLink, Notifications, showApp, showFailure, showStatus, WORDS } from "./chrome.js";
import { Connection } from "./connection.js";
import { Devices } from "./devices.js";
import { download } from "./engine.js";

const CLOCK_MS = 30000;
// A value that does not fit its type may be only bad typing.
const OWN_FAULTS = ["crashed", "limit", "no_value"];

const setup = JSON.parse(document.getElementById("setup").textContent);
const frame = document.getElementById("app");
const toFrame = (message, handedOver = []) => frame.contentWindow.postMessage(message, "*", handedOver);

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });

/** One question at a time. */
function askWorker(message) {
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data.reply));
    worker.onerror = reject;
    worker.postMessage(message);
  });
}

function patched(records, { all, drop, put }) {
  if (all) return all;
  const dropped = new Set(drop);
  const kept = records.filter(({ id }) => !dropped.has(id));
  for (const [index, record] of put) kept.splice(index, 0, record);
  return kept;
}

const addressEvent = () => ({ kind: "address", query: [...new URLSearchParams(location.search)] });

class Tab {
  constructor() {
    this.state = null;
    this.feeds = {};
    this.events = [addressEvent()];
    this.busy = true;
    this.awaited = true;
    this.opened = false;
    this.acts = 0;
    this.notifications = new Notifications(setup);
    this.news = [];
    this.devices = new Devices(this);
    this.connection = new Connection(setup, {
      update: (update) => this.receive(update),
      status: showStatus,
      refused: () => this.reloadIfGone(),
    });
  }

  receive({ feeds, messages }) {
    for (const [name, patch] of Object.entries(feeds)) this.feeds[name] = patched(this.feeds[name], patch);
    for (const message of messages) {
      if (message.kind === "notification" && this.notifications.add(message)) this.news.push(message.message);
    }
    const first = this.opened ? [] : [{ kind: "opened" }];
    this.opened = true;
    this.push({ kind: "feeds" }, ...messages, ...first);
  }

  /** A socket is refused without a reason. If the page is now refused too, it has the reason. */
  async reloadIfGone() {
    const response = await fetch(location.href, { method: "HEAD" }).catch(() => null);
    if (response?.status === 404) location.reload();
  }

  push(...events) {
    this.events.push(...events);
    if (!this.busy) this.work();
  }

  async work() {
    this.busy = true;
    frame.ariaBusy = "true";
    try {
      while (this.events.length) await this.step(this.events.splice(0));
    } catch (error) {
      console.error(error);
      showFailure(WORDS.broken());
    }
    this.busy = false;
    frame.ariaBusy = String(this.awaited);
  }

  async step(events) {
    const { state, feeds, acts } = this;
    const [seed] = crypto.getRandomValues(new Uint32Array(1));
    const request = { op: "tab", now: Date.now(), seed, user: setup.user, state, feeds, events, draw: true };
    for (const event of events) this.devices.tell("hear", event);
    Object.assign(request, { languages: navigator.languages, devices: this.devices.shown });
    const reply = await askWorker(request);
    this.state = reply.state;
    for (const each of reply.frames) this.connection.send(each);
    for (const each of reply.calls) this.devices.call(each);
    for (const { code, detail } of reply.faults) {
      console.warn(detail);
      if (OWN_FAULTS.includes(code)) this.connection.report("action", detail);
    }
    if (reply.broken) {
      console.error(reply.broken);
      this.connection.report("screen", reply.broken);
      showFailure(WORDS.broken());
    } else if (reply.view) showApp();
    const { view, cleared, busy } = reply;
    this.awaited = busy || !view;
    const notices = [...reply.notices, ...this.news.splice(0).map((message) => ({ message }))];
    toFrame({ type: "draw", view, cleared, notices, busy, acts, ticking: reply.tick !== null }, view && [view]);
    this.devices.tell("replied", reply);
    this.keepAddress(reply.query, events);
    clearTimeout(this.timer);
    const pause = Math.min((reply.due ?? Number.POSITIVE_INFINITY) - Date.now(), CLOCK_MS);
    this.timer = setTimeout(() => this.push({ kind: "clock" }), pause);
  }

  keepAddress(query, events) {
    // Back was pressed while the guest worked.
    if (this.events.some(({ kind }) => kind === "address")) return;
    const search = new URLSearchParams(query).toString();
    if (search === new URLSearchParams(location.search).toString()) return;
    // Typing would leave a step in the history for each letter.
    const passing = events.some(({ kind, typing }) => kind === "address" || kind === "tick" || typing);
    history[passing ? "replaceState" : "pushState"](null, "", search ? `?${search}` : location.pathname);
  }
}

async function start() {
  const tab = new Tab();
  const frameReady = new Promise((resolve) => {
    addEventListener("message", ({ source, data }) => {
      if (source !== frame.contentWindow) return;
      if (data.type === "ready") resolve();
      else if (data.type === "link" && data.href !== "#allow-email") followLink(String(data.href), setup);
      else if (data.type === "act") {
        tab.acts += 1;
        tab.push({ ...data.event, kind: "act" });
      } else tab.devices.tell("fromFrame", data);
    });
  });
  frame.src = frame.dataset.src;
  addEventListener("popstate", () => tab.push(addressEvent()));
  const [response] = await Promise.all([download(setup.bundle), askWorker({ engine: setup.engine })]);
  const { bundle, style } = await response.json();
  await Promise.all([askWorker({ bundle: { ...bundle, words: globalThis.django?.catalog } }), frameReady]);
  toFrame({ type: "style", style });
  await tab.devices.load(bundle.permissions, { setup, toFrame });
  await tab.work();
}

start().catch((error) => {
  console.error(error);
  showFailure(WORDS.failed());
});
