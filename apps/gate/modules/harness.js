// Runs in the guest. linking.py puts this one function beside the modules, which can name nothing inside it.

/**
 * Evaluates the modules afresh. The first is the suite. An origin is a module's place and that of its variable.
 * @param {{needs: number[], imports: ?number[][], names: [string, number[]][]}[]} table
 * @param {AsyncGeneratorFunction[]} functions as parsing.py makes them
 * @param {?string} test
 * @returns with no test, `{tests, keepsBehaviour}`; with one, `{checks}`; or else `{failure, stack}`
 */
export default async function harness(table, functions, test) {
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
        link: (getters, setters) => Object.assign(module, { getters, setters }),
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
    if (one instanceof Date) return Object.is(one.getTime(), other.getTime());
    if (one instanceof RegExp || one instanceof Error) return String(one) === String(other);
    if (one instanceof Map || one instanceof Set) {
      const covers = (some, others) => [...some].every((each) => [...others].some((it) => isSame(each, it)));
      return one.size === other.size && covers(one, other) && covers(other, one);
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

  let checks = 0;
  // The code under test may catch what a check throws, so the first that fails is also kept here.
  let broken;
  const pending = [];

  function check(holds, why) {
    checks += 1;
    if (holds) return;
    broken ??= new Error(why());
    throw broken;
  }

  function checkThrown(thrown, expected) {
    check(thrown.length, () => "It should have thrown an error");
    const [error] = thrown;
    const fits = expected instanceof RegExp ? expected.test(String(error)) : !expected || error instanceof expected;
    check(fits, () => `Expected an error like ${expected.name ?? expected}, and got ${shown(error)}`);
  }

  const assert = Object.freeze({
    ok: (value) => check(value, () => `Expected a true value, and got ${shown(value)}`),
    equal: (got, wanted) => check(isSame(got, wanted), () => `Expected ${shown(wanted)}, and got ${shown(got)}`),
    throws(work, expected) {
      const thrown = [];
      try {
        work();
      } catch (error) {
        thrown.push(error);
      }
      checkThrown(thrown, expected);
    },
    rejects(work, expected) {
      const outcome = Promise.resolve().then(() => (typeof work === "function" ? work() : work));
      const checked = outcome.then(
        () => checkThrown([], expected),
        (error) => checkThrown([error], expected),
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
    if (broken) throw broken;
    return { checks };
  } catch (thrown) {
    const said = broken?.message ?? (thrown instanceof Error ? String(thrown) : `It threw ${shown(thrown)}`);
    return { failure: said.slice(0, 500), stack: String((broken ?? thrown)?.stack).slice(0, 2000) };
  }
}
