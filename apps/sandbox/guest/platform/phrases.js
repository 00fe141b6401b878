/** Relative times, plural categories and lists, in English. */

import { numberFormatter } from "./numbers.js";
import { ENGLISH, pickLocale, readOptions, refuse } from "./options.js";

/** @param {string} unit */
const nearby = (unit) => ({ "-1": `last ${unit}`, 0: `this ${unit}`, 1: `next ${unit}` });
const IDIOMS = {
  second: { 0: "now" },
  minute: { 0: "this minute" },
  hour: { 0: "this hour" },
  day: { "-1": "yesterday", 0: "today", 1: "tomorrow" },
  week: nearby("week"),
  month: nearby("month"),
  quarter: nearby("quarter"),
  year: nearby("year"),
};

/** @returns {(value: number, unit: string) => string} */
export function relativeTimeFormatter(locales, options) {
  pickLocale(locales, ENGLISH);
  const { numeric } = readOptions(options, { numeric: ["always", "auto"], style: ["long"] });
  const format = numberFormatter();
  return (value, units) => {
    const amount = Number(value);
    const unit = String(units).replace(/s$/, "");
    if (!Object.hasOwn(IDIOMS, unit)) refuse(`The unit "${units}"`, `Use ${Object.keys(IDIOMS).join(", ")}.`);
    if (!Number.isFinite(amount)) throw new RangeError(`A relative time needs a finite number, not ${amount}.`);
    // ICU takes anything within half a hundredth of a whole number for that number.
    const idiom = numeric === "auto" && IDIOMS[unit][(Math.sign(amount) * Math.round(Math.abs(amount) * 100)) / 100];
    if (idiom) return idiom;
    const count = format(Math.abs(amount));
    const span = `${count} ${unit}${count === "1" ? "" : "s"}`;
    return amount < 0 || Object.is(amount, -0) ? `${span} ago` : `in ${span}`;
  };
}

/** @returns {(value: number) => string} */
export function pluralSelector(locales, options) {
  pickLocale(locales, ENGLISH);
  const { type } = readOptions(options, { type: ["cardinal", "ordinal"] });
  const format = numberFormatter("en-US", { useGrouping: false, signDisplay: "never" });
  return (value) => {
    const count = Number(format(Number(value)));
    if (type !== "ordinal") return count === 1 ? "one" : "other";
    return (Math.floor(count / 10) % 10 !== 1 && { 1: "one", 2: "two", 3: "few" }[count % 10]) || "other";
  };
}

/** @returns {(items?: Iterable<string>) => string} */
export function listFormatter(locales, options) {
  const serialComma = pickLocale(locales, ENGLISH) === "en-US";
  const { type } = readOptions(options, { type: ["conjunction", "disjunction"], style: ["long"] });
  const word = type === "disjunction" ? "or" : "and";
  return (items = []) => {
    const list = [...items];
    if (list.some((item) => typeof item !== "string")) throw new TypeError("ListFormat takes only strings.");
    if (list.length < 3) return list.join(` ${word} `);
    return `${list.slice(0, -1).join(", ")}${serialComma ? "," : ""} ${word} ${list.at(-1)}`;
  };
}
