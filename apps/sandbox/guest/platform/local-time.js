/**
 * Local time to instant, done as browsers do it. The engine looks the zone's offset up at the wrong moment, so for
 * some hours around a clock change it is an hour out: `new Date(2030, 9, 6)` in Sydney lands on the 5th.
 */

const EngineDate = Date;
const engineParse = Date.parse;
const DAY = 86_400_000;
const ISO_DATE = /^([+-]\d\d)?\d{4}(-\d\d){0,2}$/;
const ZONED = /\dZ|\b(Z|UTC?|GMT|[A-Z]{1,3}[SDE]T)\b|:\d\d(\.\d+)?\s*([AP]M\s*)?[+-]\d/i;
// The engine reads the impossible part of "2030-00-10" or "1/32/2030" as a year, and returns some other date.
const IMPOSSIBLE = /^\d{4}[-/](00?|\d\d?[-/]00?)(?!\d)|(^|[ /])(00?|3[2-9]|[4-9]\d)[ ,/].*\d{4}/;

/** @param {number} time */
const offsetAt = (time) => new EngineDate(time).getTimezoneOffset() * 60_000;

/**
 * A skipped or repeated time takes the offset from before the change.
 * @param {number} wall A local time, counted as if it were UTC.
 */
function toInstant(wall) {
  const before = offsetAt(wall - DAY);
  const after = offsetAt(wall + DAY);
  const changed = before !== after && offsetAt(wall + before) !== before && offsetAt(wall + after) === after;
  return wall + (changed ? after : before);
}

/** @param {unknown} value */
function parse(value) {
  // Outside strict ISO, as in "2030-01-07 09:00-05:00", the engine misreads a zone unless a space precedes it.
  const text = String(value).replace(/( \d\d?:[\d:.]+)(Z|[+-][\d:]+)$/, "$1 $2");
  if (IMPOSSIBLE.test(text)) return Number.NaN;
  const time = engineParse(text);
  if (offsetAt(time - DAY) === offsetAt(time + DAY) || ISO_DATE.test(text) || ZONED.test(text)) return time;
  return toInstant(engineParse(/\dT\d/.test(text) ? `${text}Z` : `${text} Z`)) || time;
}

/** A stand-in for `Date` that shares its prototype. It holds no state. */
export const LocalDate = new Proxy(EngineDate, {
  construct(target, values, newTarget) {
    if (values.length > 1) return Reflect.construct(target, [toInstant(EngineDate.UTC(...values))], newTarget);
    return Reflect.construct(target, typeof values[0] === "string" ? [parse(values[0])] : values, newTarget);
  },
});

export const dateStatics = { parse: (value) => parse(value) };

export const dateSetters = {};
for (const field of ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"]) {
  dateSetters[`set${field}`] = function (...values) {
    const wall = new EngineDate(this.getTime() - offsetAt(this.getTime()));
    return this.setTime(toInstant(wall[`setUTC${field}`](...values)));
  };
}
