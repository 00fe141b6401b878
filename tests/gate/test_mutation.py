import pytest

from apps.formats.honey import record
from apps.gate.bees.mutants import mutants_of
from apps.gate.bees.source import Source
from apps.gate.stages import check_bee
from apps.sandbox.guest import Guest
from tests.gate.sums import SUM, case, check_of, checked, library
from tests.sandbox.guest import BEE, bee_source, bundle

DISCOUNT = """const total = numbers.reduce((a, b) => a + b, 0);
  if (total >= 100) return { total: total - 10 };
  return { total };"""
WEAK = [case([1], output={"total": 1})]
STRONG = [*WEAK, case([99], output={"total": 99}), case([60, 40], output={"total": 90})]


def mutants(text):
    source = Source(text, {"TotalHoney"})
    return {source.replaced(*mutant[:3]) for mutant in mutants_of(source, 100)[0]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x = a < b", {";", "x = a <= b", "x = a >= b"}),
        ("let x = a && !b", {"let x = a || !b", "let x = a", "let x = !b", "let x = a &&  b"}),
        ("if (a) throw b", {"if (true) throw b", "if (false) throw b", "if (a) ;"}),
        ("let x = [0]", {"let x = []", "let x = [1]", "let x = [(-1)]"}),
        ("let x = Math.abs(a)", {"let x = (a)"}),
        ("let x = a.trim()", {"let x = a", "let x = a.trimStart()", "let x = a.trimEnd()"}),
        (r"let x = /^\d+\+/g", {r"let x = /^\d+\+/", r"let x = /\d+\+/g", r"let x = /^\D+\+/g", r"let x = /^\d\+/g"}),
        ("let é = '🐝 a < b' // c + d", {'let é = "" // c + d'}),
        ("let x = { message: 'hi' }", {'let x = { message: "" }'}),
    ],
)  # fmt: skip
def test_mutants_come_from_the_syntax(text, expected):
    assert mutants(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "let x = { reportHoney: { payload: { summary: n > 1 ? `${n + 1} things` : 'one' } } }",
        "const reportHoney = { summary: 'Added ' + n }",
        "let x = { errorHoney: { payload: { code: 'full', message: 'Only ' + (most - 1) } } }",
        "let x = { type: 'TotalHoney' }",
    ],
)
def test_wording_is_not_mutated(text):
    assert mutants(text) == set()


def test_a_long_bee_is_sampled_from_end_to_end():
    source = Source("let x = " + " + ".join(["a"] * 5000))
    found, whole = mutants_of(source, 50)
    assert (len(found) in range(45, 51), whole) == (True, False)
    assert max(each.start for each in found) - min(each.start for each in found) > 0.9 * len(source.text)


@pytest.mark.parametrize(
    "body",
    [
        "let a = 1\n;[a] = [2]\nif (a) if (!a) a = 3; else a += 4\nreturn a",
        "outer: for (const a of [1, 2]) { for (;;) { continue outer } } return up(); function up() { return 1 }",
        "switch (payload) { case 1: case 2: return 'low'; default: try { null.a } catch { return 'caught' } }",
        "class A { a = payload ?? 1 } class B extends A { constructor() { super(); this.a ||= 2 } } return new B()",
        "const f = (a = payload ? 1 : 2) => a && `${a > 1 ? 'many' : 'one'}`; return [f(), f(0), await (0 || f(2))]",
    ],
)
def test_probes_change_nothing(body):
    source = Source(bee_source(body))
    plain, probed = (Guest(bundle(text)).call("bee", bee=BEE, payload=3) for text in (source.text, source.probed))
    assert probed["value"] == plain["value"]


def test_weak_tests_fail_with_inputs_that_would_mend_them_and_no_code():
    found = check_of("mutation", DISCOUNT, WEAK)
    assert not found.passed
    assert "Branches tested: 1 of 2." in found.message
    assert {"input": {"numbers": [100]}} in found.facts["questions"]
    assert [word for word in ("total", "reduce", "90") if word in found.message] == []
    answers = [(each["input"]["numbers"], sum(each["input"]["numbers"])) for each in found.facts["questions"]]
    added = [case(numbers, output={"total": total - 10 * (total >= 100)}) for numbers, total in answers]
    mended = check_of("mutation", DISCOUNT, WEAK + added)
    assert (mended.passed, mended.facts["noticed"]) == (True, mended.facts["mutants"])


