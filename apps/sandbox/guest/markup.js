// The `html` tag. A list uses one template for every row, so htm reads each template once, with holes for its values.

import htm from "../vendor/htm.module.js";

export class Element {
  constructor(tag, props, children) {
    this.tag = tag;
    this.props = props;
    this.children = children;
  }
}

/** One use of a template. It names its outline only by `strings`, so that a Bee can never reach or change one. */
export class Filled {
  constructor(strings, values) {
    this.strings = strings;
    this.values = values;
  }
}

const MARK = "\0";

/** Stands for a template's value. Its field shows where it was spread, and its text where it was joined to other text. */
export class Hole {
  constructor(index) {
    this[MARK] = index;
  }

  get index() {
    return this[MARK];
  }

  toString() {
    return `${MARK}${this.index}${MARK}`;
  }
}

function element(tag, props, ...children) {
  return typeof tag === "function" ? tag({ ...props, children }) : new Element(tag, props, children);
}

const build = htm.bind(element);

/** Whether its tags and the names of its attributes are the same whatever the values. */
const isSettled = ({ tag, props, children }) =>
  typeof tag === "string" &&
  tag !== "" &&
  !(props && MARK in props) &&
  children.every((child) => !(child instanceof Element) || isSettled(child));

/** @typedef {{outline?: Element, write?: Function}} Template One with no outline must be built at each use. */

/** @type {Map<string, Template>} */
const byText = new Map();
/** @type {Map<string[], Template>} those that the screen has used, by their strings */
export const templates = new Map();

/** @returns {Template} */
export function templateOf(strings) {
  const text = JSON.stringify(strings);
  if (!byText.has(text)) {
    const outline = build(strings, ...Array.from({ length: strings.length - 1 }, (_, index) => new Hole(index)));
    byText.set(text, outline instanceof Element && isSettled(outline) ? { outline } : {});
  }
  return byText.get(text);
}

export function html(strings, ...values) {
  if (!templates.has(strings)) templates.set(strings, templateOf(strings));
  return templates.get(strings).outline ? new Filled(strings, values) : build(strings, ...values);
}

/**
 * A guess at the strings of each html`…` in a module. A brace in a string or a comment can mislead it, which costs only
 * time: a template is known by its text, and one that was missed is read when it is used.
 */
export function guessTemplates(source) {
  const found = [];
  const open = [];
  for (const { 0: token, index } of source.matchAll(/\\.|html`|\$\{|[`{}]/g)) {
    const inner = open.at(-1);
    const end = index + token.length;
    if (inner?.from !== undefined) {
      if (token === "${") inner.strings.push(source.slice(inner.from, index));
      else if (!token.endsWith("`")) continue;
      else if (open.pop().isHtml) found.push([...inner.strings, source.slice(inner.from, end - 1)]);
      inner.from = undefined;
    } else if (token.endsWith("`")) open.push({ isHtml: token !== "`", strings: [], from: end, braces: 0 });
    else if (inner && token.endsWith("{")) inner.braces += 1;
    else if (inner && token === "}") {
      if (inner.braces) inner.braces -= 1;
      else inner.from = end;
    }
  }
  return found;
}

/** @returns {((values: unknown[]) => unknown) | undefined} how to work out an outline's attribute, if it has holes */
export function readerOf(value) {
  if (value instanceof Hole) {
    const { index } = value;
    return (values) => values[index];
  }
  if (typeof value !== "string" || !value.includes(MARK)) return undefined;
  const parts = value.split(MARK);
  return (values) => {
    let text = parts[0];
    for (let at = 1; at < parts.length; at += 2) text = text + values[parts[at]] + parts[at + 1];
    return text;
  };
}
