"""What a job holds, and what it never does."""

import json
from itertools import combinations

import pytest

from apps.formats.honey import STRING, record
from apps.gate.jobs import material_of, run_job, write_job
from apps.review.suites import hidden_tests
from tests.gate.jobs.bees import RIGHT, RULES, material
from tests.gate.sums import SUM, TESTS, case, library

ANYTHING = "return { total: 0 };"


def inputs_of(job):
    return {json.dumps(each["input"]) for each in job["cases"]}


def test_a_seed_gives_one_job_even_after_its_material_has_been_stored():
    stored = json.loads(json.dumps(RIGHT["with rules"], sort_keys=True))
    assert json.dumps(write_job(stored, "a")) == json.dumps(write_job(RIGHT["with rules"], "a"))


@pytest.mark.parametrize(
    "given",
    [RIGHT["bare"], material(ANYTHING, [], schema=record(n={"type": "integer", "minimum": 0, "maximum": 1000}))],
    ids=["lists", "one small number"],
)
def test_each_guard_has_inputs_that_no_other_has(given):
    jobs = [inputs_of(write_job(given, seed)) for seed in "abcdefg"]
    assert all(len(one - other) >= 12 for one, other in combinations(jobs, 2))
    assert len(set().union(*jobs)) > 100


def test_a_job_holds_no_hidden_test_no_reference_and_nothing_of_another_bee():
    tests = [*TESTS, case([987_654], output={"total": 987_654}) | {"description": "the secret one"}]
    app = library(tests=tests, properties=RULES, reference=f"/* the solution */ {SUM}")
    app.parts["bee"]["OtherBee"] = "/* a neighbour */"
    app.parts["honey"]["OtherHoney"] = {"schema": record(neighbour=STRING)}
    assert hidden_tests(tests) == [2]
    given = material_of(app, "SumBee", TESTS)
    text = json.dumps([write_job(given, str(seed)) for seed in range(20)])
    assert "at least each" in text
    assert [word for word in ("secret", "98765", "solution", "neighbour") if word in text] == []


def test_inputs_do_not_depend_on_the_code():
    assert (
        write_job(material(f"if (numbers[0] === 4242) return; {SUM}"), "a")["cases"]
        == (write_job(material(), "a")["cases"])
    )


def test_only_a_bee_that_reads_the_clock_is_tried_at_other_times():
    def times(body):
        return {each.get("now") for each in write_job(material(body), "a")["cases"]}

    assert times(SUM) == {None}
    assert len(times(f"Date.now(); {SUM}")) > 5


def test_writing_runs_no_code_of_the_apps(calls):
    write_job(material("for (;;) {}", schema=record(text={"type": "string", "pattern": "^(a+)+$"})), "a")
    assert calls == []


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "array", "items": {"type": "string", "minLength": 10**6}, "minItems": 10**6},
        record(**dict.fromkeys("abcdefghijklmnopqrst", {"$ref": "NumbersHoney"})),  # noqa: RUF024
        record(**{f"a_field_with_a_long_name{number}": STRING for number in range(1000)}),
    ],
    ids=["huge", "endless", "vast"],
)
def test_a_job_is_small_whatever_the_type(schema):
    job = write_job(material(ANYTHING, [], schema=schema), "a")
    assert len(json.dumps(job)) < 150_000
    assert run_job(job) is None


def test_a_job_takes_only_so_many_tests():
    many = [case([number], output={"total": number}) for number in range(300)]
    long = case([1] * 100_000, output={"total": 100_000})
    assert write_job(material_of(library(), "SumBee", [long, *many]), "a")["tests"] == many[:99]
