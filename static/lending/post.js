// Shows what a lent browser is doing. Every sentence is in the page, and so is in its reader's language.

const AT_WORK = ["preparing", "working"];
const CALM = [...AT_WORK, "idle", "elsewhere", "paused"];
const SOON_MS = 1500;
const SELDOM_MS = 15_000;
const byId = (id) => document.getElementById(id);

let askAt = 0;
let sealed = 0;
let unsent = 0;
let isChanged = false;
let refreshed = Date.now();
let newsUntil = 0;
/** @type {Promise<WakeLockSentinel | undefined> | undefined} */
let awake;

function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** A phone whose screen goes dark stops the page, with a seat or a verdict in hand. */
function stayAwake(isNeeded) {
  if (isNeeded) {
    awake ??= navigator.wakeLock?.request("screen").catch(() => undefined);
  } else {
    awake?.then((lock) => lock?.release());
    awake = undefined;
  }
}

/** @param {{code: string, sentence: string}} [reason] */
export function show(state, reason) {
  for (const line of document.querySelectorAll("[data-state]")) line.hidden = line.dataset.state !== state;
  write("why", reason ? (byId("why").dataset[reason.code] ?? reason.sentence) : "");
  byId("post").hidden = false;
  byId("post").classList.toggle("fault", !CALM.includes(state));
  byId("lamp").classList.toggle("on", state !== "paused");
  byId("lamp").classList.toggle("busy", AT_WORK.includes(state));
}

export function showSwitch(isOn) {
  write("switch", byId("switch").dataset[isOn ? "on" : "off"]);
  newsUntil = isOn ? Infinity : Date.now() + 4 * SELDOM_MS;
}

/** @param {number} time When the page next asks for work, or 0. */
export function showWait(time) {
  askAt = time;
  tick();
}

/** The site lists a verdict only once it has been sent. @param {import("./verdicts.js").Sealed[]} verdicts */
export function showSealed(verdicts) {
  const [count, waiting] = [verdicts.length, verdicts.filter(({ commit }) => commit).length];
  isChanged ||= count !== sealed || waiting !== unsent;
  [sealed, unsent] = [count, waiting];
  byId("sealed").hidden = !count;
  write("sealed", byId("sealed").dataset.text.replace("{count}", count));
}

/** The site tells what came of each verdict. Nectar follows later, when other guards have finished. */
function tick() {
  const now = Date.now();
  const seconds = Math.ceil((askAt - now) / 1000);
  write("again", seconds > 1 ? byId("again").dataset.text.replace("{seconds}", seconds) : "");
  stayAwake(!document.hidden && (sealed > 0 || byId("lamp").classList.contains("busy")));
  if (document.hidden || !(isChanged || now < newsUntil) || now - refreshed < (isChanged ? SOON_MS : SELDOM_MS)) return;
  [isChanged, refreshed] = [false, now];
  byId("guarded").dispatchEvent(new Event("stale"));
}

setInterval(tick, 1000);
document.addEventListener("visibilitychange", tick);
// Someone who is no longer let in would be sent another page.
byId("guarded").addEventListener("htmx:beforeSwap", ({ detail }) => {
  detail.shouldSwap &&= new URL(detail.xhr.responseURL).pathname === location.pathname;
});
addEventListener("beforeunload", (event) => sealed && event.preventDefault());
