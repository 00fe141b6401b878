import pytest
from django.utils import timezone

from tests.draws.hive import Clock, Hive, Relay
from tests.swarm.building import build, quick_gate

__all__ = ["build", "quick_gate"]


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(timezone, "now", lambda: clock.now)
    return clock


@pytest.fixture
def relay(settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Relay() as running:
        settings.BEACON_RELAYS = [running.url]
        yield running


@pytest.fixture
def hive(db, clock):
    return Hive(clock)
