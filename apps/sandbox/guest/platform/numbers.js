/** Number formatting. Like ICU, it rounds the shortest decimal form half away from zero: 1.005 gives 1.01. */

import { pickLocale, readOptions, refuse } from "./options.js";

const SPACE = "\u00a0";
// biome-ignore format: a table
const SYMBOLS = {
  USD: "$", EUR: "€", GBP: "£", JPY: "¥", CNY: "CN¥", INR: "₹", CAD: "CA$", AUD: "A$",
  CHF: "CHF", KRW: "₩", BRL: "R$", MXN: "MX$", NZD: "NZ$", HKD: "HK$", SGD: "SGD", SEK: "SEK",
};
const WHOLE_CURRENCIES = ["JPY", "KRW"];
const ABROAD = { USD: "US$", JPY: "JP¥" };
const POINT = { group: ",", point: "." };
// `unitAfter` locales put a space and then the currency or percent sign after the number.
const LOCALES = {
  "en-US": { ...POINT, symbols: {}, compact: ["", "K", "M", "B", "T"] },
  "en-GB": { ...POINT, symbols: ABROAD, compact: ["", "k", "m", "bn", "tn"] },
  "en-CA": { ...POINT, symbols: { ...ABROAD, CAD: "$" }, compact: ["", "K", "M", "B", "T"] },
  "zh-CN": { ...POINT, symbols: { ...ABROAD, CNY: "¥", AUD: "AU$" } },
  "de-DE": { group: ".", point: ",", unitAfter: true, symbols: { AUD: "AU$" } },
  "fr-FR": {
    group: "\u202f",
    point: ",",
    unitAfter: true,
    // biome-ignore format: a table
    symbols: {
      USD: "$US", GBP: "£GB", JPY: "JPY", CNY: "CNY", CAD: "$CA", AUD: "$AU", MXN: "$MX", NZD: "$NZ", HKD: "HKD", SGD: "$SG",
    },
  },
};

const COUNTS = Array.from({ length: 22 }, (_, count) => count);
const OPTIONS = {
  style: ["decimal", "percent", "currency"],
  currency: Object.keys(SYMBOLS),
  currencyDisplay: ["symbol", "code"],
  minimumIntegerDigits: COUNTS.slice(1),
  minimumFractionDigits: COUNTS,
  maximumFractionDigits: COUNTS,
  minimumSignificantDigits: COUNTS.slice(1),
  maximumSignificantDigits: COUNTS.slice(1),
  useGrouping: [true, false],
  signDisplay: ["auto", "always", "exceptZero", "negative", "never"],
  notation: ["standard", "compact"],
  compactDisplay: ["short"],
};

/** @typedef {{digits: string, point: number}} Decimal 0.digits times 10 to the `point`; zero has no digits. */

/** @type {(text: string, shift: number) => Decimal} */
function toDecimal(text, shift) {
  const [, whole, fraction = "", exponent = 0] = /(\d+)(?:\.(\d+))?(?:e(.+))?/.exec(text);
  const digits = (whole + fraction).replace(/^0+/, "");
  return { digits, point: digits ? digits.length - fraction.length + Number(exponent) + shift : 1 };
}

/** @type {(decimal: Decimal, keep: number) => Decimal} */
function round({ digits, point }, keep) {
  if (keep >= digits.length) return { digits, point };
  const kept = digits.slice(0, Math.max(keep, 0));
  if (keep < 0 || digits[keep] < "5") return { digits: kept, point: kept ? point : 1 };
  const raised = String(BigInt(kept) + 1n);
  return { digits: raised, point: point + raised.length - kept.length };
}

