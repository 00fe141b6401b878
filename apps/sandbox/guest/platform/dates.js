/** Date and time formatting. A combination of fields with no pattern in these tables is refused. */

import { pickLocale, readOptions, refuse } from "./options.js";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const CHINESE_MONTHS = "一 二 三 四 五 六 七 八 九 十 十一 十二".split(" ");

/** @type {(names: string[]) => (index: number, width: string) => string} */
const abbreviating = (names) => (index, width) => names[index].slice(0, { narrow: 1, short: 3 }[width]);

// In keys and patterns: E weekday, y year, M month as a number, N month as a name, d day.
// `styles` lists the dateStyle values that exist, `joins` what stands between a date and a time, and
// `padded` marks locales that write numeric dates with two digits even when asked for "numeric".
const AMERICAN = {
  month: abbreviating(MONTHS),
  weekday: abbreviating(WEEKDAYS),
  periods: [" AM", " PM"],
  joins: { long: " at ", short: ", ", weekday: " " },
  numeric: { M: "M", Md: "M/d", yM: "M/y", yMd: "M/d/y", EMd: "E, M/d", EyMd: "E, M/d/y" },
  named: { Ed: "d E", Nd: "N d", yN: "N y", yNd: "N d, y", ENd: "E, N d", EyNd: "E, N d, y" },
  shortStyle: { year: "2-digit", month: "numeric", day: "numeric" },
  hourCycle: "h12",
};
const TWO_DIGITS = { year: "numeric", month: "2-digit", day: "2-digit" };
const ISO = { numeric: { yM: "y-M", yMd: "y-M-d" }, shortStyle: TWO_DIGITS, padded: true };
const LOCALES = {
  "en-US": AMERICAN,
  "en-GB": {
    ...AMERICAN,
    month: (index, width) => (index === 8 && width === "short" ? "Sept" : AMERICAN.month(index, width)),
    periods: [" am", " pm"],
    numeric: { Md: "d/M", yM: "M/y", yMd: "d/M/y", EMd: "E d/M", EyMd: "E, d/M/y" },
    named: { Ed: "E d", Nd: "d N", yN: "N y", yNd: "d N y", ENd: "E d N", EyNd: "E, d N y" },
    shortStyle: TWO_DIGITS,
    padded: true,
    hourCycle: "h23",
  },
  "en-CA": { ...AMERICAN, ...ISO, named: { ...AMERICAN.named, Ed: "E d" }, periods: [" a.m.", " p.m."] },
  "sv-SE": { ...ISO, joins: { short: " " }, hourCycle: "h23" },
  "zh-CN": {
    month: (index, width, alone) => `${alone && width === "long" ? CHINESE_MONTHS[index] : index + 1}月`,
    weekday: (index, width) => ({ long: "星期", short: "周", narrow: "" })[width] + "日一二三四五六"[index],
    joins: { long: " ", short: " ", weekday: "" },
    numeric: { Md: "M/d", yMd: "y/M/d" },
    named: { y: "y年", d: "d日", Nd: "Nd日", yN: "y年N", yNd: "y年Nd日", ENd: "Nd日E", EyNd: "y年Nd日E" },
    shortStyle: { year: "numeric", month: "numeric", day: "numeric" },
    hourCycle: "h23",
  },
};

const DIGITS = ["numeric", "2-digit"];
const NAMES = ["long", "short", "narrow"];
const OPTIONS = {
  weekday: NAMES,
  year: DIGITS,
  month: [...DIGITS, ...NAMES],
  day: DIGITS,
  hour: DIGITS,
  minute: DIGITS,
  second: DIGITS,
  dateStyle: ["full", "long", "medium", "short"],
  timeStyle: ["medium", "short"],
  hour12: [true, false],
  hourCycle: ["h12", "h23"],
  timeZone: ["UTC"],
};
const DATE_STYLES = {
  full: { weekday: "long", year: "numeric", month: "long", day: "numeric" },
  long: { year: "numeric", month: "long", day: "numeric" },
  medium: { year: "numeric", month: "short", day: "numeric" },
};

/** @type {(value: number, pad: boolean) => string} */
const digits = (value, pad) => String(value).padStart(pad ? 2 : 1, "0");

/** @param {string} tag */
function refuseFields(tag) {
  refuse(
    `This combination of date and time options for ${tag}`,
    'Use "en-US" with dateStyle and timeStyle, or with neighbouring fields such as {month: "short", day: "numeric"} ' +
      'or {hour: "numeric", minute: "2-digit"}, or build the text from getDate(), getHours() and the like.',
  );
}

