/**
 * The browser built-ins that the engine lacks or gets wrong. Each prints what Chromium prints, or throws.
 *
 * Bees share these functions, so no module here keeps state between calls, and everything a Bee can reach is an
 * ordinary property under `globalThis`, where the freeze finds it.
 */

import { clone } from "./clone.js";
import { collationOptions, compare } from "./collation.js";
import { dateFormatter } from "./dates.js";
import { dateSetters, dateStatics, LocalDate } from "./local-time.js";
import { numberFormatter } from "./numbers.js";
import { ENGLISH, pickLocale, refuse } from "./options.js";
import { listFormatter, pluralSelector, relativeTimeFormatter } from "./phrases.js";

const CONSOLE_METHODS = `assert clear count countReset debug dir dirxml error group groupCollapsed groupEnd info log
  table time timeEnd timeLog timeStamp trace warn`.split(/\s+/);
const PLAIN_CASING = [...ENGLISH, "de-DE", "fr-FR", "sv-SE", "zh-CN"];

/** Add properties that, like the engine's own, do not show up in `for...in`. */
function define(target, properties) {
  for (const [name, value] of Object.entries(properties)) {
    Object.defineProperty(target, name, { value, writable: true, enumerable: false, configurable: true });
  }
  return target;
}

/**
 * An Intl constructor, callable with or without `new`. Its one method is a closure, which keeps the instance's state
 * private and lets it be passed on unbound, as in `names.sort(collator.compare)`.
 * @param {string} method
 * @param {(locales: any, options: any) => Function} build
 */
function service(method, build) {
  function Service(locales, options) {
    return define(Object.create((new.target ?? Service).prototype), { [method]: build(locales, options) });
  }
  for (const name of ["formatToParts", "formatRange", "resolvedOptions"]) {
    define(Service.prototype, { [name]: () => refuse(`${name}()`, `Use ${method}().`) });
  }
  return Service;
}

function collator(locales, asked) {
  const options = collationOptions(locales, asked);
  return (a, b) => compare(String(a), String(b), options);
}

function dateMethod(required, defaults) {
  return function (locales, options) {
    return Number.isNaN(this.getTime()) ? "Invalid Date" : dateFormatter(locales, options, required, defaults)(this);
  };
}

const numberMethods = {
  toLocaleString(locales, options) {
    return numberFormatter(locales, options)(this.valueOf());
  },
};

const listMethods = {
  toLocaleString(locales, options) {
    return Array.from(this, (item) => item?.toLocaleString(locales, options) ?? "").join(",");
  },
};

const stringMethods = {
  localeCompare(other, locales, options) {
    const plain = locales === undefined && options === undefined;
    return compare(String(this), String(other), plain ? undefined : collationOptions(locales, options));
  },
  toLocaleLowerCase(locales) {
    pickLocale(locales, PLAIN_CASING);
    return this.toLowerCase();
  },
  toLocaleUpperCase(locales) {
    pickLocale(locales, PLAIN_CASING);
    return this.toUpperCase();
  },
};

/** Drawn from `Math.random`, which the Hive seeds: repeatable, and so not a secret. */
const randomUUID = () =>
  "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (slot) =>
    Math.floor(slot === "x" ? Math.random() * 16 : 8 + Math.random() * 4).toString(16),
  );

/** Call once, before the built-ins are frozen. */
export function installPlatform() {
  define(Date, dateStatics);
  define(Date.prototype, {
    ...dateSetters,
    constructor: LocalDate,
    toLocaleString: dateMethod("any", "all"),
    toLocaleDateString: dateMethod("date", "date"),
    toLocaleTimeString: dateMethod("time", "time"),
  });
  define(Number.prototype, numberMethods);
  define(BigInt.prototype, numberMethods);
  define(Array.prototype, listMethods);
  define(Object.getPrototypeOf(Uint8Array.prototype), listMethods);
  define(String.prototype, stringMethods);
  define(globalThis, {
    Date: LocalDate,
    Intl: {
      Collator: service("compare", collator),
      DateTimeFormat: service("format", dateFormatter),
      ListFormat: service("format", listFormatter),
      NumberFormat: service("format", numberFormatter),
      PluralRules: service("select", pluralSelector),
      RelativeTimeFormat: service("format", relativeTimeFormatter),
    },
    console: Object.fromEntries(CONSOLE_METHODS.map((name) => [name, () => {}])),
    crypto: { randomUUID },
    structuredClone: (value) => clone(value, new Map()),
  });
}
