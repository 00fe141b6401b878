"""The gate's process is kept between requests, and replaced when it fails."""

import pytest

from apps.gate import process
from apps.gate.process import GateProcess, GateStopped
from tests.gate.sums import library_files

JOBS = [{"stage": "plan", "files": {}}]
BEE = {"stage": "bee", "files": library_files("return ("), "subject": "SumBee", "suites": {"SumBee": {}}}


@pytest.fixture
def started(monkeypatch):
    children, start = [], process.subprocess.Popen
    monkeypatch.setattr(process.subprocess, "Popen", lambda *a, **k: children.append(start(*a, **k)) or children[-1])
    return children


def test_one_process_serves_until_it_crashes_runs_out_of_time_or_rests(started):
    gate = GateProcess()
    first = gate.ask(JOBS, {}, 60)
    assert not first["results"][0][0]["passed"]
    assert (gate.ask(JOBS, {}, 60), len(started)) == (first, 1)
    with pytest.raises(GateStopped, match="KeyError"):
        gate.ask([{}], {}, 60)
    with pytest.raises(GateStopped):
        gate.ask(JOBS, {}, 0.001)
    assert (gate.ask(JOBS, {}, 60), len(started)) == (first, 3)
    gate.rest()
    assert all(child.poll() is not None for child in started)


def test_it_asks_for_the_verdicts_that_it_needs_and_returns_only_new_ones(started):
    class Unreadable:
        def get(self, key):
            raise LookupError(key)

    gate = GateProcess()
    with pytest.raises(LookupError):
        gate.ask([BEE], Unreadable(), 60)
    first = gate.ask([BEE, BEE], {}, 60)
    ((key, verdict),) = first["learned"].items()
    assert [check["target"] for check in verdict] == ["bees/SumBee/bee.js"]
    assert first["results"] == [verdict, verdict]
    kept = [verdict[0] | {"message": "As it was kept"}]
    assert (gate.ask([BEE], {key: kept}, 60), len(started)) == ({"results": [kept], "learned": {}}, 2)
    gate.rest()
