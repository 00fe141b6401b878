// The tools that a screen Bee is given, and the pass that turns what it returns into plain, allowed data.
//
// A node is text or {tag, attrs, on, key, id, children}. Only `html` can make an element and only `send` and `set` an
// action, so no record, whatever it holds, can become either.

import htm from "../vendor/htm.module.js";
import { adorn } from "./adornments.js";
import { allows, EVENTS, FLAGS, GAME_EVENTS, HTML_TAGS, isPageKey, keyName, SVG_TAGS } from "./allowed.js";
import { copy } from "./bees.js";
import { drawChart } from "./charts.js";
import { isType } from "./honey.js";

const MAX_DEPTH = 60;
const EMPTY_TAGS = new Set(["br", "col", "hr", "img", "input", "wbr"]);
const FIELD_TAGS = new Set(["input", "select", "textarea"]);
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

class Element {
  constructor(tag, props, children) {
    this.tag = tag;
    this.props = props;
    this.children = children;
  }
}

class Action {
  constructor(data) {
    this.data = data;
  }
}

function element(tag, props, ...children) {
  return typeof tag === "function" ? tag({ ...props, children }) : new Element(tag, props, children);
}

const html = htm.bind(element);

export const SCREEN_TOOLS = {
  html,
  chart: (kind, data, format) => drawChart(html, kind, data, format),
  send: (type, payload = {}) => new Action({ send: type, payload }),
  // JSON would drop `undefined`, which here means "forget this field".
  set: (fields = {}) => new Action({ set: Object.entries(fields).map(([name, value]) => [name, value ?? null]) }),
};

export const VIEW_CLASSES = [Element, Action];

const hyphenate = (name) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

function styleText(style) {
  const declaration = ([name, value]) =>
    `${hyphenate(name)}:${value}${typeof value === "number" && !UNITLESS.test(name) ? "px" : ""}`;
  return Object.entries(style).map(declaration).join(";");
}

function action(value, event) {
  if (!(value instanceof Action)) throw new TypeError(`${event} must be send(…) or set(…), never a function or text`);
  const data = copy(value.data);
  if (!data.set && !isType(data.send)) throw new TypeError(`send("${data.send}") names no Honey type`);
  return data;
}

function addEvent(node, name, value) {
  const event = EVENT_NAMES.get(name.toLowerCase());
  if (!event) {
    const known = [...EVENTS, ...(mayPlay ? GAME_EVENTS : [])];
    throw new TypeError(`${name} is not an event. Use one of ${known.join(", ")}`);
  }
  if (GAME_EVENTS.has(event)) needGames(event);
  if (event === "onSwipe" || event.startsWith("onPointer")) node.attrs["data-gestures"] = "";
  node.on ??= {};
  const spell = NAMED.get(event);
  if (!spell) node.on[event] = action(value, event);
  else if (value instanceof Action) throw new TypeError(`${event} takes an action for each name: {{ name: send(…) }}`);
  else
    for (const [key, each] of Object.entries(value)) if (each) node.on[`${event}:${spell(key)}`] = action(each, event);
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

/** Gives a field or form an identity that lasts across redraws, whatever moves around it. */
function identify(node, place, counts) {
  const { name, type } = node.attrs;
  const ticked = type === "checkbox" || type === "radio" ? node.attrs.value : "";
  const base = [place, node.tag, type, name, ticked, node.on?.onSubmit?.send].join("|");
  counts.set(base, (counts.get(base) ?? 0) + 1);
  node.id = `${base}|${counts.get(base)}`;
}

function showTime(node, value) {
  const moment = new Date(typeof value === "string" && /^\d{5,}$/.test(value) ? Number(value) : value);
  if (Number.isNaN(moment.getTime())) return;
  node.attrs.datetime = moment.toISOString();
  if (!node.children.length) node.children.push(moment.toLocaleString([], { dateStyle: "medium", timeStyle: "short" }));
}

function convert({ tag, props, children }, outer, depth, counts) {
  if (!HTML_TAGS.has(tag) && !SVG_TAGS.has(tag)) throw new TypeError(`<${tag}> is not allowed in a screen`);
  if (depth > MAX_DEPTH) throw new TypeError(`The screen is nested more than ${MAX_DEPTH} deep`);
  const node = { tag, attrs: {}, children: [] };
  for (const name in props) {
    const value = props[name];
    if (value === undefined || value === null) continue;
    if (name === "key") node.key = String(value);
    else if (name === "drag") value && addDrag(node, value);
    else if (!/^on./.test(name)) addAttribute(node, name, value);
    else if (value) addEvent(node, name, value);
  }
  let place = node.key === undefined ? outer : `${outer}/${node.key}`;
  if (tag === "form" || tag === "details" || FIELD_TAGS.has(tag)) identify(node, place, counts);
  if (tag === "form") place = node.id;
  collect(children, node.children, place, depth + 1, counts);
  if (EMPTY_TAGS.has(tag) && node.children.length) throw new TypeError(`<${tag}> must close itself: <${tag} />`);
  if (tag === "time" && "datetime" in node.attrs) showTime(node, props.datetime ?? props.dateTime);
  if (!EMPTY_TAGS.has(tag) && !FIELD_TAGS.has(tag)) adorn(node);
  return node;
}

function collect(values, into, place, depth, counts) {
  for (const value of values) {
    if (typeof value === "string" || typeof value === "number") {
      if (typeof into[into.length - 1] === "string") into[into.length - 1] += value;
      else if (value !== "") into.push(String(value));
    } else if (value instanceof Element) {
      if (value.tag === "") collect(value.children, into, place, depth + 1, counts);
      else into.push(convert(value, place, depth, counts));
    } else if (Array.isArray(value)) {
      collect(value, into, place, depth, counts);
    } else if (value !== null && value !== undefined && typeof value !== "boolean") {
      throw new TypeError("A screen can show only text, numbers, html`…` and lists of them. Is every tag closed?");
    }
  }
  return into;
}

/** @returns the top-level nodes of a view */
export function plainView(view, hasGames) {
  mayPlay = hasGames;
  return collect([view], [], "", 0, new Map());
}
