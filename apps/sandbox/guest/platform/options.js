/** Locale and option checking. Whatever is not reproduced exactly is refused, with advice for the Bee's author. */

/** @typedef {Record<string, any>} Options */
/** @typedef {string | string[] | undefined} Locales */

const ALIASES = { default: "en-US", en: "en-US", de: "de-DE", fr: "fr-FR", sv: "sv-SE", zh: "zh-CN" };
export const ENGLISH = ["en-US", "en-GB", "en-CA"];

/**
 * @param {string} what
 * @param {string} advice
 * @returns {never}
 */
export function refuse(what, advice) {
  throw new RangeError(`${what} is not supported in a Bee. ${advice}`);
}

/** @param {unknown[]} values */
const quote = (values) => values.map((value) => JSON.stringify(value)).join(", ");

/**
 * The default is en-US for every viewer, so that a Bee prints what its tests saw.
 * @param {Locales} locales
 * @param {string[]} supported
 */
export function pickLocale(locales, supported) {
  const asked = Array.isArray(locales) ? locales[0] : locales;
  if (asked === undefined) return "en-US";
  const tag = String(asked).toLowerCase();
  const found = supported.find((name) => name === ALIASES[tag] || name.toLowerCase() === tag);
  return found ?? refuse(`The locale ${quote([asked])}`, `Here, leave it undefined or use one of ${quote(supported)}.`);
}

/**
 * Copy the options that are set, refusing any name or value that `allowed` does not list.
 * @param {Options | undefined} options
 * @param {Record<string, unknown[]>} allowed
 * @returns {Options}
 */
export function readOptions(options, allowed) {
  const read = {};
  for (const name in options) {
    const value = options[name];
    if (value === undefined) continue;
    if (!Object.hasOwn(allowed, name)) refuse(`The option ${name}`, `Use only ${Object.keys(allowed).join(", ")}.`);
    if (!allowed[name].includes(value)) {
      refuse(`${name}: ${quote([value])}`, `Leave it out or use ${quote(allowed[name])}.`);
    }
    read[name] = value;
  }
  return read;
}
