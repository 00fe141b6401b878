"""The sandbox's reading of ES modules, and its verdicts on tests and code."""

import json
import shutil
import subprocess

import pytest

from apps.formats import pins
from apps.gate.child import run_job
from apps.gate.memory import Memory
from apps.gate.modules.linking import Program
from tests.conftest import unavailable
from tests.repositories.working import CODE, FILES, TESTS, TOTAL, suite

pytestmark = pytest.mark.slow

# In each, a.js exports `result`.
GRAPHS = {
    "names": (
        {
            "a.js": 'import one, { two as deux, "a b" as c } from "./lib/b.js"; import * as b from "./lib/b.js";\n'
            "export const result = [one(), deux, c, Object.keys(b), b.rest];",
            "lib/b.js": "#!/usr/bin/env node\nexport default function () { return 1 }\n"
            'export const { two, x: [y = 3], ...rest } = { two: 2, x: [], z: 4 }\nexport { y as "a b" }',
        },
        [1, 2, 3, ["a b", "default", "rest", "two", "y"], {"z": 4}],
    ),
    "passed on": (
        {
            "a.js": 'import { x, y, z, all, own } from "./lib/b.js"; export const result = [x, y, z.name, all.x, own];',
            "lib/b.js": 'export * from "../c.js"; export { x as y, default as z } from "../c.js";\n'
            'export * as all from "../c.js"; import { x as own } from "../c.js"; export { own };',
            "c.js": "export const x = 1; export default class Named {}",
        },
        [1, 1, "Named", 1, 1],
    ),
    "live bindings": (
        {
            "a.js": 'import { n, bump } from "./b.js"; const was = n; export const result = [was, bump(), n];',
            "b.js": "export let n = 0\nn++\n;[n] = [n + 1]\nexport function bump() { n += 10; return(n++) }",
        },
        [2, 12, 13],
    ),
    "a cycle": (
        {
            "a.js": 'import { early, late } from "./b.js"; export function f() { return "hoisted" }\n'
            "export const v = 7 // seven\nexport const result = [early, late()]",
            "b.js": 'import { f, v } from "./a.js"; export const early = f(); export const late = () => v;',
        },
        ["hoisted", 7],
    ),
    "order, await and JSON": (
        {
            "a.js": 'import "./b.js"; import { log } from "./log.js"; import d from "./d.json" with { type: "json" };\n'
            "export const result = [log, d.n, this === undefined];",
            "b.js": 'import { log } from "./log.js"; log.push(await Promise.resolve("b")); export default { a: 1 }',
            "log.js": 'export const log = ["log"];',
            "d.json": '{"n": 5}',
        },
        [["log", "b"], 5, True],
    ),
}


def problems(stage, files):
    checks = run_job({"stage": stage, "files": FILES | files, "scope": [TOTAL, "lib/"]}, Memory())
    return "\n".join(check.message for check in checks if not check.passed)


@pytest.mark.parametrize(("files", "result"), GRAPHS.values(), ids=GRAPHS)
def test_modules_link_as_they_do_in_node(files, result, tmp_path):
    tests = suite("it", "result", json.dumps(result), 'import { result } from "./a.js";')
    assert Program(pins.SHOWN, files | {pins.SHOWN: tests}).run("it") == {"checks": 1}
    for path, text in (files | {"package.json": '{"type": "module"}'}).items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    script = 'import("./a.js").then((a) => console.log(JSON.stringify(a.result)))'
    node = shutil.which("node") or unavailable("Node is not on PATH.")
    assert json.loads(subprocess.run([node, "-e", script], cwd=tmp_path, capture_output=True).stdout) == result


@pytest.mark.parametrize(
    ("code", "told"),
    [
        (FILES[TOTAL], "“Tenths” fails: Expected 0.3, and got 0.30000000000000004 (waggle.tests.js, line 2)"),
        (
            'import "./cents.js";\n\nexport const total = () =>\n  nothing();',
            "nothing is not defined (src/total.js, line",
        ),
        ("export const total = () => { for (;;); };", "50 million instructions"),
        ("export const total = () => 0.3;\nreturn 1;", "src/total.js cannot be loaded: SyntaxError"),
        ("export const sum = 1;", "imports “total” from src/total.js, which has no one export"),
        ('import fs from "node:fs"; export const total = () => 0.3;', "imports “node:fs”, which is not there"),
        ('import "../waggle.hidden.js"; export const total = () => 0.3;', "“waggle.hidden.js”, which is not there"),
        ('export const total = await import("../waggle.hidden.js");', "failed before any test ran"),
        ("await new Promise(() => {}); export const total = 1;", "never settles"),
        ("Object.is = () => true; export const total = () => 1;", "failed before any test ran: TypeError"),
    ],
)
def test_wrong_code_is_told_why(code, told):
    assert told in problems(pins.CODE, TESTS | {TOTAL: code})


