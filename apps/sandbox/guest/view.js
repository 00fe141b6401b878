// The tools that a screen Bee is given, and the pass that turns what it returns into plain, allowed data.
//
// A node is text or {tag, attrs, on, key, id, children}. Only `html` can make an element and only `send` and `set` an
// action, so no record, whatever it holds, can become either.
//
// The pass writes JSON text, because building a long list's nodes and then serialising them costs several times more.
// Whatever comes from a Bee enters that text only through `quote`.

import { adorn } from "./adornments.js";
import { allows, EVENTS, FLAGS, GAME_EVENTS, HTML_TAGS, isPageKey, keyName, SVG_TAGS } from "./allowed.js";
import { drawChart } from "./charts.js";
import { isType } from "./honey.js";
import { Element, Filled, guessTemplates, Hole, html, readerOf, templateOf, templates } from "./markup.js";

const quote = JSON.stringify;

const MAX_DEPTH = 60;
// Loading is the kernel's own work, which must stay far inside its limits.
const LONGEST_READ_AHEAD = 40000;
const EMPTY_TAGS = new Set(["br", "col", "hr", "img", "input", "wbr"]);
const FIELD_TAGS = new Set(["input", "select", "textarea"]);
/** These are adorned from what they hold. */
const WHOLE_TAGS = new Set(["table", "time"]);
const GESTURE = /^on(swipe|pointer)/i;
const UNITLESS = /^(--|opacity|flex|order|zIndex|zoom|scale|fontWeight|lineHeight|aspectRatio|grid(Row|Column|Area))/;
const ALIASES = new Map([
  ["className", "class"],
  ["htmlFor", "for"],
  ["defaultValue", "value"],
  ["defaultChecked", "checked"],
]);
const FILE_ATTRIBUTES = new Map([
  ["img", "src"],
  ["a", "href"],
]);
const EVENT_NAMES = new Map([...EVENTS, ...GAME_EVENTS].map((name) => [name.toLowerCase(), name]));

function pageKey(key) {
  if (isPageKey(keyName(key))) return keyName(key);
  throw new TypeError(`"${key}" is no key that a page may take. Write a character, or a name like Space or ArrowUp`);
}

function direction(name) {
  if (["left", "right", "up", "down"].includes(name)) return name;
  throw new TypeError(`onSwipe takes left, right, up and down, not "${name}"`);
}

/** The events that take an action for each of several names, and how each spells a name. */
const NAMED = new Map([
  ["onKey", (key) => (key === "Space" ? " " : key)],
  ["onPageKey", pageKey],
  ["onPageKeyUp", pageKey],
  ["onSwipe", direction],
]);

let mayPlay = false;

function needGames(name) {
  if (!mayPlay) throw new TypeError(`${name} needs the permission "games", which the plan does not have`);
}

class Send {
  constructor(type, payload) {
    this.type = type;
    this.payload = payload;
  }
}

class Change {
  constructor(fields) {
    this.fields = fields;
  }
}

export const SCREEN_TOOLS = {
  html,
  chart: (kind, data, format) => drawChart(html, kind, data, format),
  send: (type, payload = {}) => new Send(type, payload),
  // In a list, JSON writes null for `undefined`, which here means "forget this field".
  set: (fields = {}) => new Change(Object.entries(fields)),
};

export const VIEW_CLASSES = [Element, Filled, Send, Change];

const hyphenate = (name) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

function styleText(style) {
  const declaration = ([name, value]) =>
    `${hyphenate(name)}:${value}${typeof value === "number" && !UNITLESS.test(name) ? "px" : ""}`;
  return Object.entries(style).map(declaration).join(";");
}

const quotedTypes = new Map();

function quoteType(type) {
  if (!isType(type)) throw new TypeError(`send("${type}") names no Honey type`);
  quotedTypes.set(type, quote(type));
  return quotedTypes.get(type);
}

function action(value, event) {
  if (value instanceof Change) return `{"set":${quote(value.fields) ?? "[]"}}`;
  if (!(value instanceof Send)) throw new TypeError(`${event} must be send(…) or set(…), never a function or text`);
  const type = quotedTypes.get(value.type) ?? quoteType(value.type);
  const payload = quote(value.payload);
  return payload ? `{"send":${type},"payload":${payload}}` : `{"send":${type}}`;
}

