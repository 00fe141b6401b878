// Tries a volunteer's reply before it is handed in. The site reads it, and this browser runs the Bees that it holds.

import { runJob } from "../guard/jobs.js";

const STORED = "waggle-trial";
const PATIENCE_MS = 90_000;
const byId = (id) => document.getElementById(id);

let isBusy = false;
let isCleared = false;

/** The last trial that failed, if it was of this card. It outlives the page, as the AI's app may push that out. */
function recalled() {
  try {
    const trial = JSON.parse(localStorage.getItem(STORED));
    return trial?.subject === byId("answer").dataset.keep ? trial : null;
  } catch {
    return null;
  }
}

function remember(trial) {
  try {
    localStorage.setItem(STORED, JSON.stringify(trial && { ...trial, subject: byId("answer").dataset.keep }));
  } catch {
    // The page still holds it.
  }
}

function fill(text) {
  byId("answer").value = text;
  byId("answer").dispatchEvent(new Event("input", { bubbles: true }));
}

function show({ text, correction }) {
  byId("correction").value = correction;
  byId("caught-text").value = text;
  for (const each of document.querySelectorAll("#caught, [data-once-caught]")) each.hidden = false;
  for (const each of document.querySelectorAll("[data-until-caught]")) each.hidden = true;
}

/** @returns {Promise<{text: string, correction: string, jobs: Record<string, object>}>} */
async function read(form, failures = {}) {
  const body = new FormData(form);
  body.set("earlier", byId("caught-text").value);
  body.set("failures", JSON.stringify(failures));
  const response = await fetch(form.dataset.trial, { method: "POST", body });
  if (!response.ok || response.redirected) throw new Error(`The site answered ${response.status}`);
  return response.json();
}

async function tried(form) {
  const trial = await read(form);
  const failures = {};
  for (const [bee, job] of Object.entries(trial.jobs)) {
    const failure = await runJob(job, JSON.parse(byId("engine").textContent));
    if (failure) failures[bee] = failure.message;
  }
  return Object.keys(failures).length ? read(form, failures) : trial;
}

function handIn(text) {
  fill(text);
  isCleared = true;
  byId("reply").requestSubmit();
  isCleared = false;
}

function setBusy(now) {
  isBusy = now;
  byId("answer").readOnly = now;
  byId("trying").hidden = !now;
  byId("untried").hidden = true;
}

async function check(form) {
  for (const stale of form.querySelectorAll(".errorlist, #advice")) stale.remove();
  setBusy(true);
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const trial = await Promise.race([tried(form), late]).catch(() => {});
  setBusy(false);
  if (!trial) {
    byId("untried").hidden = false;
  } else if (trial.correction) {
    show(trial);
    remember({ text: trial.text, correction: trial.correction });
    fill("");
    byId("caught").querySelector("h2").focus();
  } else {
    handIn(trial.text);
  }
}

// It captures, so that it comes before the signing of what is finally sent.
document.addEventListener(
  "submit",
  (event) => {
    if (!event.target.dataset.trial || isCleared) return;
    event.preventDefault();
    event.stopPropagation();
    if (!isBusy) check(event.target);
  },
  { capture: true },
);

document.addEventListener("click", ({ target }) => {
  const source = target.closest("[data-anyway]")?.dataset.anyway;
  if (source && !isBusy) handIn(byId(source).value);
});

function prepare() {
  byId("trial-promise")?.removeAttribute("hidden");
  const trial = byId("caught") && recalled();
  if (trial) show(trial);
  else remember(null);
}

document.addEventListener("htmx:afterSettle", ({ target }) => target.id === "work" && prepare());
// A refused reply comes back as the response to its form, and a reload would send it again over what is typed since.
history.replaceState(null, "");
prepare();
