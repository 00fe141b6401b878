"""The gate's process is kept between requests, and replaced when it fails."""

import pytest

from apps.gate import process
from apps.gate.process import GateProcess, GateStopped

REQUEST = {"jobs": [{"stage": "plan", "files": {}}], "known": {}}


@pytest.fixture
def started(monkeypatch):
    children, start = [], process.subprocess.Popen
    monkeypatch.setattr(process.subprocess, "Popen", lambda *a, **k: children.append(start(*a, **k)) or children[-1])
    return children


def test_one_process_serves_until_it_crashes_runs_out_of_time_or_rests(started):
    gate = GateProcess()
    first = gate.ask(REQUEST, 60)
    assert not first["results"][0][0]["passed"]
    assert (gate.ask(REQUEST, 60), len(started)) == (first, 1)
    with pytest.raises(GateStopped, match="KeyError"):
        gate.ask({"jobs": [{}], "known": {}}, 60)
    with pytest.raises(GateStopped):
        gate.ask(REQUEST, 0.001)
    assert (gate.ask(REQUEST, 60), len(started)) == (first, 3)
    gate.rest()
    assert all(child.poll() is not None for child in started)