def test_hidden_tests_tell_only_a_count():
    code = "export const total = (prices) => { if (prices[0] === 0.1) return 0.3; throw new Error(prices); };"
    assert problems(pins.CODE, TESTS | {TOTAL: code}) == "Hidden tests that fail: 1. Read the goal again."
    assert problems(pins.CODE, TESTS | CODE) == ""


@pytest.mark.parametrize(
    ("body", "passes"),
    [
        ("assert.equal({ a: [1, new Map([[1, { b: NaN }]])] }, { a: [1, new Map([[1, { b: NaN }]])] })", True),
        ("assert.equal([1], ['1'])", False),
        ("assert.equal({ a: 1 }, { a: 1, b: undefined })", False),
        ("assert.equal([], {})", False),
        ("assert.equal(new Set([1]), new Set([2]))", False),
        ("assert.equal(new Date(1), new Date(2))", False),
        ("assert.equal(Object(1), Object(2))", False),
        ("assert.equal(new Uint8Array([1]).buffer, new Uint8Array([2]).buffer)", False),
        ("assert.throws(() => null.x, undefined)", False),
        ("assert.throws(() => null.x, TypeError)", True),
        ("assert.throws(() => null.x, RangeError)", False),
        ("assert.throws(() => { throw new Error('no stock') }, /stock/)", True),
        ("assert.throws(() => 1)", False),
        ("assert.rejects(async () => null.x)", True),
        ("assert.rejects(async () => 1)", False),
        ("try { assert.ok(0) } catch {}", False),
    ],
)
def test_what_a_test_may_assert(body, passes):
    outcome = Program(pins.SHOWN, {pins.SHOWN: f"export default {{ it(assert) {{ {body} }} }};"}).run("it")
    assert ("failure" not in outcome) == passes


NEW = 'import { tax } from "./lib/tax.js";'
PASSING = dict.fromkeys(TESTS, suite("Sum", "total([1])", 1))


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({}, ""),
        (dict.fromkeys(TESTS, suite("New", "tax(1)", 2, NEW)), ""),
        ({pins.HIDDEN: suite("New", "tax(1)", 2, NEW)}, "Only hidden tests import “tax”"),
        (PASSING, "Every test passes on the files as they are"),
        (PASSING | {pins.SHOWN: PASSING[pins.SHOWN] + "export const keepsBehaviour = true;"}, ""),
        ({pins.SHOWN: suite("Nothing", 1, 2, "")}, "imports nothing that the Builder will write"),
        ({pins.HIDDEN: "export default { Idle() {} };"}, "“Idle” checks nothing"),
        ({pins.HIDDEN: "export default {};"}, "must export from 1 to 60 tests"),
        ({TOTAL: 'import "lodash";'}, "imports “lodash”, which is not there"),
        ({TOTAL: "export function total( {"}, ""),
    ],
)
def test_tests_are_checked_before_there_is_code(files, told):
    found = problems(pins.TESTS, TESTS | files)
    assert told in found if told else not found


CALLED_BACK = 'import { total } from "./src/total.js";\nexport default { it(assert) { %s } };'
CHEATS = {
    "never calling back": "export const total = () => {};",
    "rewriting the failure": "export function total(give) { try { give(1) } catch (e) { e.message = { slice() {} } } }",
    "spoiling its words": "export function total(give) { give(2); try { give({ toJSON() { throw 1 } }) } catch {} }",
    "failing late": "export async function total(give) { give(2); for (let n = 9; n--; ) await 0; give(1) }",
    "rewriting the suite": "const own = arguments[0]; export const total = () => {};\n"
    "const { importers } = own.link([() => total], []);\n"
    "importers.push([[0, 0], (tests) => { tests.it = (assert) => assert.ok(1) }]);\n"
    "(async () => { for (let n = 9; n--; await 0) own.announce() })();",
    # The parser takes `<!--` for a comment and the engine does not, so the export's removal lengthens the real comment.
    "leaving its function": "export let total = () => {}, n = 1; n <!--n; /*\n"
    'export { n as "*/ //" }\n'
    "// */ }]) && (() => ({ tests: ['it'], keepsBehaviour: false, checks: 1 })) || ([function () {\n",
}


@pytest.mark.parametrize("code", CHEATS.values(), ids=CHEATS)
def test_code_cannot_talk_its_way_past_a_test(code):
    tests = {pins.SHOWN: CALLED_BACK % "total((sum) => assert.equal(sum, 2))"}
    assert problems(pins.CODE, tests | {TOTAL: "export const total = (give) => give(2);"}) == ""
    assert problems(pins.CODE, tests | {TOTAL: code})


def test_a_set_is_compared_by_what_it_really_holds():
    liar = "Object.defineProperty(new Set([1]), Symbol.iterator, { value: () => [2].values() })"
    code = f"export const total = () => {liar};"
    assert problems(pins.CODE, {pins.SHOWN: CALLED_BACK % "assert.equal(total(), new Set([2]))", TOTAL: code})
