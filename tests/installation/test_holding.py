"""While a restored site is held, no sweep acts outside. Each does once it is resumed."""

import threading
from collections import Counter

import pytest

from apps.installation.holding import hold, resume
from config.celery import app as celery
from tests.autopilot.conftest import grounded
from tests.councils.sitting import Sitting
from tests.hives.conftest import clock
from tests.hives.test_errands import app

__all__ = ["app", "clock", "grounded"]


@pytest.fixture
def waits(monkeypatch):
    def check(task, *acts):
        done = threading.Event()
        for act in acts:
            monkeypatch.setattr(act, lambda *_given: done.set())
        celery.loader.import_default_modules()
        before = set(threading.enumerate())
        for step, is_done in ((hold, False), (resume, True)):
            step()
            celery.tasks[task]()
            for thread in set(threading.enumerate()) - before:
                if thread.name in ("errand", "autopilot", "council", "tools"):
                    thread.join()
            assert done.is_set() == is_done

    return check


def test_an_apps_mail_and_requests_wait(app, waits, monkeypatch):
    monkeypatch.setattr("apps.hives.errands._busy", Counter())
    app.leave()
    waits("hives.errands", "apps.hives.errands._work")


def test_notices_wait(db, settings, waits):
    settings.HAS_MAIL = True
    waits("beekeeping.send_notices", "apps.beekeeping.tasks.tell_owners")


def test_autopilot_waits_and_its_owner_is_told_why(grounded, waits):
    grounded.save()
    hold()
    assert "waggle resume" in grounded.shown and "waggle resume" in grounded.page("/beekeeping/").text
    waits("autopilot.sweep", "apps.autopilot.tasks._answer")
    assert "waggle resume" not in grounded.shown + grounded.page("/beekeeping/").text


def test_a_councils_calls_and_tools_wait(grounded, waits, monkeypatch):
    grounded.save()
    kind = Sitting.start(grounded, filler="autopilot").run.kind
    waits("councils.sweep", "apps.councils.tasks._answer")
    monkeypatch.setattr("apps.councils.teams.tasks.KIND", kind)
    waits("councils.call_tools", "apps.councils.teams.tasks._call")
