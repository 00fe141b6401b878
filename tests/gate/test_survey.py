"""What makes the survey cheap takes nothing from what it finds."""

import pytest

from apps.formats.honey import record
from apps.gate.bees.source import Source
from apps.gate.bees.subject import Case, Subject
from apps.gate.bees.survey import GENERATED_INPUTS, Survey, source_of
from apps.gate.stages import check_bee
from tests.gate.sums import library

SMALL = record(n={"type": "integer", "minimum": 0, "maximum": 1000})
ONE = [{"description": "one", "input": {"n": 1}, "output": {"total": 8}}]


def one_liner(total):
    result = f'{{ resultHoney: {{ type: "TotalHoney", payload: {{ total: {total} }} }} }}'
    return f"export default class {{ execute({{ payload }}) {{ return {result}; }} }}"


def library_of(total, schema=SMALL):
    app = library(tests=ONE, schema=schema)
    app.parts["bee"]["SumBee"] = one_liner(total)
    return app


def surveyed(total, schema=SMALL):
    subject = Subject(library_of(total, schema), "SumBee")
    return Survey(subject, source_of(subject), ONE)


def runs(calls):
    return sum(len(reply["results"]) for request, reply in calls if request["op"] in ("trials", "fits"))


def test_a_small_type_still_gives_every_input_and_its_edges():
    numbers = [each.case.payload["n"] for each in surveyed("payload.n + 7").trials]
    assert len(set(numbers)) == len(numbers) == GENERATED_INPUTS
    assert {0, 1, 6, 7, 8, 999, 1000} <= set(numbers) <= set(range(1001))


def test_a_tiny_type_is_tried_whole():
    schema = record(n={"type": "integer", "minimum": 0, "maximum": 30})
    assert sorted(each.case.payload["n"] for each in surveyed("payload.n + 7", schema).trials) == list(range(31))


@pytest.mark.parametrize(("total", "each"), [("payload.n + 7", 1), ("Number(payload.n) + 7", 2)])
def test_an_input_is_run_once_for_a_formula_and_otherwise_twice(calls, total, each):
    assert check_bee(library_of(total), "SumBee")[1].passed
    assert GENERATED_INPUTS * each <= runs(calls) < GENERATED_INPUTS * (each + 0.2)


@pytest.mark.parametrize(
    "total",
    ["f()", "new Error().stack", "(Math.n = 1)", "Math.n++", "delete Math.n", "a ? b : c", "a ?? b", "f`x`", "+ + )"],
)
def test_what_could_decide_keep_or_see_anything_is_no_formula(total):
    assert Source(one_liner("payload.n + `${payload.text.length}`")).is_formula
    assert not Source(one_liner(total)).is_formula


def test_a_formula_is_still_caught_on_the_one_input_that_breaks_it():
    (check,) = [each for each in check_bee(library_of("8 + 0 / (payload.n - 537)"), "SumBee") if not each.passed]
    assert (check.kind, '{"n": 537}' in check.message) == ("properties", True)


def test_a_formula_whose_tests_miss_a_mistake_is_still_sent_to_its_tester():
    (check,) = [each for each in check_bee(library_of("payload.n * 8"), "SumBee") if each.kind == "mutation"]
    assert check.passed
    (check,) = [each for each in check_bee(library_of("8 * payload.n ** 2"), "SumBee") if each.kind == "mutation"]
    assert (check.passed, len(check.facts["questions"])) == (False, 1)


def test_an_input_that_does_not_fit_or_cannot_be_checked_is_no_fault_of_the_bees():
    schema = record(text={"type": "string", "pattern": "^(a+)+$"})
    texts = ["a", "b", "a" * 60 + "b", "a" * 70_000, "aa"]
    trials = Subject(library_of("8", schema), "SumBee").screened([Case({"text": text}) for text in texts])
    assert [(each.case.payload["text"], each.outcome) for each in trials] == [
        (text, {"output": {"total": 8}}) for text in ("a", "aa")
    ]
