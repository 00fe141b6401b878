// What a screen writes on an element: its attributes, and its events with their actions. view.js puts them together.

import { allows, EVENTS, FLAGS, GAME_EVENTS, isPageKey, keyName } from "./allowed.js";
import { isType } from "./honey.js";

const quote = JSON.stringify;

export const GESTURE = /^on(swipe|pointer)/i;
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

export function permitGames(granted) {
  mayPlay = granted;
}

function needGames(name) {
  if (!mayPlay) throw new TypeError(`${name} needs the permission "games", which the plan does not have`);
}

export class Send {
  constructor(type, payload) {
    this.type = type;
    this.payload = payload;
  }
}

export class Change {
  constructor(fields) {
    this.fields = fields;
  }
}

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
export function eventWriter(name) {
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

function addMoment(node, value) {
  const moment = new Date(typeof value === "string" && /^\d{5,}$/.test(value) ? Number(value) : value);
  if (Number.isNaN(moment.getTime())) return;
  node.attrs.datetime = moment.toISOString();
  node.moment = moment;
}

function addAttribute(node, written, value) {
  const { tag, attrs } = node;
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
  if (tag === "time" && name === "datetime" && value !== false) addMoment(node, value);
}

export function addProperty(node, name, value) {
  if (value === undefined || value === null) return;
  if (name === "drag") value && addDrag(node, value);
  else if (!GESTURE.test(name)) addAttribute(node, name, value);
  else if (value) node.attrs["data-gestures"] = "";
}
