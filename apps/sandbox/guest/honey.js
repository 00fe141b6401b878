// Checks payloads with the validators that Python compiled from the app's Honey types.

import { Failure } from "./tasks.js";
import { english, gettext } from "./words.js";

const MAX_BYTES = 65536;
const build = Function;

const KINDS = {
  string: () => gettext("text"),
  number: () => gettext("a number"),
  integer: () => gettext("a whole number"),
  boolean: () => gettext("yes or no"),
  array: () => gettext("a list"),
  object: () => gettext("a group of fields"),
  null: () => gettext("nothing"),
};

const MISFITS = {
  type: (field, kinds) =>
    gettext("“%(field)s” must be %(kind)s.", { field, kind: kinds.map((kind) => KINDS[kind]()).join(" / ") }),
  required: (field) => gettext("“%(field)s” is missing.", { field }),
  closed: (field) => gettext("“%(field)s” is not expected here.", { field }),
  enum: (field, values) =>
    gettext("“%(field)s” must be one of: %(values)s.", { field, values: JSON.stringify(values).slice(1, -1) }),
  anyOf: (field) => gettext("“%(field)s” has none of the allowed forms.", { field }),
  minimum: (field, limit) => gettext("“%(field)s” must be %(limit)s or more.", { field, limit }),
  maximum: (field, limit) => gettext("“%(field)s” must be %(limit)s or less.", { field, limit }),
  minLength: (field, limit) =>
    limit === 1
      ? gettext("“%(field)s” cannot be empty.", { field })
      : gettext("“%(field)s” needs at least %(limit)s characters.", { field, limit }),
  maxLength: (field, limit) => gettext("“%(field)s” is too long: the limit is %(limit)s characters.", { field, limit }),
  pattern: (field) => gettext("“%(field)s” is empty or not written in the expected way.", { field }),
  minItems: (field, limit) => gettext("“%(field)s” needs at least %(limit)s.", { field, limit }),
  maxItems: (field, limit) => gettext("“%(field)s” can hold at most %(limit)s.", { field, limit }),
  uniqueItems: (field) => gettext("“%(field)s” holds the same thing twice.", { field }),
  depth: () => gettext("That is nested too deeply: the limit is 32 levels."),
};

/** The same text for equal JSON values, whatever the order of their keys. */
export function canonical(value) {
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

/** What compiled validators may call. */
const HELPERS = {
  /** When only one option is of the value's kind, its complaint is the useful one. */
  anyOf(options, value, depth) {
    const close = [];
    for (const option of options) {
      const found = option(value, depth);
      if (!found) return undefined;
      if (found.rule !== "type" || found.path.length) close.push(found);
    }
    return close.length === 1 ? close[0] : { rule: "anyOf", path: [] };
  },
  canonical,
  hasOwn: Object.hasOwn,
  length: (text) => text.length - (text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0),
  pattern(source) {
    try {
      return new RegExp(source, "u");
    } catch {
      // Everyday patterns such as [\w-.] are legal only without the Unicode flag.
      return new RegExp(source);
    }
  },
};

const validators = new Map();

/** @param {string} source a function body that returns `(value, depth) => misfit | undefined` */
export function loadType(name, source) {
  validators.set(name, build("types", "helpers", source)(validators, HELPERS));
}

/** The latest admitted payload, which is most often the next step's input. The kernel never changes a payload. */
let admitted = {};

export const isType = (name) => validators.has(name);

/** @returns {string | undefined} why `payload` is not of this type */
export function misfit(type, payload) {
  const found = validators.get(type)(payload, 1);
  return found && MISFITS[found.rule](found.path.join(".").slice(0, 200) || type, found.expected);
}

/** Throws unless `payload`, which must be plain JSON, is of this type. */
export function check(type, payload) {
  if (!isType(type)) throw Failure.fault("invalid", english("There is no Honey type called %(type)s.", { type }));
  const message = misfit(type, payload);
  if (message)
    throw new Failure("invalid", message, english("It does not fit %(type)s: %(message)s", { type, message }));
}

/** A checked copy of a payload that is about to travel or be stored. */
export function admit(type, payload) {
  const text = JSON.stringify(payload) ?? "null";
  const bytes = text.length * 3 <= MAX_BYTES || text.length > MAX_BYTES ? text.length : utf8Length(text);
  if (bytes > MAX_BYTES) {
    throw new Failure(
      "too_large",
      gettext("That is too large: the limit is 64 KB."),
      english("A %(type)s is over 64 KB.", { type }),
    );
  }
  const copy = JSON.parse(text);
  check(type, copy);
  admitted = { type, copy, text };
  return copy;
}

export const textOf = (payload) => (payload === admitted.copy ? admitted.text : JSON.stringify(payload));

export const copyOf = (payload) => JSON.parse(textOf(payload));

/** A checked copy of a payload, for a Bee to keep. */
export function handOver(type, payload) {
  if (payload !== admitted.copy || type !== admitted.type) check(type, payload);
  return copyOf(payload);
}

const utf8Length = (text) => encodeURIComponent(text).replace(/%../g, ".").length;
