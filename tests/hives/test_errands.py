"""The durable half of an errand, with a runner that does nothing outside."""

from datetime import timedelta

import pytest

from apps.hives import errands, rations
from apps.hives.commits import Conflict, save_commit
from apps.hives.errands import LEASE_MS, Runner, TryAgain, failure
from apps.hives.models import Errand, InboxItem
from apps.hives.programs import compiled
from apps.hives.quotas import Quotas
from apps.runtime import storage
from tests.hives.driven import Driven

DONE = {"result": {"done": True}}


class Errands(Driven):
    def leave(self, call="c1", hive=None):
        hive = hive or self.hive
        with self.scope():
            save_commit(hive, storage.Commit(hive.counter, errands=[storage.Errand("test.run", {"n": 1}, call)]))

    def run(self):
        with self.scope():
            return errands.run_next(self.hive.id)

    @property
    def results(self):
        with self.scope():
            return [item.envelope["honey"]["payload"] for item in InboxItem.objects.order_by("id")]

    @property
    def codes(self):
        return [each.get("error", {}).get("code") for each in self.results]


@pytest.fixture
def app(clock, monkeypatch):
    app = Errands()
    with app.scope():
        bundle = compiled(app.project.id, app.hive.release_id).program.bundle
    app.permissions = bundle["permissions"]
    monkeypatch.setitem(app.permissions, "test", {})
    monkeypatch.setitem(errands.PERMISSION_FOR, "test.run", "test")
    app.runs_with = lambda run, **more: monkeypatch.setitem(errands.RUNNERS, "test.run", Runner(run, **more))
    app.runs_with(lambda errand: DONE)
    return app


def test_a_commit_that_loses_leaves_no_errand_and_only_a_waiting_step_hears(app):
    stale = app.hive
    app.leave()
    with pytest.raises(Conflict):
        app.leave("lost", stale)
    app.leave(None)
    assert [app.run(), app.run(), app.run()] == [True, True, False]
    assert app.results == [{"call": "c1", **DONE}]


def test_a_try_that_outlasts_its_lease_is_repeated_with_the_same_key_and_heard_once(app, clock):
    keys = []

    def stall(errand):
        keys.append(errand.key)
        if errand.tries == 1:
            assert not app.run()
            clock.ms += LEASE_MS
            assert app.run()
        return {"result": {"try": errand.tries}}

    app.runs_with(stall)
    app.leave()
    app.run()
    assert keys == [keys[0], keys[0]]
    assert app.results == [{"call": "c1", "result": {"try": 2}}]


@pytest.mark.parametrize(("error", "code"), [(TryAgain(failure("down", "")), "down"), (KeyError("s3"), "unavailable")])
def test_it_pauses_between_tries_and_then_gives_up(app, clock, caplog, error, code):
    def fail(errand):
        raise error

    app.runs_with(fail, pauses=(5,))
    app.leave()
    assert [app.run(), app.run(), app.results] == [True, False, []]
    clock.ms += 5000
    assert [app.run(), app.run(), app.codes] == [True, False, [code]]
    assert "s3" not in caplog.text


def test_nothing_runs_a_day_late_or_once_the_permission_has_gone(app):
    app.leave()
    with app.scope():
        Errand.objects.update(at=Errand.objects.get().at - timedelta(hours=25))
    app.run()
    app.leave()
    del app.permissions["test"]
    app.run()
    app.permissions["test"] = {}
    assert app.codes == ["unavailable", "forbidden"]


def test_a_quota_refuses_until_more_is_earned_and_tells_the_owner(app, clock, monkeypatch):
    monkeypatch.setattr(rations, "quotas", lambda: Quotas(instructions_a_minute=2))
    app.runs_with(lambda errand: DONE, quota="instructions_a_minute")
    for pause in (0, 0, 0, 30_000, 0):
        clock.ms += pause
        app.leave()
        app.run()
    assert app.codes == [None, None, "quota", None, "quota"]
    assert "2 instructions a minute" in app.activity