def test_strong_tests_notice_every_mutant_and_take_every_branch():
    found = check_of("mutation", DISCOUNT, STRONG)
    assert found.facts["noticed"] == found.facts["mutants"] > 10
    assert (found.facts["taken"], found.facts["branches"], found.gaps) == (2, 2, [])


def test_a_few_survivors_pass_and_are_told_to_the_owner():
    found = check_of("mutation", DISCOUNT, [*WEAK, case([60, 40], output={"total": 90})])
    assert found.passed
    assert [gap.partition("), ")[2] for gap in found.gaps] == [
        "it gives total: 99. No test says whether that is right."
    ]


def test_a_property_notices_mutants_too():
    exact = "{ description: 'x', holds: (i, o) => { const t = i.numbers.reduce((a, b) => a + b, 0); "
    exact += "return o.output.total === (t < 100 ? t : t - 10); } }"
    found = check_of("mutation", DISCOUNT, WEAK, [exact])
    assert found.facts["noticed"] == found.facts["mutants"]


def test_a_relation_notices_mutants_too():
    body, tests = "return { total: numbers.reduce((a, b) => a + b, 0) };", [case([], output={"total": 0})]
    one_more = """{ description: 'x', vary: (i) => ({ numbers: [...i.numbers, 1] }),
                    relates: (a, b) => b.output.total === a.output.total + 1 }"""
    assert [check_of("mutation", body, tests, each).passed for each in ([], [one_more])] == [False, True]


def test_a_mutant_that_no_input_tells_apart_does_not_count():
    plain, padded = (check_of("mutation", body).facts for body in (SUM, "let unused = 1 + 2 * 3; unused++;" + SUM))
    assert (padded["mutants"], padded["noticed"]) == (plain["mutants"], plain["noticed"])
    assert padded["alike"] >= plain["alike"] + 9


def test_nobody_is_asked_what_chance_should_give():
    found = check_of(
        "mutation", "return { total: Math.floor(Math.random() * 1e6) + 1, note: 'n' };", [case([], like={"note": "n"})]
    )
    assert (found.passed, found.facts["questions"]) == (True, [])


def test_a_random_field_does_not_excuse_the_others():
    body = DISCOUNT.replace("total - 10 }", "total - 10, note }").replace("{ total }", "{ total, note }")
    found = check_of("mutation", "const note = String(Math.random());" + body, [case([1], like={"total": 1})])
    assert (found.passed, bool(found.facts["questions"])) == (False, True)


@pytest.mark.parametrize("start", ["#!/usr/bin/env node\n", f"let a = 0x{'f' * 300}\na ? a++ : a--\n"])
def test_a_bee_is_measured_however_its_file_begins(start):
    app = library()
    app.parts["bee"]["SumBee"] = start + app.parts["bee"]["SumBee"]
    found = check_bee(app, "SumBee")[2]
    assert found.facts["taken"] >= 2
    assert (found.passed, found.facts["noticed"]) == (True, found.facts["mutants"])


def test_a_mutant_that_never_ends_is_noticed_and_costs_little(calls):
    body = "let total = 0, at = 0; while (at < numbers.length) { total += numbers[at]; at++; } return { total };"
    found = check_of(
        "mutation",
        body,
        [case([1, 2], output={"total": 3})],
        schema=record(numbers={"type": "array", "items": {"enum": [1, 2]}}),
    )
    stopped = [
        request["items"][0] for request, reply in calls if any("stopped" in each for each in reply.get("results", []))
    ]
    assert found.facts["noticed"] == found.facts["mutants"]
    assert 0 < max(item["budget"] for item in stopped) < 1e6


def test_tests_are_not_measured_until_the_bee_passes_them():
    assert [check.kind for check in checked("return { total: 0 };")] == ["tests", "properties"]
