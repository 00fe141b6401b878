// Writes the file of a `file.download` step. It is done here so that examples read the very text that a browser saves.

import { Failure } from "./tasks.js";
import { english } from "./words.js";

// A spreadsheet that expects another separator begins a cell after a semicolon, tab or line break too.
const FORMULA = /(?<=^|[;\t\r\n])(?=[\s"]*[-=+@－＝＋＠])/g;
const UNFIT_IN_NAME = /[\\/<>:"|?*\p{Cc}\p{Bidi_Control}]/gu;
// Without it, Excel does not read a file as UTF-8.
const BYTE_ORDER_MARK = "\ufeff";

const isRecord = (value) => value !== null && typeof value === "object" && !Array.isArray(value);

function plain(value) {
  if (Array.isArray(value)) return value.map(plain).join(", ");
  if (isRecord(value)) return "size" in value && "name" in value ? String(value.name) : JSON.stringify(value);
  return String(value ?? "");
}

function cell(value) {
  if (typeof value === "number") return String(value);
  const text = typeof value === "string" ? value : plain(value);
  // Most cells need nothing, and one search is much the cheapest way to learn that.
  if (!/[-=+@－＝＋＠",;\t\r\n]/.test(text)) return text;
  return `"${text.replace(FORMULA, "'").replaceAll('"', '""')}"`;
}

function csv(rows, columns) {
  if (!Array.isArray(rows)) throw Failure.fault("invalid", english("A csv file needs a list of rows as its “data”."));
  const names = columns ?? [...new Set(rows.filter(isRecord).flatMap(Object.keys))];
  const lines = rows.map((row) => (isRecord(row) ? names.map((name) => row[name]) : [row].flat()));
  if (names.length) lines.unshift(names);
  return BYTE_ORDER_MARK + lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
}

function json(data, columns) {
  const only = (row) => (isRecord(row) ? Object.fromEntries(columns.map((name) => [name, row[name]])) : row);
  return typeof data === "string"
    ? data
    : JSON.stringify(columns && Array.isArray(data) ? data.map(only) : data, null, 2);
}

function text(data) {
  if (typeof data !== "string") throw Failure.fault("invalid", english("A text file needs text as its “data”."));
  return data;
}

const WRITERS = new Map(Object.entries({ csv, json, txt: text, md: text, ics: text }));

/** A feed is named and not passed, because it may hold much more than a Honey can. */
export function writeDownload({ name, data, feed, columns }, feeds) {
  const [, stem, ending = ""] = /^(.*)\.(\w+)$/s.exec(name) ?? [];
  const write = WRITERS.get(ending.toLowerCase());
  if (!write) throw Failure.fault("invalid", english("An app cannot save a file with that ending."));
  const tidy = [...stem.replace(UNFIT_IN_NAME, "_").trim()].slice(0, 60).join("") || "file";
  return { name: `${tidy}.${ending}`, text: write((feed ? feeds[feed] : data) ?? [], columns) };
}
