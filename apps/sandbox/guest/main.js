// The kernel's entry: one JSON request in, one JSON reply out. The host restores the memory before each.

import { batch } from "./batch.js";
import { describe, loadModule, runBee, SHARED_TOOLS } from "./bees.js";
import { callModule, callProperties, listProperties } from "./examiner.js";
import { harden } from "./harden.js";
import { admit, loadType } from "./honey.js";
import { judge } from "./judge.js";
import { usePacks } from "./languages.js";
import { ask } from "./native.js";
import { installPlatform } from "./platform/install.js";
import { abandon, offer, start, terminate, wake } from "./runs.js";
import { runTab } from "./tab.js";
import { attempt, beginRequest, cost, random, spent } from "./tasks.js";
import { trials, tryBee } from "./trials.js";
import { loadScreen, SCREEN_TOOLS, VIEW_CLASSES } from "./view.js";
import { useCatalogue } from "./words.js";

let app;

function load({ bundle: { types = {}, modules = {}, words = {}, languages = {}, ...rest } }) {
  app = rest;
  useCatalogue(words);
  usePacks(languages);
  const faults = {};
  for (const [sources, loader] of [
    [types, loadType],
    [modules, loadModule],
  ]) {
    for (const [name, source] of Object.entries(sources)) {
      try {
        loader(name, source);
      } catch (thrown) {
        faults[name] = describe(thrown);
      }
    }
  }
  if (Object.hasOwn(modules, app.screen)) loadScreen(modules[app.screen], "games" in app.permissions);
  return { faults };
}

const isTaken = (id) => ask({ op: "taken", id });
const instances = () => ask({ op: "instances" });

function serverWorld({ people = {}, now, nonce }) {
  return { dances: app.dances, testing: app.testing, now, nonce, people, isTaken, instances };
}

/** One Bee on each payload in turn, as far as the first that fails. */
function convert({ bee, payloads }) {
  const results = [];
  for (const payload of payloads) {
    const { value, error } = attempt(() => runBee(bee, payload, []));
    if (error) return { results, error };
    results.push(value);
  }
  return { results };
}

const OPERATIONS = {
  check: ({ type, payloads }) => ({
    errors: payloads.map((payload) => attempt(() => admit(type, payload)).error ?? null),
  }),
  fits: ({ type, items }) => batch(items, ({ payload }) => ({ value: admit(type, payload) !== undefined })),
  bee: tryBee,
  trials,
  convert,
  start: (request) => start(serverWorld(request), request.dance, request.honey, request.by),
  offer: (request) => offer(serverWorld(request), request.run, request.honey, request.by, request.waits),
  wake: (request) => wake(serverWorld(request), request.run),
  terminate: (request) => terminate(serverWorld(request), request.run, request.reason, request.instance),
  abandon: (request) => abandon(serverWorld(request), request.run, request.failure),
  tab: (request) => runTab(app, request),
  listProperties,
  callProperties,
  callModule,
  judge,
  load,
};

export function entry(text) {
  const request = JSON.parse(text);
  beginRequest(request);
  const reply = OPERATIONS[request.failure ? "abandon" : request.op](request);
  reply.instructions = spent;
  reply.cost = cost();
  if (!reply.stateText) return JSON.stringify(reply);
  const { stateText, viewText, ...rest } = reply;
  // The reply's only line break lets a browser pass the view on unread.
  const view = viewText ? `\n,"view":${viewText}` : "";
  return `${JSON.stringify(rest).slice(0, -1)},"state":${stateText}${view}}`;
}

installPlatform();
Math.random = random;
harden([SCREEN_TOOLS, ...VIEW_CLASSES, ...SHARED_TOOLS]);
