import re

import pytest

from apps.formats.templates import parse
from apps.sandbox.guest import Guest
from tests.sandbox.guest import BEE, bee_source, bundle, evaluate, run
from tests.sandbox.relay import bee_step, results

CLASS = "class TestBee { execute() { return { resultHoney: { type: 'AnyHoney', payload: helper() } }; } }"


def in_one_heap(*bodies, **request):
    modules = {f"Step{n}Bee": bee_source(body) for n, body in enumerate(bodies)}
    return results([bee_step(name) for name in modules], modules, **request)


def test_everything_that_two_bees_can_both_reach_is_frozen():
    reply = run("""
      const thrown = (work) => { try { work(); } catch (error) { return error; } };
      const samples = [
        async () => {}, (function* () {})(), (async function* () {})(), [].values(), [].values().drop(1),
        ""[Symbol.iterator](), new Map().keys(), new Set().keys(), "".matchAll(/x/g), Iterator.from({ next() {} }),
        Iterator.concat?.(), Iterator.zip?.([]), Iterator.zipKeyed?.({}), new Intl.Collator(), new Date(),
        thrown(() => structuredClone(Symbol())), thrown(() => (1).toLocaleString("xx")),
      ];
      const todo = samples.filter(Boolean).map((sample, n) => [Object.getPrototypeOf(sample), `sample ${n}`]);
      todo.splice(1, 2, ...[1, 2].map((n) => [Object.getPrototypeOf(todo[n][0]), todo[n][1]]));
      todo.push([globalThis, "globalThis"]);
      const seen = new Set(), open = [];
      for (const [object, path] of todo) {
        if (Object(object) !== object || seen.has(object)) continue;
        seen.add(object);
        if (!Object.isFrozen(object)) open.push(path);
        todo.push([Object.getPrototypeOf(object), `${path}.prototype`]);
        for (const key of Reflect.ownKeys(object)) {
          const { value, get, set } = Object.getOwnPropertyDescriptor(object, key);
          let held = value;
          try { held = object[key]; } catch {}
          todo.push(...[held, get, set].map((each) => [each, `${path}.${String(key)}`]));
        }
      }
      return { seen: seen.size, open };""")
    assert reply["value"]["open"] == []
    assert reply["value"]["seen"] > 500


@pytest.mark.parametrize(
    "target",
    [
        "globalThis.kept",
        "Object.prototype.kept",
        "Object.prototype.toString",
        "Object.prototype.toString.kept",
        "Array.prototype.map",
        "Error.prototype.name",
        "Error.prototype.stack",
        "Error.prepareStackTrace",
        "Error.stackTraceLimit",
        "Iterator.prototype.constructor",
        "Iterator.prototype[Symbol.toStringTag]",
        "Math.random",
        "JSON.stringify",
    ],
)
def test_a_change_to_a_built_in_does_not_reach_the_next_bee(target):
    assert in_one_heap(f"{target} = 7; return 'changed';", f"return {target} === 7;") == [None, False]


def test_module_state_is_fresh_for_each_task():
    source = (
        f"let count = 0; const helper = () => [++count, (TestBee.n = (TestBee.n ?? 0) + 1)]; export default {CLASS}"
    )
    assert results([bee_step("TestBee")] * 3, {"TestBee": source}) == [[1, 1]] * 3


def test_a_bee_gets_a_copy_of_its_input():
    modules = {"FirstBee": bee_source("return [[1]];"), "SecondBee": bee_source("payload[0].push(2); return payload;")}
    steps = [bee_step("FirstBee"), bee_step("SecondBee") | {"with": parse("${steps.0}")}]
    assert results(steps, modules) == [[[1]], [[1, 2]]]


def test_a_result_is_read_once_and_then_copied():
    assert (
        in_one_heap("let reads = 0; return { get reads() { return ++reads; } };", "return payload;")
        == [{"reads": 1}] * 2
    )


@pytest.mark.parametrize(
    "first",
    [
        "(async () => { for (let n = 0; n < 50; n++) await Math.random(); })();",
        "Promise.resolve().then(Math.random); throw 1;",
        "return { toJSON() { queueMicrotask(Math.random); return 1; } };",
        "Promise.reject(new Error()); queueMicrotask(() => { throw 1; }); queueMicrotask(Math.random);",
    ],
)
def test_leftover_promises_do_not_run_in_the_next_task(first):
    second = "await null; await null; return Math.random();"
    assert in_one_heap(first, second)[1] == in_one_heap("", second)[1] > 0


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("eval('1')", "eval is not defined"),
        ("Function('return 1')", "cannot compile"),
        ("(() => {}).constructor('return 1')", "cannot compile"),
        ("(async () => {}).constructor('return 1')", "cannot compile"),
        ("(function* () {}).constructor('return 1')", "cannot compile"),
        ("(async function* () {}).constructor('return 1')", "cannot compile"),
        ("await import('guest/native.js')", "module 'guest/native.js'"),
        ("await import('TestBee')", "module 'TestBee'"),
        ("native", "native is not defined"),
        ("WeakRef", "WeakRef is not defined"),
    ],
)
def test_a_bee_reaches_no_other_code(code, cause):
    assert cause in run(f"{code};")["error"]["detail"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [("import { ask } from 'guest/native.js';", "module 'guest/native.js'"), ("\n}); (() => {", "(line 2)")],
)
def test_a_module_that_cannot_load_is_named_and_the_others_work(source, cause):
    guest = Guest(bundle(bee_source("return 1;")) | {"modules": {"BadBee": source, "TestBee": bee_source("return 1;")}})
    assert list(guest.faults) == ["BadBee"]
    assert cause in guest.faults["BadBee"]
    assert guest.call("bee", bee=BEE, payload=0)["value"] == 1


