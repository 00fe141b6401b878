import pytest

from apps.gate.jobs import confirm, describe, run_job, write_job
from tests.gate.jobs.bees import RIGHT, WRONG


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_bee_passes(name):
    assert [run_job(write_job(RIGHT[name], seed)) for seed in "ab"] == [None, None]


@pytest.mark.parametrize("name", WRONG)
def test_what_a_job_finds_the_gate_confirms(name):
    kind, material = WRONG[name]
    failure = run_job(write_job(material, "a"))
    assert failure["kind"] == kind
    assert describe(material, failure).startswith("SumBee: ")
    assert confirm(material, failure["case"]).replace(" ", "") == failure["message"].replace(" ", "")
    assert confirm(RIGHT["with rules"], failure["case"]) is None
