/** The engine's page, or a repair run's. Its process draws each view, and this fetches it with the browser's passes. */

import { Idiomorph } from "../vendor/idiomorph.esm.js";

const REFRESH_MS = 2000;
const [view, stopped, refused, live] = ["view", "stopped", "refused", "live"].map((id) => document.getElementById(id));
let shown = "";
let [asked, answered] = [0, 0];

/**
 * @param {string} path
 * @param {URLSearchParams} [body]
 * @returns {Promise<{ok: boolean, text: string, error?: string} | null>} null if the engine is not running
 */
async function ask(path, body) {
  const headers = { "Waggle-Pass": localStorage.getItem("pass") ?? "" };
  try {
    const response = await fetch(path, { method: body ? "POST" : "GET", headers, body });
    const text = await response.text();
    const isJson = response.headers.get("Content-Type") === "application/json";
    stopped.hidden = true;
    return { ok: response.ok, text, error: isJson ? JSON.parse(text).error?.message : undefined };
  } catch {
    stopped.hidden = false;
    return null;
  }
}

/** @param {string} [error] */
function tell(error) {
  refused.textContent = error ?? "";
  refused.hidden = !error;
  if (error) refused.scrollIntoView({ block: "nearest" });
}

/** What the person has typed, ticked or opened outlasts a refresh. */
function mayChange(name, element) {
  return !(["open", "checked"].includes(name) || (name === "value" && element.matches("#link, [data-own]")));
}

async function refresh() {
  const number = ++asked;
  const answer = await ask(live?.dataset.from ?? `/view${location.pathname}${location.search}`);
  if (number < answered) return;
  if (answer) answered = number;
  // What a run's page last showed is still worth reading.
  if (live) live.dataset.state = answer ? "online" : "offline";
  else view.inert = !answer;
  if (!answer || answer.text === shown) return;
  shown = answer.text;
  if (answer.error) tell(answer.error);
  else Idiomorph.morph(view, shown, { morphStyle: "innerHTML", callbacks: { beforeAttributeUpdated: mayChange } });
  // A run that has ended serves its page until this.
  if (view.querySelector("#handoff")) await ask("/seen", new URLSearchParams());
}

async function enter() {
  const token = location.hash.slice(1);
  if (token) {
    history.replaceState(null, "", location.pathname + location.search);
    const answer = await ask("/enter", new URLSearchParams({ token }));
    if (answer?.ok) localStorage.setItem("pass", JSON.parse(answer.text).pass);
  }
  await refresh();
}

view.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const fields = new URLSearchParams(new FormData(form, event.submitter));
  if (form.dataset.open) return location.assign(`${form.dataset.open}?${fields}`);
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const answer = await ask(form.action, fields);
  form.ariaBusy = null;
  tell(answer?.error);
  if (answer?.ok && "clear" in form.dataset) form.reset();
  if (answer?.ok && form.dataset.then) location.replace(form.dataset.then);
  else await refresh();
});

addEventListener("hashchange", enter);
// A replay has changed `data-from`.
live?.addEventListener("behind", refresh);
await enter();
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  if (!document.hidden) await refresh();
}
