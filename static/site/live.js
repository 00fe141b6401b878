// Keeps the fragment in #live up to date. The socket sends only marks; a mark that is not the fragment's own means
// that it should be fetched again. A hidden tab keeps its socket, to hear if it is shown out, and fetches nothing.

import { Idiomorph } from "../vendor/idiomorph.esm.js";

const SHOWN_OUT = 4403;
const SILENCE_MS = 45_000;
const LONGEST_PAUSE_MS = 20_000;
const CLOCK_MS = 30_000;
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];

const root = document.getElementById("live");
const relative = new Intl.RelativeTimeFormat(document.documentElement.lang, { numeric: "auto" });
const stillness = matchMedia("(prefers-reduced-motion)");

let socket, retry, silence;
let failures = 0;
let isBehind = false;
let isFetching = false;
/** The address of the fragment that is shown, or on its way. */
let asked = root.dataset.from;

/** The reader may no longer see this, or not as they did. What they get instead is the server's to say. */
function showOut() {
  root.replaceChildren();
  location.reload();
}

function tellTimes(within) {
  for (const time of within.querySelectorAll("time")) {
    const seconds = (Date.now() - Date.parse(time.dateTime)) / 1000;
    const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? ["second", Infinity];
    const text = relative.format(-Math.floor(Math.max(0, seconds) / length), unit);
    if (time.textContent !== text) time.textContent = text;
  }
}

function fadeIn(node) {
  if (!stillness.matches) node.animate?.({ opacity: [0.15, 1] }, { duration: 900, easing: "ease-out" });
}

const callbacks = {
  // What the reader has opened, chosen, pressed or typed is theirs.
  beforeAttributeUpdated: (name) => name !== "open" && name !== "checked",
  beforeNodeMorphed(old, fresh) {
    if (!(old instanceof Element)) return true;
    if (old.id && old.id === fresh.id && old.matches("[data-own], [data-copy], [hx-preserve]")) return false;
    const isNews = old.matches(".cell")
      ? old.classList.value !== fresh.classList.value
      : old.matches("[data-figure]") && old.textContent !== fresh.textContent;
    if (isNews) fadeIn(old);
    return true;
  },
  afterNodeAdded: fadeIn,
};

function show(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html").body.firstElementChild;
  if (fresh.dataset.reader !== root.firstElementChild.dataset.reader) return showOut();
  tellTimes(fresh);
  Idiomorph.morph(root.firstElementChild, fresh, { callbacks });
  globalThis.htmx?.process(root);
}

/** A fetch that fails is tried again at the socket's next word, which comes within a beat. */
async function catchUp() {
  if (!isBehind || isFetching || document.hidden || !root.firstElementChild) return;
  [isBehind, isFetching, asked] = [false, true, root.dataset.from];
  try {
    const response = await fetch(asked, { signal: AbortSignal.timeout(SILENCE_MS) });
    if (response.status === 404) return showOut();
    if (!response.ok) throw new Error(response.statusText);
    show(await response.text());
    if (socket.readyState === WebSocket.OPEN) root.dataset.state = "online";
  } catch {
    [isBehind, asked] = [true, undefined];
    root.dataset.state = "offline";
    return;
  } finally {
    isFetching = false;
  }
  catchUp();
}

function heard({ data }) {
  failures = 0;
  expectWord();
  isBehind = JSON.parse(data).mark !== root.firstElementChild?.dataset.mark || asked !== root.dataset.from;
  if (!isBehind || root.dataset.state !== "offline") root.dataset.state = "online";
  catchUp();
}

function expectWord() {
  clearTimeout(silence);
  silence = setTimeout(lost, SILENCE_MS);
}

function lost({ code } = {}) {
  clearTimeout(silence);
  clearTimeout(retry);
  socket.onmessage = socket.onclose = null;
  socket.close();
  if (code === SHOWN_OUT) return showOut();
  root.dataset.state = "offline";
  // A refused socket gives no reason, and the fragment does.
  isBehind ||= failures > 0;
  catchUp();
  retry = setTimeout(connect, Math.min(500 * 2 ** failures++, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2));
}

function connect() {
  clearTimeout(retry);
  if (document.hidden && socket) return;
  const address = new URL(root.dataset.socket, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  socket = Object.assign(new WebSocket(address), { onmessage: heard, onclose: lost });
  expectWord();
}

function wake() {
  if (document.hidden) return;
  if (!socket.onclose) connect();
  tellTimes(root);
  catchUp();
}

connect();
tellTimes(root);
setInterval(() => document.hidden || tellTimes(root), CLOCK_MS);
document.addEventListener("visibilitychange", wake);
addEventListener("online", wake);
addEventListener("offline", () => lost());
root.addEventListener("htmx:beforeRequest", (event) => document.hidden && event.preventDefault());
// For a page that has changed `data-from`.
root.addEventListener("behind", () => {
  isBehind = true;
  catchUp();
});
