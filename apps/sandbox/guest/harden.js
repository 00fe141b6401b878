// Freezes every built-in, so that nothing one task does to them can reach another.

const { defineProperty, freeze, getOwnPropertyDescriptor, getPrototypeOf } = Object;

const STATEFUL_GLOBALS = ["eval", "WeakRef", "FinalizationRegistry", "SharedArrayBuffer", "Atomics"];
const ERRORS = [Error, TypeError, RangeError, SyntaxError, ReferenceError, EvalError, URIError, AggregateError];

/** Prototypes that syntax can reach but no global names. */
function unnamedPrototypes() {
  const samples = [
    [].values(),
    ""[Symbol.iterator](),
    new Map().entries(),
    new Set().values(),
    "".matchAll(/x/g),
    [].values().map(String),
    Iterator.from({ next() {} }),
    Iterator.concat?.(),
    Iterator.zip?.([]),
  ];
  return samples.filter(Boolean).map(getPrototypeOf);
}

/**
 * Assigning to `x.name` fails when a frozen prototype has a `name`. An accessor keeps such ordinary code working.
 * @returns the value, which the accessor now hides from the freeze
 */
function keepAssignable(prototype, key) {
  const { value, writable, enumerable } = getOwnPropertyDescriptor(prototype, key) ?? {};
  if (!writable) return undefined;
  defineProperty(prototype, key, {
    enumerable,
    get: () => value,
    set(replacement) {
      if (this === prototype) throw new TypeError(`The built-in ${String(key)} cannot be changed`);
      defineProperty(this, key, { value: replacement, writable: true, enumerable: true, configurable: true });
    },
  });
  return value;
}

function freezeAll(roots) {
  const seen = new Set();
  while (roots.length) {
    const object = roots.pop();
    if (Object(object) !== object || seen.has(object)) continue;
    seen.add(freeze(object));
    roots.push(getPrototypeOf(object));
    for (const key of Reflect.ownKeys(object)) {
      const { value, get, set } = getOwnPropertyDescriptor(object, key);
      roots.push(value, get, set);
    }
  }
}

/** @param {unknown[]} shared the kernel's own objects that a Bee is handed */
export function harden(shared) {
  delete Error.prepareStackTrace;
  delete Error.stackTraceLimit;
  for (const name of STATEFUL_GLOBALS) delete globalThis[name];

  const functions = [() => {}, async () => {}, function* () {}, async function* () {}].map(getPrototypeOf);
  for (const prototype of functions) {
    function refuse() {
      throw new TypeError("A Bee cannot compile code");
    }
    refuse.prototype = prototype;
    defineProperty(refuse, "name", { value: prototype.constructor.name });
    defineProperty(prototype, "constructor", { value: refuse });
  }
  globalThis.Function = functions[0].constructor;

  // Code that could read its own text could tell when it had been altered, and so fool the gate's mutants.
  functions[0].toString = () => "function () { [code] }";

  const assignable = [
    [Object.prototype, Reflect.ownKeys(Object.prototype)],
    ...ERRORS.map(({ prototype }) => [prototype, ["name", "message", "stack", "toString", "constructor"]]),
    ...[functions[0], Array.prototype, Date.prototype].map((prototype) => [prototype, ["toString", "toJSON"]]),
  ];
  const hidden = assignable.flatMap(([prototype, keys]) => keys.map((key) => keepAssignable(prototype, key)));
  freezeAll([globalThis, ...shared, ...functions, ...hidden, ...unnamedPrototypes()]);
}
