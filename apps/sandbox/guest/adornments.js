// What the theme needs and CSS cannot work out. None of it is text, so examples read a screen the same without it.

import { ICONS } from "./icons.js";

const FEWEST_STACKED_COLUMNS = 4;
const GOLDEN_ANGLE = 137;

const textOf = (node) => (typeof node === "string" ? node : node.children.map(textOf).join(""));

const glyph = (d) => ({
  tag: "svg",
  attrs: { class: "glyph", viewBox: "0 0 24 24", "aria-hidden": "true" },
  children: [{ tag: "path", attrs: { d }, children: [] }],
});

const GLYPHS = new Map([...ICONS].map(([name, d]) => [name, JSON.stringify(glyph(d))]));

/** A name always gets the same initials and colour. */
function addInitials({ attrs }) {
  const name = attrs["data-avatar"].trim().slice(0, 60);
  const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0) * GOLDEN_ANGLE) % 360, 0);
  const initials = name.split(/\s+/, 2).map(([first = "?"]) => first);
  attrs["data-initials"] = initials.join("").toUpperCase();
  attrs["aria-hidden"] ??= String(!("aria-label" in attrs));
  attrs.style = `--tint:${hue};${attrs.style ?? ""}`;
}

/**
 * On a phone a wide table's rows become blocks, in which each cell must name its column.
 * @param {string[]} head the JSON of each cell in the first row
 * @returns {string[]} the attribute for each column, as JSON, or none at all
 */
export function columnLabels(head) {
  const cells = head.length < FEWEST_STACKED_COLUMNS ? [] : head.map((cell) => JSON.parse(cell));
  if (cells.some(({ tag }) => tag !== "th")) return [];
  return cells.map((cell) => `"data-label":${JSON.stringify(textOf(cell))}`);
}

/** The label goes first among a cell's attributes, where one of the screen's own overrides it. */
export function labelled(cell, label) {
  const at = cell.indexOf("{", 1) + 1;
  return `${cell.slice(0, at)}${label}${cell[at] === "}" ? "" : ","}${cell.slice(at)}`;
}

/** Adorns an element that may have children. @returns the JSON of a child to put first, or "" */
export function adorn(node) {
  if ("data-avatar" in node.attrs) addInitials(node);
  return GLYPHS.get(node.attrs["data-icon"]) ?? "";
}
