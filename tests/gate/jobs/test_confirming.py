"""A stranger's case counts only when the gate has run it, and then binds every later version."""

import pytest

from apps.gate.bees.subject import NOW
from apps.gate.child import run_job
from apps.gate.inputs import DAY
from apps.gate.jobs import confirm
from apps.gate.memory import Memory
from apps.gate.stages import check_bee
from tests.gate.jobs.bees import RIGHT, RULES, WRONG, material, when_long
from tests.gate.sums import SUM, library

LONG = {"input": {"numbers": [1, 2, 3]}}
# No made input comes near it, and it is no constant of the code.
RARE = {"input": {"numbers": [735_113, 4]}}


def rarely(statement):
    return f"if ((numbers[0] * 7) % 1000003 === 145776) {{ {statement} }} {SUM}"


@pytest.mark.parametrize(
    "case",
    [
        None,
        [LONG],
        "input",
        {},
        {"input": {"numbers": [-1, 2, 3]}},
        {"input": {"numbers": [1] * 40_000}},
        {"input": "\0\ud800"},
        LONG | {"output": {"total": 0}},
        LONG | {"now": "today"},
        LONG | {"now": True},
        LONG | {"now": 0},
        LONG | {"now": 1e300},
        LONG | {"then": "more"},
        LONG | {"then": [{"type": ["NumbersHoney"], "payload": 1}]},
        LONG | {"then": [{"type": "NumbersHoney", "payload": {"numbers": []}}]},
    ],
    ids=lambda case: ascii(case)[:70],
)
def test_what_is_not_a_fair_case_proves_nothing(case):
    wrong = WRONG["a crash"][1]
    assert "missing is not defined" in confirm(wrong, LONG)
    assert confirm(wrong, case) is None


def test_a_case_may_name_a_time_that_a_job_could_have():
    late = material(f"if (Date.now() > {NOW}) missing(); {SUM}")
    assert confirm(late, LONG) is None
    assert "missing is not defined" in confirm(late, LONG | {"now": NOW + 30 * DAY})


def test_the_reference_which_no_guard_sees_still_confirms_a_case():
    said = confirm(material(when_long("return { total: 0.5 };"), reference=SUM), LONG)
    assert said.endswith('the Bee gives {"total": 0.5}, but the reference gives {"total": 6}.')


@pytest.mark.parametrize(
    "reference",
    [SUM.replace("a + b", "(a / 7 + b / 7) * 7"), when_long("missing();")],
    ids=["rounding", "a partial reference"],
)
def test_a_difference_that_is_not_the_bees_fault_confirms_nothing(reference):
    assert confirm(material(reference=reference), LONG) is None


@pytest.mark.parametrize(
    ("statement", "suite", "said"),
    [
        ("missing();", {}, "missing is not defined"),
        ("return { total: 0 };", {"properties": RULES[:1]}, "“at least each” is false"),
        ("return { total: 0 };", {"reference": SUM}, "the reference gives"),
    ],
)
def test_a_counterexample_fails_a_bee_that_had_passed_until_it_is_mended(statement, suite, said):
    def failures(body, **known):
        checks = check_bee(library(body, **suite), "SumBee", memory=memory, **known)
        return [check for check in checks if not check.passed and check.kind != "mutation"]

    memory = Memory()
    assert failures(rarely(statement)) == []
    (failure,) = failures(rarely(statement), inputs=[LONG, RARE])
    assert said in failure.message and "735113" in failure.message
    assert failure.findings[0].endswith("which a guard has shown to be wrong.")
    assert failures(SUM, inputs=[LONG, RARE]) == []


def test_a_counterexample_that_no_longer_fits_the_contract_is_let_go():
    checks = check_bee(library(), "SumBee", inputs=[{"input": {"text": "old"}}])
    assert [check.passed for check in checks if check.kind == "properties"] == [True]


def test_the_gates_process_makes_traps_replays_jobs_and_confirms_cases():
    def facts(stage, given, **job):
        (check,) = run_job({"stage": stage, "material": given, **job}, Memory())
        return check.facts

    right = RIGHT["bare"]
    trap, *_others = facts("traps", right, seed="a")["traps"]
    assert facts("replay", right, seed="a") == {"failure": None}
    assert facts("replay", right, seed="a", trap=trap)["failure"]
    assert facts("confirm", right, case=LONG) == {"message": None}
    said = facts("confirm", material(when_long(r"throw new Error('\0\ud800');")), case=LONG)["message"]
    assert b"\0" not in said.encode()