/** @returns {{keep: (point: number) => number, places: (point: number) => number}} Most digits, fewest decimals. */
function precision(options) {
  const { minimumFractionDigits: least, maximumFractionDigits: most, style, currency, notation } = options;
  const { minimumSignificantDigits: leastSignificant, maximumSignificantDigits: mostSignificant } = options;
  if (least > most || leastSignificant > mostSignificant) {
    throw new RangeError("A minimum number of digits is above its maximum. Lower the minimum.");
  }
  if (leastSignificant || mostSignificant) {
    return { keep: () => mostSignificant ?? 21, places: (point) => (leastSignificant ?? 1) - point };
  }
  const compact = notation === "compact";
  if (compact && (least ?? most) === undefined) return { keep: (point) => Math.max(point, 2), places: () => 0 };
  const cents = WHOLE_CURRENCIES.includes(currency) ? 0 : 2;
  const usual = style === "currency" && !compact ? [cents, cents] : [0, style === "percent" ? 0 : 3];
  const fewest = least ?? Math.min(usual[0], most ?? usual[0]);
  return { keep: (point) => point + (most ?? Math.max(usual[1], fewest)), places: () => fewest };
}

/** @type {(display: string, negative: boolean, zero: boolean) => string} */
function sign(display, negative, zero) {
  if (display === "never" || (zero && (display === "exceptZero" || display === "negative"))) return "";
  return negative ? "-" : display === "always" || display === "exceptZero" ? "+" : "";
}

/** @returns {(text: string) => string} */
function unitPrinter(locale, { style, currency, currencyDisplay }) {
  if (style === "percent") return (text) => `${text}${locale.unitAfter ? SPACE : ""}%`;
  if (style !== "currency") return (text) => text;
  if (!currency) throw new TypeError('style: "currency" needs a currency, such as currency: "USD".');
  const symbol = currencyDisplay === "code" ? currency : (locale.symbols[currency] ?? SYMBOLS[currency]);
  if (locale.unitAfter) return (text) => text + SPACE + symbol;
  return (text) => symbol + (symbol === currency && /^\d/.test(text) ? SPACE : "") + text;
}

/**
 * @param {import("./options.js").Locales} [locales]
 * @param {import("./options.js").Options} [asked]
 * @returns {(value: number | bigint | string) => string}
 */
export function numberFormatter(locales, asked) {
  const tag = pickLocale(locales, Object.keys(LOCALES));
  const locale = LOCALES[tag];
  const options = readOptions(asked, OPTIONS);
  const compact = options.notation === "compact";
  if (compact && (!locale.compact || options.style === "percent")) {
    refuse(`Compact notation for this style in ${tag}`, 'Use "en-US" with the decimal or currency style.');
  }
  const { keep, places } = precision(options);
  const withUnit = unitPrinter(locale, options);
  const groupFrom = options.useGrouping === false ? Infinity : compact && !options.useGrouping ? 5 : 4;

  /** @param {Decimal} exact */
  function print(exact) {
    let thousands = compact ? Math.min(Math.max(Math.floor((exact.point - 1) / 3), 0), 4) : 0;
    let { digits, point } = round({ ...exact, point: exact.point - 3 * thousands }, keep(exact.point - 3 * thousands));
    // Rounding can carry into the next unit: 999,999 is 1M.
    if (compact && point > 3 && thousands < 4) [point, thousands] = [point - 3, thousands + 1];
    const integer = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "";
    const whole = integer.padStart(options.minimumIntegerDigits ?? 1, "0");
    const decimals = point > 0 ? digits.slice(point) : "0".repeat(-point) + digits;
    const fraction = decimals.replace(/0+$/, "").padEnd(places(point), "0");
    const grouped = whole.length < groupFrom ? whole : whole.replace(/\B(?=(\d{3})+$)/g, locale.group);
    return [grouped + (fraction && locale.point + fraction) + (compact ? locale.compact[thousands] : ""), !digits];
  }

  return (value) => {
    // Decimal strings and BigInts keep digits that a double would lose.
    const exact = typeof value === "bigint" || (typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value));
    const number = Number(value);
    const [text, zero] =
      exact || Number.isFinite(number)
        ? print(toDecimal(String(exact ? value : number), options.style === "percent" ? 2 : 0))
        : [Number.isNaN(number) ? "NaN" : "∞", Number.isNaN(number)];
    return sign(options.signDisplay, number < 0 || Object.is(number, -0), zero) + withUnit(text);
  };
}
