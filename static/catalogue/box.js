// The box in which a visitor tries a Bee. Whatever the Bee gives is shown as text.

const byId = (id) => document.getElementById(id);
const job = JSON.parse(byId("job").textContent);
const controls = [...document.querySelectorAll("#box [data-field]")];

let worker;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function drawn(value) {
  if (value === null || typeof value !== "object") {
    return element("samp", typeof value === "string" ? `“${value}”` : String(value));
  }
  if (!Object.keys(value).length) return element("samp", JSON.stringify(value));
  if (Array.isArray(value)) return element("ol", ...value.map((item) => element("li", drawn(item))));
  const rows = Object.entries(value).flatMap(([name, item]) => [element("dt", name), element("dd", drawn(item))]);
  return element("dl", ...rows);
}

function show(outcome, said = "") {
  for (const each of byId("outcome").children) {
    each.hidden = each.dataset.outcome !== outcome;
    if (!each.hidden) each.querySelector("[data-said]")?.replaceChildren(outcome === "value" ? drawn(said) : said);
  }
  byId("run").disabled = outcome === "running";
}

const written = (value) => (value === undefined ? "" : JSON.stringify(value));

function fill() {
  const { input, now, then } = job.examples[byId("example").selectedIndex];
  job.fields.forEach(({ name, control }, at) => {
    const value = name ? (Object.hasOwn(input, name) ? input[name] : undefined) : input;
    controls[at].value = control === "text" ? (value ?? "") : written(value);
  });
  if (byId("now")) byId("now").value = written(now);
  if (byId("then")) byId("then").value = written(then);
  show("");
}

class Unreadable extends Error {}

/** @returns undefined if it is empty */
function read(control, isRight = () => true) {
  if (!control?.value.trim()) return undefined;
  try {
    const value = JSON.parse(control.value);
    if (isRight(value)) return value;
  } catch {
    // It is reported below.
  }
  control.focus();
  throw new Unreadable(control.labels[0].firstChild.textContent.trim());
}

function given() {
  const values = job.fields.map(({ name, control, is_required }, at) => {
    const text = controls[at].value;
    return [name, control === "text" && (text || is_required) ? text : read(controls[at])];
  });
  const isReceived = (list) => list.every((honey) => job.bee.receives.includes(honey.type));
  return {
    input: job.fields[0].name ? Object.fromEntries(values) : (values[0][1] ?? null),
    now: read(byId("now"), (ms) => Number.isInteger(ms) && ms >= 0 && ms < 9e12) ?? Date.now(),
    later: read(byId("then"), isReceived),
  };
}

function startWorker() {
  const started = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  started.onmessage = ({ data }) => show(...data);
  started.onerror = () => {
    started.terminate();
    worker = undefined;
    show("unstarted");
  };
  return started;
}

byId("box").addEventListener("submit", (event) => {
  event.preventDefault();
  try {
    const bundle = { ...job.bundle, words: globalThis.django?.catalog };
    const message = { job: { ...job, bundle }, given: given() };
    worker ??= startWorker();
    worker.postMessage(message);
    show("running");
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    show("unreadable", error.message);
  }
});
byId("example").addEventListener("change", fill);
fill();
