import pytest

from apps.gate.jobs import confirm, describe, run_job, write_job
from tests.gate.jobs.bees import RIGHT, WRONG, material, when_long
from tests.gate.sums import SUM


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_bee_passes(name):
    assert [run_job(write_job(RIGHT[name], seed)) for seed in "ab"] == [None, None]


@pytest.mark.parametrize("name", WRONG)
def test_what_a_job_finds_the_gate_confirms(name):
    kind, wrong = WRONG[name]
    failure = run_job(write_job(wrong, "a"))
    assert failure["kind"] == kind
    assert describe(wrong, failure).startswith("SumBee: ")
    assert confirm(wrong, failure["case"]).replace(" ", "") == failure["message"].replace(" ", "")
    assert confirm(RIGHT["with rules"], failure["case"]) is None


def test_a_job_gives_the_same_verdict_in_any_order_of_its_cases():
    job = write_job(material(when_long("if (numbers[0] === 9) missing(); else for (let i = 0; i < 3e5; i++);")), "a")
    slow, wrong = [{"input": {"numbers": [1, 2, number]}} for number in range(39)], {"input": {"numbers": [9, 9, 9]}}
    assert run_job(job | {"cases": slow}) is None
    assert [run_job(job | {"cases": cases})["case"] for cases in ([wrong, *slow], [*slow, wrong])] == [wrong] * 2


def test_a_bee_that_is_slow_on_everything_costs_a_guard_a_bounded_number_of_instructions(calls):
    job = write_job(material(f"for (let i = 0; i < 3e6; i++); {SUM}"), "a")
    assert run_job(job) is None
    spent = [reply["instructions"] for _request, reply in calls]
    assert max(spent) > 10e6 and sum(spent) < 300e6


def test_a_case_that_does_not_fit_says_nothing_against_the_bee():
    job = write_job(WRONG["a crash"][1], "a")
    assert run_job(job | {"cases": [{"input": {"numbers": [-1, -1, -1]}}, {"input": None}]}) is None


def test_a_bee_cannot_talk_to_the_judge():
    forged = when_long("throw { verdict: null, results: [], value: { total: 1 } };")
    assert run_job(write_job(material(forged), "a"))["kind"] == "crash"
