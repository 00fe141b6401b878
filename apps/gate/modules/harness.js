// Runs in the guest, beside code that it must not trust. That code is handed no object of the harness's, and the
// verdict rests on nothing that it can throw, catch or change.

/**
 * Evaluates the modules afresh. The first is the suite. An origin is a module's place and that of its variable.
 * @param {AsyncGeneratorFunction[]} functions as parsing.py makes them
 * @param {{needs: number[], imports: ?number[][], names: [string, number[]][]}[]} table
 * @param {?string} test
 * @returns with no test, `{tests, keepsBehaviour}`; with one, `{checks}`; or else `{failure, stack}`
 */
export default async function harness(functions, table, test) {
  const modules = table.map((entry) => ({ ...entry, namespace: Object.create(null), importers: [] }));
  const read = ([place, variable]) => (variable < 0 ? modules[place].namespace : modules[place].getters[variable]());

  function announce(module) {
    for (const [origin, set] of module.importers) {
      try {
        set(read(origin));
      } catch {
        // Its declaration has yet to run.
      }
    }
  }

  function link() {
    for (const [place, module] of modules.entries()) {
      const start = functions[place];
      module.body = start({
        link(getters, setters) {
          Object.assign(module, { getters, setters });
        },
        announce(value) {
          announce(module);
          return value;
        },
      });
      module.body.next();
    }
    for (const { imports, setters, names, namespace } of modules) {
      for (const [at, origin] of imports.entries()) modules[origin?.[0]]?.importers.push([origin, setters[at]]);
      for (const [name, origin] of names) {
        Object.defineProperty(namespace, name, { enumerable: true, get: () => read(origin) });
      }
      Object.freeze(namespace);
    }
    modules.forEach(announce);
  }

  async function evaluate(module) {
    if (module.hasBegun) return;
    module.hasBegun = true;
    for (const place of module.needs) await evaluate(modules[place]);
    await module.body.next();
    announce(module);
  }

  function isSame(one, other) {
    if (Object.is(one, other)) return true;
    if (!one || !other || typeof one !== "object" || typeof other !== "object") return false;
    if (Object.getPrototypeOf(one) !== Object.getPrototypeOf(other)) return false;
    if (one instanceof RegExp || one instanceof Error) return String(one) === String(other);
    // A value's own methods could give one answer after another, so the built-in ones are used.
    const isA = (kind) => one instanceof kind;
    const [boxed, collection] = [[Date, Number, String, Boolean, BigInt].find(isA), [Map, Set].find(isA)];
    if (boxed) return Object.is(boxed.prototype.valueOf.call(one), boxed.prototype.valueOf.call(other));
    if (isA(ArrayBuffer)) return isSame(new Uint8Array(one), new Uint8Array(other));
    if (collection) {
      const [ours, theirs] = [one, other].map((each) => [...collection.prototype.entries.call(each)]);
      const covers = (some, others) => some.every((each) => others.some((it) => isSame(each, it)));
      return ours.length === theirs.length && covers(ours, theirs) && covers(theirs, ours);
    }
    const keys = Object.keys(one);
    if (keys.length !== Object.keys(other).length || (Array.isArray(one) && one.length !== other.length)) return false;
    return keys.every((key) => Object.hasOwn(other, key) && isSame(one[key], other[key]));
  }

  function shown(value) {
    const plain = (_key, each) => {
      if (each instanceof Map || each instanceof Set) return [...each];
      return typeof each === "bigint" || each instanceof Error ? String(each) : each;
    };
    if (Object.is(value, -0)) return "-0";
    return (typeof value === "number" ? String(value) : String(JSON.stringify(value, plain))).slice(0, 200);
  }

  // The code under test may catch what a check throws, so one counts as failed from its start until it has held.
  let checks = 0;
  let held = 0;
  let broken;
  const pending = [];

  function failureFor(thrown) {
    const said = thrown instanceof Error ? String(thrown) : `It threw ${shown(thrown)}`;
    return { failure: said.slice(0, 500), stack: String(thrown?.stack).slice(0, 2000) };
  }

  /** @param {() => string | false} fault */
  function check(fault) {
    checks += 1;
    const why = fault();
    if (why) {
      const error = new Error(why);
      broken ??= { ...failureFor(error), failure: why };
      throw error;
    }
    held += 1;
  }

  function thrownFault(thrown, given) {
    if (!thrown.length) return "It should have thrown an error";
    const [[error], [expected]] = [thrown, given];
    const fits = expected instanceof RegExp ? expected.test(String(error)) : expected && error instanceof expected;
    if (fits || !given.length) return false;
    return `Expected an error like ${expected?.name ?? expected}, and got ${shown(error)}`.slice(0, 500);
  }

  const assert = Object.freeze({
    ok: (value) => check(() => !value && `Expected a true value, and got ${shown(value)}`),
    equal: (got, wanted) => check(() => !isSame(got, wanted) && `Expected ${shown(wanted)}, and got ${shown(got)}`),
    throws(work, ...expected) {
      const thrown = [];
      try {
        work();
      } catch (error) {
        thrown.push(error);
      }
      check(() => thrownFault(thrown, expected));
    },
    rejects(work, ...expected) {
      const outcome = Promise.resolve().then(() => (typeof work === "function" ? work() : work));
      const checked = outcome.then(
        () => check(() => thrownFault([], expected)),
        (error) => check(() => thrownFault([error], expected)),
      );
      pending.push(checked);
      return checked;
    },
  });

  try {
    link();
    await evaluate(modules[0]);
    const { default: tests, keepsBehaviour } = modules[0].namespace;
    if (test === null) {
      const names = Object.keys(tests ?? {}).filter((name) => typeof tests[name] === "function");
      return { tests: names, keepsBehaviour: keepsBehaviour === true };
    }
    await tests[test](assert);
    await Promise.all(pending);
    // It is read once every promise has run, so a check that the test did not wait for still counts.
    return {
      toJSON: () => broken ?? (held < checks ? { failure: "A check could not finish", stack: "" } : { checks }),
    };
  } catch (thrown) {
    return broken ?? failureFor(thrown);
  }
}
