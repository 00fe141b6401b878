// The tools that a screen Bee is given, and the pass that turns what it returns into plain, allowed data.
//
// A node is text or {tag, attrs, on, key, id, children}. Only `html` can make an element and only `send` and `set` an
// action, so no record, whatever it holds, can become either.
//
// The pass writes JSON text, because building a long list's nodes and then serialising them costs several times more.
// Whatever comes from a Bee enters that text only through `quote`.

import { adorn, columnLabels, labelled } from "./adornments.js";
import { HTML_TAGS, SVG_TAGS } from "./allowed.js";
import { drawChart } from "./charts.js";
import { Element, Filled, guessTemplates, Hole, html, outlines, readerOf, rootsOf } from "./markup.js";
import { addProperty, Change, eventWriter, GESTURE, permitGames, Send } from "./props.js";
import { headStart } from "./tasks.js";

const quote = JSON.stringify;
const escaped = (text) => quote(text).slice(1, -1);

const MAX_DEPTH = 60;
const EMPTY_TAGS = new Set(["br", "col", "hr", "img", "input", "wbr"]);
const FIELD_TAGS = new Set(["input", "select", "textarea"]);

export const SCREEN_TOOLS = {
  html,
  chart: (kind, data, format) => drawChart(html, kind, data, format),
  send: (type, payload = {}) => new Send(type, payload),
  // In a list, JSON writes null for `undefined`, which here means "forget this field".
  set: (fields = {}) => new Change(Object.entries(fields)),
};

export const VIEW_CLASSES = [Element, Filled, Send, Change];

/** How many fields and forms of the view have had each identity. */
let counts;

/** An identity for a field or form that lasts across redraws, whatever moves around it. Its parts are escaped. */
function identify(place, kind, submit) {
  const base = `${place}|${kind}|${submit ? escaped(`${submit.type ?? ""}`) : ""}`;
  const count = (counts.get(base) ?? 0) + 1;
  counts.set(base, count);
  return `${base}|${count}`;
}

function kindOf({ tag, attrs: { type, name, value } }) {
  return escaped([tag, type, name, type === "checkbox" || type === "radio" ? value : ""].join("|"));
}

const inWords = (moment) => moment.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** The start of a node's text, and the child that its attributes add. */
function headOf(fixed, varying, values) {
  const { tag } = fixed;
  const node = { tag, attrs: { ...fixed.attrs }, moment: fixed.moment };
  for (let at = 0; at < varying.length; at++) addProperty(node, varying[at].name, varying[at].read(values));
  const added = EMPTY_TAGS.has(tag) || FIELD_TAGS.has(tag) ? "" : adorn(node);
  return { text: `{"tag":"${tag}","attrs":${quote(node.attrs)}`, added, node, kind: undefined };
}

/** Rows mostly repeat their attributes, so a head is kept under the values that made it, unless one could change. */
function keptHead(kept, fixed, varying, values) {
  let place = kept;
  for (let at = 0; at < varying.length; at++) {
    const value = varying[at].read(values);
    if (typeof value === "object" ? value !== null : typeof value === "function") return headOf(fixed, varying, values);
    place.next ??= new Map();
    const { next } = place;
    place = next.get(value);
    if (!place) {
      place = {};
      next.set(value, place);
    }
  }
  place.head ??= headOf(fixed, varying, values);
  return place.head;
}

/** The table being written. Its first row sets its labels. */
let table;

const tableWriter = (write) => (values, place, depth) => {
  const outer = table;
  table = {};
  const text = write(values, place, depth);
  table = outer;
  return text;
};

const rowWriter = (children) => (values, place, depth) => {
  const nodes = nodesOf(children, values, place, depth);
  if (table?.labels?.length) {
    const { labels } = table;
    let column = 0;
    if (nodes.filter(isElement).length === labels.length)
      return nodes.map((node) => (isElement(node) ? labelled(node, labels[column++]) : node)).join();
  } else if (table) table.labels ??= columnLabels(nodes.filter(isElement));
  return nodes.join();
};

const isElement = (node) => node[0] === "{";

/** An element of an outline, which only the kernel can hold. */
class Part {
  constructor(element) {
    this.write = writerOf(element, true);
  }
}

function childrenWriter(tag, children, isOutline) {
  const inner = isOutline ? children.map((child) => (child instanceof Element ? new Part(child) : child)) : children;
  if (tag === "tr") return rowWriter(inner);
  if (tag === "table") return tableWriter(listOf.bind(null, inner));
  // Any other element's list is the Bee's own, and none of its methods may be trusted.
  if (!isOutline) return listOf.bind(null, inner);
  // Most elements hold nothing, only elements or one value, and so have no text to join.
  const [first] = inner;
  if (!inner.length) return undefined;
  if (inner.every((child) => child instanceof Part)) {
    return (values, place, depth) => {
      let text = first.write(values, place, depth);
      for (let at = 1; at < inner.length; at++) text += `,${inner[at].write(values, place, depth)}`;
      return text;
    };
  }
  if (inner.length > 1) return listOf.bind(null, inner);
  const read = first instanceof Hole ? readerOf(first) : () => first;
  return (values, place, depth) => {
    const value = read(values);
    return typeof value === "string" ? value && quote(value) : listOf([value], values, place, depth);
  };
}

