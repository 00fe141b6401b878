// The sandboxed frame. It has no origin and no network: it draws what the shell sends, and reports what people do.
// apps/gate/controls.py follows the same rules for examples.

import { applyValues, clear, describe, fieldsIn, keepingChoices, noteSubmission } from "./fields.js";
import { identifiedElement, nodes, render } from "./render.js";

const NOTICE_MS = 8000;

const root = document.getElementById("root");
const notices = document.getElementById("notices");
const appStyle = document.getElementById("app-style");
const toShell = (message) => parent.postMessage(message, "*");

let acts = 0;
let drawing = false;
/** Submissions that have had no answer, so that pressing twice sends once. */
const underWay = new Set();

function act(event) {
  acts += 1;
  toShell({ type: "act", event });
}

function fire(target, name, extra = {}) {
  let holder = target;
  while (holder && !nodes.get(holder)?.on?.[name]) holder = holder.parentElement;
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
  if (link?.hasAttribute("href") && !own) {
    const href = link.getAttribute("href");
    if (href.startsWith("#") && href !== "#signin") document.getElementById(href.slice(1))?.scrollIntoView();
    else toShell({ type: "link", href });
  } else fire(target, "onClick");
}

function submit(event) {
  event.preventDefault();
  const form = event.target;
  const { id, on } = nodes.get(form);
  // The browser would pass on half a date, or a number that is not one, as an empty field.
  if (!on?.onSubmit || fieldsIn(form).some((field) => field.validity.badInput && !field.reportValidity())) return;
  const submission = { action: on.onSubmit, fields: describe([...fieldsIn(form), event.submitter]), form: id };
  if (underWay.has(JSON.stringify(submission))) return;
  underWay.add(JSON.stringify(submission));
  notices.replaceChildren();
  noteSubmission(form);
  act(submission);
}

function showNotice({ message, refusal }) {
  const notice = document.createElement("p");
  notice.textContent = message;
  notice.className = refusal ? "refusal" : "";
  for (const other of [...notices.children]) if (other.textContent === message) other.remove();
  notices.append(notice);
  if (notices.children.length > 4) notices.firstChild.remove();
  if (!refusal) setTimeout(() => notice.remove(), NOTICE_MS);
}

function draw({ view, cleared, notices: told, busy, acts: heard }) {
  drawing = true;
  if (view) {
    keepingChoices(root, () => render(root, view));
    applyValues(root, heard === acts, busy);
  }
  for (const id of cleared) if (identifiedElement(id)) clear(identifiedElement(id));
  drawing = false;
  if (!busy && heard === acts) underWay.clear();
  told.forEach(showNotice);
}

root.addEventListener("click", press);
root.addEventListener("auxclick", (event) => event.preventDefault());
root.addEventListener("submit", submit);
root.addEventListener("reset", (event) => {
  event.preventDefault();
  clear(event.target, { evenIfChanged: true });
});
root.addEventListener("dblclick", ({ target }) => fire(target, "onDblClick"));
root.addEventListener("input", ({ target }) => fire(target, "onInput", { typing: true }));
root.addEventListener("change", ({ target }) => fire(target, "onChange"));
root.addEventListener("focusout", ({ target }) => fire(target, "onBlur"));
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
  else if (data.type === "draw") draw(data);
});
toShell({ type: "ready" });
