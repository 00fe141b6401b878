// The sandboxed frame. It has no origin and no network: it draws what the shell sends, and reports what people do.
// apps/gate/controls.py follows the same rules for examples.

import { followDrags } from "./dragging.js";
import { applyValues, describe, fieldsIn, keepingChoices, reset } from "./fields.js";
import { FILE_MESSAGES, hasFiles, saveFile, showPictures } from "./files.js";
import { followKeys, followPointer } from "./gestures.js";
import { holderOf, nodes, render } from "./render.js";
import { showStill } from "./still.js";
import * as submissions from "./submissions.js";

const NOTICE_MS = 8000;
const LONGEST_PRESS_MS = 500;

const root = document.getElementById("root");
const notices = document.getElementById("notices");
const appStyle = document.getElementById("app-style");
const toShell = (message) => parent.postMessage(message, "*");

let acts = 0;
let drawing = false;
/** How things stood at the last view. */
let last = { heard: 0, busy: false };
/** Draws that wait for a press to end, or null. A redraw between down and up could take the click away. */
let held = null;
let pressTimer;

function act(event) {
  acts += 1;
  toShell({ type: hasFiles(event) ? "upload" : "act", event });
}

function fire(target, name, extra = {}) {
  const holder = holderOf(target, name);
  if (!holder || drawing) return false;
  const action = nodes.get(holder).on[name];
  if (nodes.get(holder).tag === "form") {
    act({ action, fields: describe(fieldsIn(holder)), ...extra });
    return true;
  }
  const control = target.closest("input, select, textarea, button");
  const peers = control?.type === "checkbox" ? fieldsIn(control.form ?? root) : [];
  const group = peers.filter(({ name, form }) => name === control.name && form === control.form);
  act({ action, fields: describe([control]), group: describe(group), ...extra });
  return true;
}

function press(event) {
  const { target } = event;
  // A click on a label is followed by one on its field.
  if (target.closest("label")?.control && !target.closest("input, select, textarea, button, a")) return;
  const button = target.closest("button, input[type=submit], input[type=reset], input[type=button]");
  const link = target.closest("a");
  if (button || link || target.closest("input[type=checkbox], input[type=radio]")) notices.replaceChildren();
  const own = nodes.get(button ?? link)?.on?.onClick;
  if (button?.form && !own && button.type !== "button") return;
  if (link || button) event.preventDefault();
  if (link?.dataset.file && !own) saveFile(link);
  else if (link?.hasAttribute("href") && !own) {
    const href = link.getAttribute("href");
    if (/^#(?!signin$|allow-email$)/.test(href)) document.getElementById(href.slice(1))?.scrollIntoView();
    else toShell({ type: "link", href });
  } else fire(target, "onClick");
}

function submit(event) {
  event.preventDefault();
  const form = event.target;
  const { id, on } = nodes.get(form);
  // The browser would pass on half a date, or a number that is not one, as an empty field.
  if (!on?.onSubmit || fieldsIn(form).some((field) => field.validity.badInput && !field.reportValidity())) return;
  const submission = { action: on.onSubmit, fields: describe([...fieldsIn(form), event.submitter]) };
  const ticket = submissions.begin(form, JSON.stringify([id, submission]));
  if (!ticket) return;
  notices.replaceChildren();
  act({ ...submission, form: ticket });
}

function showNotice({ message, refusal, lasting }) {
  const notice = document.createElement("p");
  notice.textContent = message;
  notice.className = refusal ? "refusal" : "";
  for (const other of [...notices.children]) if (other.textContent === message) other.remove();
  notices.append(notice);
  if (notices.children.length > 4) notices.firstChild.remove();
  if (!refusal && !lasting) setTimeout(() => notice.remove(), NOTICE_MS);
}

function draw({ view, cleared, notices: told, busy, acts: heard, ticking }) {
  drawing = true;
  if (view) {
    const focused = keepingChoices(root, () => render(root, JSON.parse(new TextDecoder().decode(view))));
    showPictures(root);
    applyValues(root, { caughtUp: heard === acts, busy, own: heard !== last.heard || last.busy });
    // Only a field of text has a selection.
    if (typeof focused?.selectionStart === "number") focused.selectionStart = focused.value.length;
    last = { heard, busy, ticking };
  }
  cleared.forEach(submissions.succeed);
  drawing = false;
  if (!busy && heard === acts) submissions.refuseTheRest();
  told.forEach(showNotice);
}

function holdDraws({ target }) {
  // A game must move on under the finger.
  if (last.ticking || target.closest("[data-gestures]")) return;
  held ??= [];
  clearTimeout(pressTimer);
  pressTimer = setTimeout(releaseDraws, LONGEST_PRESS_MS);
}

function releaseDraws() {
  const waiting = held ?? [];
  held = null;
  waiting.forEach(draw);
}

root.addEventListener("pointerdown", holdDraws);
document.addEventListener("click", () => setTimeout(releaseDraws));
document.addEventListener("pointercancel", releaseDraws);
root.addEventListener("click", press);
root.addEventListener("compositionstart", ({ target }) => submissions.makeWay(target));
root.addEventListener("beforeinput", ({ target, inputType }) => {
  if (inputType.startsWith("insert") && inputType !== "insertLineBreak") submissions.makeWay(target);
});
root.addEventListener("auxclick", (event) => event.preventDefault());
root.addEventListener("submit", submit);
root.addEventListener("reset", (event) => {
  event.preventDefault();
  reset(fieldsIn(event.target));
});
root.addEventListener("dblclick", ({ target }) => fire(target, "onDblClick"));
root.addEventListener("input", ({ target }) => {
  // A complaint about half-typed text is out of date at the next keystroke.
  if (fire(target, "onInput", { typing: true })) for (const each of notices.querySelectorAll(".refusal")) each.remove();
});
root.addEventListener("change", ({ target }) => fire(target, "onChange"));
root.addEventListener("focusout", ({ target }) => target.checkVisibility() && fire(target, "onBlur"));
document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  // With nothing focused, keys go to the outermost element that wants them, as a game expects.
  const name = `onKey:${event.key}`;
  const idle = event.target === document.body;
  const target = idle ? [...root.querySelectorAll("*")].find((each) => nodes.get(each).on?.[name]) : event.target;
  if (target && fire(target, name)) event.preventDefault();
});

addEventListener("message", ({ source, data }) => {
  if (source !== parent) return;
  if (data.type === "style") appStyle.textContent = data.style;
  else if (Object.hasOwn(FILE_MESSAGES, data.type)) FILE_MESSAGES[data.type](data);
  else if (data.type === "still") {
    for (const notice of data.notices) showNotice({ ...notice, lasting: true });
    showStill(root, data, (band) => toShell({ type: "band", ...band }));
  } else if (data.type === "draw") {
    if (held) held.push(data);
    else draw(data);
  }
});
followKeys(root, act);
followPointer(root, act);
followDrags(root, act);
toShell({ type: "ready" });