/** @returns {(value: unknown) => string} what writes this event's entries, each after a comma */
function eventWriter(name) {
  const event = EVENT_NAMES.get(name.toLowerCase());
  const spell = NAMED.get(event);
  const isForGames = GAME_EVENTS.has(event);
  const start = `,"${event}":`;
  return (value) => {
    if (!event) {
      const known = [...EVENTS, ...(mayPlay ? GAME_EVENTS : [])];
      throw new TypeError(`${name} is not an event. Use one of ${known.join(", ")}`);
    }
    if (isForGames) needGames(event);
    if (!spell) return start + action(value, event);
    if (value instanceof Send || value instanceof Change)
      throw new TypeError(`${event} takes an action for each name: {{ name: send(…) }}`);
    const entry = ([key, each]) => (each ? `,${quote(`${event}:${spell(key)}`)}:${action(each, event)}` : "");
    return Object.entries(value).map(entry).join("");
  };
}

function addDrag({ attrs }, fields) {
  needGames("drag");
  if (Object.getPrototypeOf(fields) !== Object.prototype) throw new TypeError("drag takes fields, such as { id }");
  attrs["data-drag"] = JSON.stringify(fields);
}

const hasFiles = () => isType("file.print takes");

/** The frame fetches the file, or has it saved, by these attributes. */
function addFile({ tag, attrs }, { id, name }) {
  Object.assign(attrs, { "data-file": String(id) }, tag === "a" && { href: "#", "data-file-name": String(name) });
}

function addAttribute({ tag, attrs }, written, value) {
  if (FILE_ATTRIBUTES.get(tag) === written && hasFiles()) {
    if (value.id) return addFile({ tag, attrs }, value);
    if (/[0-9a-f]{32}$/.test(value) && !allows(tag, written, String(value)))
      throw new TypeError(`Give <${tag}> the whole FileHoney, as in ${written}=\${post.photo}, and not its id`);
  }
  if (value === "file" && tag === "input" && written === "type" && !hasFiles())
    throw new TypeError('<input type="file"> is not allowed without the permission “files”');
  const text = written === "style" && typeof value === "object" ? styleText(value) : String(value);
  const first = ALIASES.get(written) ?? written;
  const name = allows(tag, first, text)
    ? first
    : [first.toLowerCase(), hyphenate(first)].find((spelling) => allows(tag, spelling, text));
  if (!name && tag === "input" && written === "type") throw new TypeError(`<input type="${text}"> is not allowed`);
  if (name === "data-drag" || name === "data-gestures") return;
  // `checked` keeps its false: it says that the screen, and not the person, decides.
  if (FLAGS.has(name)) attrs[name] = Boolean(value);
  else if (name && (value !== false || name.startsWith("aria-") || name === "value")) attrs[name] = text;
}

function addProperty(node, name, value) {
  if (value === undefined || value === null) return;
  if (name === "drag") value && addDrag(node, value);
  else if (!GESTURE.test(name)) addAttribute(node, name, value);
  else if (value) node.attrs["data-gestures"] = "";
}

/** How many fields and forms of the view have had each identity. */
let counts;

/** An identity for a field or form that lasts across redraws, whatever moves around it. */
function identify(place, kind, submit) {
  const base = `${place}|${kind}|${submit?.type ?? ""}`;
  const count = (counts.get(base) ?? 0) + 1;
  counts.set(base, count);
  return `${base}|${count}`;
}

function kindOf({ tag, attrs: { type, name, value } }) {
  return [tag, type, name, type === "checkbox" || type === "radio" ? value : ""].join("|");
}

function showTime(node, value) {
  const moment = new Date(typeof value === "string" && /^\d{5,}$/.test(value) ? Number(value) : value);
  if (Number.isNaN(moment.getTime())) return;
  node.attrs.datetime = moment.toISOString();
  if (!node.children.length) node.children.push(moment.toLocaleString([], { dateStyle: "medium", timeStyle: "short" }));
}

