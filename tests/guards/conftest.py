import random
from datetime import timedelta

import pytest
from django.utils import timezone

from apps.guards import gate, randomness
from tests.guards.panel import Bench
from tests.swarm.building import build, gate_in_process, quick_gate

__all__ = ["build", "quick_gate"]


class Clock:
    def __init__(self):
        self._real, self._ahead = timezone.now, timedelta()

    def now(self):
        return self._real() + self._ahead

    def stop(self):
        moment = self._real()
        self._real = lambda: moment

    def skip(self, **span):
        self._ahead += timedelta(**span)


@pytest.fixture
def clock(db, monkeypatch):
    """With seeded secrets, and the gate in this process."""
    clock = Clock()
    monkeypatch.setattr(timezone, "now", clock.now)
    monkeypatch.setattr(randomness, "source", random.Random(1))
    monkeypatch.setattr(gate, "run_gate", gate_in_process)
    return clock


@pytest.fixture
def bench(clock):
    """A public project with one sound Bee before the guards."""
    return Bench(clock).finish()