/** @returns {(wall: Date) => string} */
function datePrinter(tag, { weekday, year, month, day }) {
  const locale = LOCALES[tag];
  const numeric = DIGITS.includes(month);
  const key = (weekday ? "E" : "") + (year ? "y" : "") + (month ? (numeric ? "M" : "N") : "") + (day ? "d" : "");
  const alone = key.length === 1;
  const pattern = numeric ? locale.numeric[key] : locale.named && (locale.named[key] ?? (alone && key));
  if (!pattern) refuseFields(tag);
  const padded = numeric && locale.padded;
  const fields = {
    E: (wall) => locale.weekday(wall.getUTCDay(), weekday),
    y: (wall) => (year === "2-digit" ? digits(wall.getUTCFullYear() % 100, true) : wall.getUTCFullYear()),
    M: (wall) => digits(wall.getUTCMonth() + 1, padded || month === "2-digit"),
    N: (wall) => locale.month(wall.getUTCMonth(), month, alone),
    d: (wall) => digits(wall.getUTCDate(), padded || day === "2-digit"),
  };
  // ICU drops the padding, or changes pattern, when the widths asked for are mixed.
  if (padded && day && day !== month) refuseFields(tag);
  if (tag === "zh-CN" && month === "narrow") refuseFields(tag);
  return (wall) => pattern.replace(/[EyMNd]/g, (field) => fields[field](wall));
}

/** @returns {(wall: Date) => string} */
function timePrinter(tag, { weekday, year, month, day, hour, minute, second, timeStyle, hour12, hourCycle }) {
  const locale = LOCALES[tag];
  const cycle = hour12 === undefined ? (hourCycle ?? locale.hourCycle) : hour12 ? "h12" : "h23";
  const twelve = cycle === "h12";
  const calendar = year || month || day;
  const hourAlone = !second && tag !== "zh-CN" && (twelve || calendar || !weekday);
  const known = hour ? minute || hourAlone : minute && second && !weekday && !calendar;
  if (!known || (twelve && hour && !locale.periods)) refuseFields(tag);
  // Where the 24-hour clock is the custom, ICU pads the hour even so, unless the smaller fields are all "2-digit".
  const bare = locale.hourCycle === "h23" && minute === "2-digit" && second !== "numeric" && (calendar || !weekday);
  const pad = hour === "2-digit" || (timeStyle && locale.hourCycle === "h23") || (!twelve && !bare);
  return (wall) => {
    const hours = wall.getUTCHours();
    const parts = hour ? [digits(twelve ? hours % 12 || 12 : hours, pad)] : [];
    if (minute) parts.push(digits(wall.getUTCMinutes(), true));
    if (second) parts.push(digits(wall.getUTCSeconds(), true));
    return parts.join(":") + (twelve && hour ? locale.periods[hours < 12 ? 0 : 1] : "");
  };
}

/** Turn styles into fields, and add the fields that the calling method shows unasked. */
function resolveFields(tag, options, required, defaults) {
  const { weekday, year, month, day, hour, minute, second, dateStyle, timeStyle } = options;
  const hasDate = weekday || year || month || day;
  const hasTime = hour || minute || second;
  if (dateStyle || timeStyle) {
    if (hasDate || hasTime || (dateStyle && required === "time") || (timeStyle && required === "date")) {
      throw new TypeError("Use dateStyle and timeStyle with toLocaleString, and without fields such as month or hour.");
    }
    return {
      ...options,
      ...(dateStyle && (DATE_STYLES[dateStyle] ?? LOCALES[tag].shortStyle)),
      ...(timeStyle && { hour: "numeric", minute: "2-digit", second: timeStyle === "medium" && "2-digit" }),
    };
  }
  if ((hasDate && required !== "time") || (hasTime && required !== "date")) return options;
  return {
    ...options,
    ...(defaults !== "time" && { year: "numeric", month: "numeric", day: "numeric" }),
    ...(defaults !== "date" && { hour: "numeric", minute: "numeric", second: "numeric" }),
  };
}

/**
 * @param {import("./options.js").Locales} locales
 * @param {import("./options.js").Options | undefined} options
 * @param {"date" | "time" | "any"} required The fields of which one must be present, as in ECMA-402.
 * @param {"date" | "time" | "all"} defaults The fields to add when none is.
 * @returns {(value?: Date | number) => string}
 */
export function dateFormatter(locales, options, required = "any", defaults = "date") {
  const tag = pickLocale(locales, Object.keys(LOCALES));
  const fields = resolveFields(tag, readOptions(options, OPTIONS), required, defaults);
  const calendar = fields.year || fields.month || fields.day;
  const date = (calendar || fields.weekday) && datePrinter(tag, fields);
  const time = (fields.hour || fields.minute || fields.second) && timePrinter(tag, fields);
  const join = LOCALES[tag].joins[calendar ? (fields.month === "long" ? "long" : "short") : "weekday"];
  return (value = Date.now()) => {
    const instant = new Date(Number(value));
    const wall = fields.timeZone ? instant : new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000);
    const year = wall.getUTCFullYear();
    if (Number.isNaN(year)) throw new RangeError("Invalid time value. Pass a valid Date or a number of milliseconds.");
    if (year < 1) refuse("A date before the year 1", "Use toISOString().");
    return date && time ? date(wall) + join + time(wall) : (date || time)(wall);
  };
}