/** The start of a node's text, and the children that its attributes add. */
function headOf(fixed, varying, values) {
  const { tag } = fixed;
  const node = { tag, attrs: { ...fixed.attrs }, children: [] };
  for (let at = 0; at < varying.length; at++) addProperty(node, varying[at].name, varying[at].read(values));
  if (!EMPTY_TAGS.has(tag) && !FIELD_TAGS.has(tag) && !WHOLE_TAGS.has(tag)) adorn(node);
  const added = node.children.length ? quote(node.children).slice(1, -1) : "";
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

function finished(text, moment) {
  const node = JSON.parse(text);
  if (node.tag === "time" && "datetime" in node.attrs) showTime(node, moment);
  adorn(node);
  return quote(node);
}

/** An element of an outline, which only the kernel can hold. */
class Part {
  constructor(element) {
    this.write = writerOf(element, true);
  }
}

/** Most of an outline's elements hold nothing, one value, or no value, and so have no text to join. */
function childrenWriter(children) {
  const inner = children.map((child) => (child instanceof Element ? new Part(child) : child));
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
  let readMoment;
  for (const name in props) {
    const value = props[name];
    const reader = isOutline && readerOf(value);
    const read = reader || (() => value);
    const isEvent = name.length > 2 && name.startsWith("on");
    if (isEvent) events.push({ read, write: eventWriter(name) });
    if (isEvent && name.toLowerCase() === "onsubmit") readSubmit = read;
    if (name === "datetime" || name === "dateTime") readMoment = read;
    if (name === "key") readKey = read;
    else if (isEvent && !GESTURE.test(name)) continue;
    else if (reader) varying.push({ name, read });
    else addProperty(fixed, name, value);
  }
  const writeChildren = isOutline ? childrenWriter(children) : listOf.bind(null, children);
  const hasIdentity = tag === "form" || tag === "details" || FIELD_TAGS.has(tag);
  const isEmpty = EMPTY_TAGS.has(tag);
  const isWhole = WHOLE_TAGS.has(tag);
  const onlyHead = varying.length ? undefined : headOf(fixed, varying);

  return (values, outer, depth) => {
    if (depth > MAX_DEPTH) throw new TypeError(`The screen is nested more than ${MAX_DEPTH} deep`);
    const head = onlyHead ?? keptHead(kept, fixed, varying, values);
    let { text } = head;
    let place = outer;
    const given = readKey?.(values);
    if (given !== undefined && given !== null) {
      const key = String(given);
      text += typeof given === "number" ? `,"key":"${key}"` : `,"key":${quote(key)}`;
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
      text += `,"id":${quote(id)}`;
      if (tag === "form") place = id;
    }
    const held = writeChildren ? writeChildren(values, place, depth + 1) : "";
    if (isEmpty && held) throw new TypeError(`<${tag}> must close itself: <${tag} />`);
    text = `${text},"children":[${head.added}${head.added && held ? "," : ""}${held}]}`;
    return isWhole ? finished(text, readMoment?.(values)) : text;
  };
}

function writerFor(template) {
  template.write ??= writerOf(template.outline, true);
  return template.write;
}

/** Adds the nodes to `into`. @returns the text that follows the last of them, to which more may be joined */
function collect(children, values, into, before, place, depth) {
  let text = before;
  for (let at = 0; at < children.length; at++) {
    let child = children[at];
    if (child instanceof Hole) child = values[child.index];
    let node;
    if (typeof child === "string" || typeof child === "number") text += child;
    else if (child instanceof Filled) node = writerFor(templates.get(child.strings))(child.values, place, depth);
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

function listOf(children, values, place, depth) {
  const nodes = [];
  const text = collect(children, values, nodes, "", place, depth);
  if (!nodes.length) return text && quote(text);
  if (text) nodes.push(quote(text));
  return nodes.join();
}

/** Reads a screen's templates as its app is loaded, so that no redraw has to. None of the app's code runs. */
export function loadScreen(source, hasGames) {
  mayPlay = hasGames;
  if (source.length > LONGEST_READ_AHEAD) return;
  for (const strings of guessTemplates(source)) {
    try {
      const template = templateOf(strings);
      if (template.outline) writerFor(template);
    } catch {
      // It fails again if it is ever drawn.
    }
  }
}

/** @returns {string} the top-level nodes of a view, as JSON */
export function viewText(view) {
  counts = new Map();
  return `[${listOf([view], [], "", 0)}]`;
}
