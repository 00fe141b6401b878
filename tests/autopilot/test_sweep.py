import subprocess
import sys
import threading

from apps.autopilot import calls, tasks
from config.celery import app as celery
from tests.autopilot.conftest import Flight
from tests.server import ROOT
from tests.swarm.building import DISPUTE, FILES, SCREEN


def swept(monkeypatch):
    """The projects that two sweeps start on, while no call ends."""
    started, release = [], threading.Event()
    monkeypatch.setattr(tasks, "_threads", {})
    monkeypatch.setattr(tasks, "_answer", lambda project: (started.append(project), release.wait()))
    for _sweep in range(2):
        celery.tasks[celery.conf.beat_schedule["autopilot.sweep"]["task"]]()
    release.set()
    for _person, thread in tasks._threads.values():
        thread.join()
    return started


def test_it_finds_work_again_after_the_owner_decides(grounded, monkeypatch):
    grounded.until("approve").save()
    assert swept(monkeypatch) == []
    grounded.press(act="approve")
    assert swept(monkeypatch) == [grounded.project]
    calls.begin(grounded.project)
    assert swept(monkeypatch) == []


def test_a_dispute_is_work_for_the_reviewer(grounded, monkeypatch):
    grounded.until("builder").paste(DISPUTE | {SCREEN: FILES[SCREEN]})
    grounded.save()
    assert swept(monkeypatch) == [grounded.project]


def test_one_person_cannot_take_every_thread(grounded, service, monkeypatch):
    flights = [grounded, Flight(service), Flight(service), Flight(service, owner="bo"), Flight(service, owner="cy")]
    for each in flights:
        each.save()
    monkeypatch.setattr(tasks, "MOST_CALLS", 3)
    assert set(swept(monkeypatch)) == {flights[index].project for index in (0, 1, 3)}


def test_a_server_starts_without_the_sdks():
    code = "import sys, config.asgi, config.urls, apps.autopilot.tasks; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert {"openai", "anthropic", "mcp"}.isdisjoint(loaded.split())
