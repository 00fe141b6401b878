// The kernel's entry: one JSON request in, one JSON reply out. The host restores the memory before each.

import { describe, loadModule, runBee } from "./bees.js";
import { offer, start, terminate, wake } from "./dance.js";
import { callProperty, listProperties } from "./examiner.js";
import { harden } from "./harden.js";
import { admit, loadType } from "./honey.js";
import { ask } from "./native.js";
import { installPlatform } from "./platform/install.js";
import { runTab } from "./tab.js";
import { attempt, beginRequest, random, spent } from "./tasks.js";
import { SCREEN_TOOLS, VIEW_CLASSES } from "./view.js";
import { useCatalogue } from "./words.js";

let app;

function load({ bundle: { types = {}, modules = {}, words = {}, ...rest } }) {
  app = rest;
  useCatalogue(words);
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
  return { faults };
}

function serverWorld({ user, now }) {
  return { dances: app.dances, now, user, isTaken: (id) => ask({ op: "taken", id }) };
}

const OPERATIONS = {
  check: ({ type, payloads }) => ({
    errors: payloads.map((payload) => attempt(() => admit(type, payload)).error ?? null),
  }),
  bee: ({ bee, payload }) => attempt(() => runBee(bee, payload)),
  start: (request) => start(serverWorld(request), request.dance, request.honey),
  offer: (request) => offer(serverWorld(request), request.run, request.honey),
  wake: (request) => wake(serverWorld(request), request.run),
  terminate: (request) => terminate(serverWorld(request), request.run, request.reason),
  tab: (request) => runTab(app, request),
  listProperties,
  callProperty,
  load,
};

export function entry(text) {
  const request = JSON.parse(text);
  beginRequest(request);
  const reply = OPERATIONS[request.op](request);
  reply.instructions = spent;
  return JSON.stringify(reply);
}

installPlatform();
Math.random = random;
harden([SCREEN_TOOLS, ...VIEW_CLASSES]);
