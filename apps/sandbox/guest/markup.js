// The `html` tag. A list uses one template for every row, so htm reads each template once, with holes for its values.

import htm from "../vendor/htm.module.js";

export class Element {
  constructor(tag, props, children) {
    this.tag = tag;
    this.props = props;
    this.children = children;
  }
}

/** One use of an outline. It holds only the outline's name, so that a Bee can never reach or change one. */
export class Filled {
  constructor(name, values) {
    this.name = name;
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
const isSettled = (node) =>
  !(node instanceof Element) ||
  (typeof node.tag === "string" && !(node.props && MARK in node.props) && node.children.every(isSettled));

/** A fragment gives way to what it holds. */
function opened(node) {
  if (!(node instanceof Element)) return [node];
  const children = node.children.flatMap(opened);
  return node.tag === "" ? children : [new Element(node.tag, node.props, children)];
}

/** @type {Map<symbol, Element>} elements with Holes in them, by name */
export const outlines = new Map();

function named(root) {
  if (!(root instanceof Element)) return root;
  const name = Symbol();
  outlines.set(name, root);
  return name;
}

const byText = new Map();
const byStrings = new Map();

/** @returns {(symbol | Hole | string)[] | null} a template's top level, or null if it must be built at each use */
export function rootsOf(strings) {
  const text = JSON.stringify(strings);
  if (!byText.has(text)) {
    const roots = [build(strings, ...Array.from({ length: strings.length - 1 }, (_, index) => new Hole(index)))].flat();
    byText.set(text, roots.every(isSettled) ? roots.flatMap(opened).map(named) : null);
  }
  return byText.get(text);
}

function filled(root, values) {
  if (typeof root === "symbol") return new Filled(root, values);
  return root instanceof Hole ? values[root.index] : root;
}

export function html(strings, ...values) {
  if (!byStrings.has(strings)) byStrings.set(strings, rootsOf(strings));
  const roots = byStrings.get(strings);
  if (!roots) return build(strings, ...values);
  return roots.length === 1 ? filled(roots[0], values) : roots.map((root) => filled(root, values));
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