/**
 * Does once all that no value can change.
 * @returns {(values: unknown[], place: string, depth: number) => string} what writes the element's node
 */
function writerOf({ tag, props, children }, isOutline) {
  if (!HTML_TAGS.has(tag) && !SVG_TAGS.has(tag)) throw new TypeError(`<${tag}> is not allowed in a screen`);
  const fixed = { tag, attrs: {} };
  const varying = [];
  const events = [];
  const kept = {};
  let readKey;
  let readSubmit;
  for (const name in props) {
    const value = props[name];
    const reader = isOutline && readerOf(value);
    const read = reader || (() => value);
    const isEvent = name.length > 2 && name.startsWith("on");
    if (isEvent) events.push({ read, write: eventWriter(name) });
    if (isEvent && name.toLowerCase() === "onsubmit") readSubmit = read;
    if (name === "key") readKey = read;
    else if (isEvent && !GESTURE.test(name)) continue;
    else if (reader) varying.push({ name, read });
    else addProperty(fixed, name, value);
  }
  const writeChildren = childrenWriter(tag, children, isOutline);
  const hasIdentity = tag === "form" || tag === "details" || FIELD_TAGS.has(tag);
  const isEmpty = EMPTY_TAGS.has(tag);
  const onlyHead = varying.length ? undefined : headOf(fixed, varying);

  return (values, outer, depth) => {
    if (depth > MAX_DEPTH) throw new TypeError(`The screen is nested more than ${MAX_DEPTH} deep`);
    const head = onlyHead ?? keptHead(kept, fixed, varying, values);
    let { text } = head;
    let place = outer;
    const given = readKey?.(values);
    if (given !== undefined && given !== null) {
      const key = typeof given === "number" ? given : escaped(String(given));
      text += `,"key":"${key}"`;
      place = `${outer}/${key}`;
    }
    let on = "";
    for (let at = 0; at < events.length; at++) {
      const value = events[at].read(values);
      if (value) on += events[at].write(value);
    }
    if (on) text += `,"on":{${on.slice(1)}}`;
    if (hasIdentity) {
      head.kind ??= kindOf(head.node);
      const id = identify(place, head.kind, readSubmit?.(values));
      text += `,"id":"${id}"`;
      if (tag === "form") place = id;
    }
    let held = writeChildren ? writeChildren(values, place, depth + 1) : "";
    if (isEmpty && held) throw new TypeError(`<${tag}> must close itself: <${tag} />`);
    if (!held && head.node.moment) held = quote(inWords(head.node.moment));
    if (head.added) held = held ? `${head.added},${held}` : head.added;
    return `${text},"children":[${held}]}`;
  };
}

/** By an outline's name. */
const writers = new Map();

function writerFor(name) {
  writers.set(name, writerOf(outlines.get(name), true));
  return writers.get(name);
}

/** Adds the nodes to `into`. @returns the text that follows the last of them, to which more may be joined */
function collect(children, values, into, before, place, depth) {
  let text = before;
  for (let at = 0; at < children.length; at++) {
    let child = children[at];
    if (child instanceof Hole) child = values[child.index];
    let node;
    if (typeof child === "string" || typeof child === "number") text += child;
    else if (child instanceof Filled)
      node = (writers.get(child.name) ?? writerFor(child.name))(child.values, place, depth);
    else if (child instanceof Part) node = child.write(values, place, depth);
    else if (Array.isArray(child)) text = collect(child, values, into, text, place, depth);
    else if (child instanceof Element) {
      if (child.tag === "") text = collect(child.children, values, into, text, place, depth + 1);
      else node = writerOf(child, false)(values, place, depth);
    } else if (child !== null && child !== undefined && typeof child !== "boolean") {
      throw new TypeError("A screen can show only text, numbers, html`…` and lists of them. Is every tag closed?");
    }
    if (!node) continue;
    if (text) into.push(quote(text));
    into.push(node);
    text = "";
  }
  return text;
}

function nodesOf(children, values, place, depth) {
  const nodes = [];
  const text = collect(children, values, nodes, "", place, depth);
  if (text) nodes.push(quote(text));
  return nodes;
}

const listOf = (children, values, place, depth) => nodesOf(children, values, place, depth).join();

/** Reads a screen's templates as its app is loaded, so that no redraw has to. None of the app's code runs. */
export function loadScreen(source, hasGames) {
  permitGames(hasGames);
  headStart(() => readAhead(source));
}

function readAhead(source) {
  for (const strings of guessTemplates(source)) {
    try {
      for (const root of rootsOf(strings) ?? []) if (outlines.has(root) && !writers.has(root)) writerFor(root);
    } catch {
      // It fails again if it is ever drawn.
    }
  }
}

/** @returns {string} the top-level nodes of a view, as JSON */
export function viewText(view) {
  counts = new Map();
  table = undefined;
  return `[${listOf([view], [], "", 0)}]`;
}
