// What the theme needs and CSS cannot work out. None of it is text, so examples read a screen the same without it.

import { ICONS } from "./icons.js";

const FEWEST_STACKED_COLUMNS = 4;
const GOLDEN_ANGLE = 137;

const elementsIn = (node) => node.children.filter((child) => typeof child !== "string");
const textOf = (node) => (typeof node === "string" ? node : node.children.map(textOf).join(""));

function addIcon({ attrs, children }) {
  const d = ICONS.get(attrs["data-icon"]);
  if (!d) return;
  children.unshift({
    tag: "svg",
    attrs: { class: "glyph", viewBox: "0 0 24 24", "aria-hidden": "true" },
    children: [{ tag: "path", attrs: { d }, children: [] }],
  });
}

/** A name always gets the same initials and colour. */
function addInitials({ attrs }) {
  const name = attrs["data-avatar"].trim().slice(0, 60);
  const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0) * GOLDEN_ANGLE) % 360, 0);
  const initials = name.split(/\s+/, 2).map(([first = "?"]) => first);
  attrs["data-initials"] = initials.join("").toUpperCase();
  attrs["aria-hidden"] ??= String(!("aria-label" in attrs));
  attrs.style = `--tint:${hue};${attrs.style ?? ""}`;
}

/** On a phone a wide table's rows become blocks, in which each cell must name its column. */
function labelCells(table) {
  const rows = elementsIn(table).flatMap((part) => (part.tag === "tr" ? [part] : elementsIn(part)));
  const [head = [], ...body] = rows.filter(({ tag }) => tag === "tr").map(elementsIn);
  if (head.length < FEWEST_STACKED_COLUMNS || head.some(({ tag }) => tag !== "th")) return;
  const labels = head.map(textOf);
  for (const cells of body) {
    if (cells.length !== labels.length) continue;
    for (const [column, { attrs }] of cells.entries()) attrs["data-label"] ??= labels[column];
  }
}

/** @param node a plain node that may have children, and already has its own */
export function adorn(node) {
  if ("data-icon" in node.attrs) addIcon(node);
  if ("data-avatar" in node.attrs) addInitials(node);
  if (node.tag === "table") labelCells(node);
}
