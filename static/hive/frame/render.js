// Draws a view into the document, changing only what differs. It builds nothing that allowed.js does not allow.

import { allows, FLAGS, HTML_TAGS, SVG_TAGS } from "../../guest/allowed.js";

const SVG = "http://www.w3.org/2000/svg";

/** The node that each element was last drawn from. */
export const nodes = new WeakMap();

/** The nearest element, from this one outwards, that takes the event. */
export function holderOf(target, event) {
  let holder = target;
  while (holder && !nodes.get(holder)?.on?.[event]) holder = holder.parentElement;
  return holder ?? undefined;
}

/** Fields and forms by their identity, so that typed text stays with its field wherever that moves. */
let identified = new Map();
let previous = new Map();
let wantedFocus = new Set();

function create({ tag }) {
  if (SVG_TAGS.has(tag)) return document.createElementNS(SVG, tag);
  return document.createElement(HTML_TAGS.has(tag) ? tag : "span");
}

function setAttributes(element, { tag, attrs }, before = {}) {
  for (const name in before) if (!(name in attrs)) element.removeAttribute(name);
  for (const name in attrs) {
    const value = attrs[name];
    if (value === before[name]) continue;
    if (!allows(tag, name, String(value))) element.removeAttribute(name);
    else if (FLAGS.has(name)) element.toggleAttribute(name, Boolean(value));
    else element.setAttribute(name, value);
  }
  // The app's types and Dances decide what is valid, here as in its examples.
  if (tag === "form") element.toggleAttribute("novalidate", true);
  if (tag === "input" && !element.hasAttribute("autocomplete")) element.setAttribute("autocomplete", "off");
}

const kind = (node) => (typeof node === "string" ? "" : `${node.tag}\n${node.key ?? ""}`);

function fits(old, node) {
  if (node.id) return previous.get(node.id) === old;
  const was = nodes.get(old);
  return typeof node === "string" ? !was : was?.tag === node.tag && was.key === node.key && !was.id;
}

/** Most children stand where they stood, and need no search. */
function drawChildren(parent, children) {
  let [last, count] = [null, 0];
  for (let old = parent.firstChild; old; old = old.nextSibling) {
    if (count === children.length || !fits(old, children[count])) break;
    last = draw(children[count++], old);
  }
  if (count < children.length || last !== parent.lastChild) rearrange(parent, last, children.slice(count));
}

/** Draws the children that come after `last`, or all of them if that is null. */
function rearrange(parent, last, children) {
  const first = () => (last ? last.nextSibling : parent.firstChild);
  const rest = () => {
    const found = [];
    for (let old = first(); old; old = old.nextSibling) found.push(old);
    return found;
  };
  const spare = new Map();
  for (const old of rest().reverse()) {
    const node = nodes.get(old) ?? "";
    if (node.id) continue;
    if (!spare.has(kind(node))) spare.set(kind(node), []);
    spare.get(kind(node)).push(old);
  }
  const wanted = children.map((node) => draw(node, node.id ? previous.get(node.id) : spare.get(kind(node))?.pop()));
  const kept = new Set(wanted);
  for (const old of rest()) if (!kept.has(old)) old.remove();
  let at = first();
  for (const child of wanted) {
    if (child === at) at = at.nextSibling;
    else parent.insertBefore(child, at);
  }
}

function draw(node, existing) {
  if (typeof node === "string") {
    if (existing && existing.data !== node) existing.data = node;
    return existing ?? document.createTextNode(node);
  }
  const element = existing ?? create(node);
  setAttributes(element, node, nodes.get(element)?.attrs);
  nodes.set(element, node);
  if (node.id) identified.set(node.id, element);
  drawChildren(element, node.children);
  return element;
}

/** @returns the field that has just been given the focus, if any */
export function render(root, view) {
  const focused = document.activeElement;
  const isAtEnd = (log) => log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  const scrolledBack = new Set([...root.querySelectorAll("[role=log]")].filter((log) => !isAtEnd(log)));
  previous = identified;
  identified = new Map();
  drawChildren(root, view);
  for (const log of root.querySelectorAll("[role=log]")) if (!scrolledBack.has(log)) log.scrollTop = log.scrollHeight;
  const wanting = [...identified].filter(([, element]) => element.autofocus);
  const fresh = wanting.find(([id, element]) => !wantedFocus.has(id) && element.checkVisibility())?.[1];
  wantedFocus = new Set(wanting.map(([id]) => id));
  if (fresh) fresh.focus();
  else if (focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
  return fresh;
}