@pytest.mark.parametrize(
    "thrown",
    [
        "undefined",
        "1n",
        "Symbol()",
        "{ get errorHoney() { throw this; } }",
        "{ errorHoney: { payload: { code: 1, message: {} } } }",
        "{ code: 'limit', message: 'forged' }",
        "{ toJSON() { throw this; } }",
        "Object.defineProperty(new Error(), 'message', { get() { throw this; } })",
        "Object.assign(new Error(), { name: Symbol(), stack: Object.create(null) })",
        "new Proxy({}, { getPrototypeOf() { throw 1; }, get() { throw 2; } })",
        "new Error('\\ud800\\0'.repeat(1e4))",
    ],
)
def test_whatever_a_bee_throws_is_a_crash_in_plain_words(thrown):
    error = run(f"throw {thrown};")["error"]
    assert error["code"] == "crashed"
    assert re.fullmatch(r"[^\0\ud800-\udfff]{1,320}", error["detail"])


def test_a_refusal_is_cut_to_length_between_characters():
    error = run("throw { errorHoney: { payload: { code: 'no', message: `a${'🐝'.repeat(900)}` } } };")["error"]
    assert error == {"code": "no", "message": "a" + "🐝" * 499 + "\ufffd"}


@pytest.mark.parametrize("name", ["TestBee", "Adder"])
def test_a_crash_names_its_line(name):
    guest = Guest(bundle("") | {"modules": {name: bee_source("\n\n[1].map(() => payload.a.b);")}})
    assert guest.call("bee", bee=BEE | {"name": name}, payload={})["error"]["detail"].endswith("(line 5)")


@pytest.mark.parametrize(
    "body",
    [
        "class Late extends Error { constructor() { super(); this.name = 'ok'; } } return new Late().name;",
        "const error = new TypeError(); error.message = 'ok'; error.stack = ''; return error.message;",
        "const counts = {}; counts['constructor'] = 'ok'; counts.valueOf = 1; return counts.constructor;",
        "function Old() {} Old.prototype.toString = () => 'ok'; return `${new Old()}`;",
        "function E() {} E.prototype = Object.create(Error.prototype); E.prototype.constructor = E; return 'ok';",
        "return Object.assign({}, { hasOwnProperty: 'ok' }).hasOwnProperty;",
        "const list = []; list.toJSON = () => 'ok'; return list;",
        "const keys = []; for (const key in [{}, new Error()][0]) keys.push(key); return keys.length ? keys : 'ok';",
        "return (() => {}) instanceof Function && [].constructor === Array && ({}).constructor === Object && 'ok';",
        "return (async () => {}).constructor.name === 'AsyncFunction' && Function.name === 'Function' && 'ok';",
    ],
)
def test_ordinary_idioms_work_on_frozen_built_ins(body):
    assert run(body).get("value") == "ok"


@pytest.mark.parametrize(
    "source",
    [
        f"export default {CLASS} function helper() {{ return 1; }}",
        f"const helper = () => 1; {CLASS}\nexport default TestBee; // the end",
        f"export const helper = () => 1; {CLASS} export {{ TestBee as default }};",
        f"#!/usr/bin/env node\nconst helper = await (() => 1); export default {CLASS.replace('TestBee', '')}",
    ],
)
def test_any_way_of_exporting_the_class_works(source):
    assert Guest(bundle(source)).call("bee", bee=BEE, payload=0)["value"] == 1


def test_time_comes_from_the_request_and_stands_still():
    body = "const start = Date.now(); for (let n = 0; n < 1e4; n++); return [start, +new Date(), performance.now()];"
    assert run(body, now=1_894_003_200_123)["value"] == [1_894_003_200_123] * 3


def test_a_time_outside_the_clocks_range_stops_at_its_end():
    assert [run("return new Date().getFullYear();", now=now)["value"] for now in (-1, 10**15)] == [1970, 2262]


def test_random_numbers_replay_and_differ_by_seed_time_and_task():
    def draws(**request):
        return in_one_heap(*["return [Math.random(), Math.random()];"] * 2, **request)

    assert draws(seed=1, now=5) == draws(seed=1, now=5)
    runs = [draws(seed=1, now=5), draws(seed=2, now=5), draws(seed=1, now=6)]
    assert len({number for tasks in runs for pair in tasks for number in pair}) == 12


def test_random_numbers_are_spread_evenly():
    counts = run("const n = Array(10).fill(0); for (let i = 0; i < 1e4; i++) n[(Math.random() * 10) | 0]++; return n;")
    assert [900 < count < 1100 for count in counts["value"]] == [True] * 10


def test_a_frozen_built_in_fails_loudly():
    assert "TypeError" in run("Array.prototype.last = () => 1;")["error"]["detail"]
    assert evaluate("typeof [].last") == "undefined"
