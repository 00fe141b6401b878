/**
 * String comparison in Unicode's default order: by letters, then by accents, then by case. Strings are users' data,
 * so no character is refused. Those that the tables omit go by code unit: symbols before digits, letters after z.
 */

import { ENGLISH, pickLocale, readOptions } from "./options.js";

// U+FFFD stands for every symbol that is not listed. A character's rank must stay below the code of "a".
const ORDER = "\t\n\v\f\r _-–—,;:!¡?¿.·'‘’\"“”«»()[]{}§¶@*/\\&#%`^°©®+±÷×<=>|~\ufffd¢$£¥€₹0123456789";
const ACCENTS =
  "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304\u0335\u0309\u031b\u0323\u0326\u0361";
// Letters that sort as accented forms of others, although Unicode does not decompose them.
const VARIANTS = {
  ø: "o\u0338",
  ł: "l\u0335",
  đ: "d\u0335",
  ð: "d\u0361",
  æ: "a\u0361e",
  œ: "o\u0361e",
  ß: "s\u0361s",
};
const ASCII_RANKS = Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code).toLowerCase();
  return /[a-z]/.test(character) ? character.charCodeAt(0) : ORDER.indexOf(character) + 1;
});
const OPTIONS = { numeric: [true, false], sensitivity: ["base", "accent", "case", "variant"], usage: ["sort"] };

/** @type {(order: string, character: string) => string} */
const rank = (order, character) => String.fromCharCode(order.indexOf(character) + 1);

/** @type {(text: string, numeric: boolean) => string} */
function decompose(text, numeric) {
  const plain = text.normalize("NFKD").replace(/[øłđðæœß]|(?![\t-\r])[\p{Cc}\p{DI}]/giu, (found) => {
    const variant = VARIANTS[found.toLowerCase()] ?? "";
    return found === found.toLowerCase() ? variant : variant.toUpperCase();
  });
  // With its length in front, a number sorts by value.
  return numeric ? plain.replace(/0*(\d+)/g, (_, run) => String(run.length).padStart(3, "0") + run) : plain;
}

/** @param {string} text */
const letterKey = (text) =>
  text.toLowerCase().replace(/[^a-z]/gu, (character) => {
    if (ORDER.includes(character)) return rank(ORDER, character);
    if (character >= "\u0300" && character <= "\u036f") return "";
    return /[\p{L}\p{M}\p{N}]/u.test(character) ? character : rank(ORDER, "\ufffd") + character;
  });
/** @param {string} text */
const accentKey = (text) =>
  text.replace(/\P{Mn}/gu, "\0").replace(/./g, (mark) => (ACCENTS.includes(mark) ? rank(ACCENTS, mark) : mark));
/** @param {string} text */
const caseKey = (text) =>
  text.replace(/\p{Mn}/gu, "").replace(/./gsu, (letter) => (letter === letter.toLowerCase() ? "0" : "1"));

const LEVELS = {
  base: [letterKey],
  accent: [letterKey, accentKey],
  case: [letterKey, caseKey],
  variant: [letterKey, accentKey, caseKey],
};

/** @param {string} character */
const isDigit = (character) => character >= "0" && character <= "9";

/** The rank of a character whose place does not depend on its neighbours, or 0. */
function quickRank(code) {
  if (code < 128) return ASCII_RANKS[code];
  const hanOrHangul = (code >= 0x3400 && code <= 0x9fff) || (code >= 0xac00 && code <= 0xd7a3);
  if (hanOrHangul) return code;
  const letter = String.fromCharCode(code).normalize("NFKD").toLowerCase();
  return /^(?![øłđðæœßσς])[\p{Ll}\p{Lo}][\u0300-\u036f]*$/u.test(letter) ? letter.charCodeAt(0) : 0;
}

/** Compare the numbers that cover `index`, the first place where the strings differ. */
function compareNumbers(a, b, index) {
  let start = index;
  while (isDigit(a[start - 1])) start--;
  if (!isDigit(a[start]) || !isDigit(b[start])) return 0;
  return Math.sign(Number.parseInt(a.slice(start), 10) - Number.parseInt(b.slice(start), 10));
}

/**
 * The first difference settles most comparisons, for a small part of the gas that building keys takes.
 * @returns {number} The order, or a falsy value when the keys must decide.
 */
function compareQuickly(a, b, numeric) {
  const length = Math.min(a.length, b.length);
  for (let index = 0; index < length; index++) {
    if (a[index] === b[index]) continue;
    if (numeric && (isDigit(a[index]) || isDigit(b[index]))) return compareNumbers(a, b, index);
    const left = quickRank(a.charCodeAt(index));
    const right = quickRank(b.charCodeAt(index));
    if (!left || !right) return 0;
    if (left !== right) return left < right ? -1 : 1;
  }
  return 0;
}

/** @type {(a: string, b: string, options?: import("./options.js").Options) => number} */
export function compare(a, b, options) {
  if (a === b) return 0;
  const quick = compareQuickly(a, b, options?.numeric);
  if (quick) return quick;
  const texts = [decompose(a, options?.numeric), decompose(b, options?.numeric)];
  for (const key of LEVELS[options?.sensitivity ?? "variant"]) {
    const [left, right] = texts.map(key);
    if (left !== right) return left < right ? -1 : 1;
  }
  return 0;
}

/**
 * @param {import("./options.js").Locales} locales
 * @param {import("./options.js").Options | undefined} options
 */
export function collationOptions(locales, options) {
  pickLocale(locales, [...ENGLISH, "de-DE", "fr-FR"]);
  return readOptions(options, OPTIONS);
}
