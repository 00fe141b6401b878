/** The structured clone algorithm, for the kinds of value that exist in the guest. */

const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

/**
 * @param {string} kind
 * @returns {never}
 */
function refuseClone(kind) {
  const error = new Error(`A ${kind} could not be cloned. Pass structuredClone only data.`);
  throw Object.defineProperty(error, "name", { value: "DataCloneError" });
}

/** An object of the same kind. Containers come back empty, so that a cycle can find them before they are filled. */
function shell(value, seen) {
  if (Array.isArray(value)) return new Array(value.length);
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  if (value instanceof Date) return new Date(value.getTime());
  if (value instanceof RegExp) return new RegExp(value.source, value.flags);
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (value instanceof Error) return new (ERRORS.find(({ name }) => name === value.name) ?? Error)(value.message);
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (ArrayBuffer.isView(value)) {
    return new globalThis[kind](clone(value.buffer, seen), value.byteOffset, value.length ?? value.byteLength);
  }
  if (["Number", "String", "Boolean", "BigInt"].includes(kind)) return Object(value.valueOf());
  return kind === "Object" ? {} : refuseClone(kind);
}

/**
 * @template T
 * @param {T} value
 * @param {Map<object, object>} seen The copy of each object met so far.
 * @returns {T}
 */
export function clone(value, seen) {
  if (typeof value === "function" || typeof value === "symbol") refuseClone(typeof value);
  if (typeof value !== "object" || value === null) return value;
  if (seen.has(value)) return seen.get(value);
  const copy = Object.getPrototypeOf(value) === Object.prototype ? {} : shell(value, seen);
  seen.set(value, copy);
  if (Array.isArray(copy) || Object.getPrototypeOf(copy) === Object.prototype) {
    for (const key of Object.keys(value)) {
      const item = clone(value[key], seen);
      // Assigning an inherited name would run the __proto__ setter, or fail on a frozen prototype.
      if (key in copy) {
        Object.defineProperty(copy, key, { value: item, writable: true, enumerable: true, configurable: true });
      } else copy[key] = item;
    }
  } else if (copy instanceof Map) {
    for (const [key, item] of value) copy.set(clone(key, seen), clone(item, seen));
  } else if (copy instanceof Set) {
    for (const item of value) copy.add(clone(item, seen));
  } else if (copy instanceof Error && Object.hasOwn(value, "cause")) {
    Object.defineProperty(copy, "cause", { value: clone(value.cause, seen), writable: true, configurable: true });
  }
  return copy;
}
