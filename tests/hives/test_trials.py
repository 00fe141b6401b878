"""Work that breaks a worker is set aside, and nothing around it suffers."""

from contextlib import suppress

import pytest
from django.db import OperationalError
from websockets.exceptions import ConnectionClosed, WebSocketException

from apps.hives import trials
from apps.hives.models import Incident
from apps.runtime.hive import Hive
from tests.hives.driven import FILES, Driven
from tests.hives.owner import activity_of_every_app
from tests.server import Tab


class Death(BaseException):
    """Nothing catches it, so it leaves the database as a dead process would."""


class Fault:
    """Each time the Honey "poison" runs, the next of `errors` is raised, until there are none."""

    def __init__(self, monkeypatch):
        self.errors, deliver = [], Hive.deliver

        def faulty(hive, envelope, now):
            deliver(hive, envelope, now)
            if envelope.honey["payload"].get("text") == "poison" and self.errors:
                raise self.errors.pop(0)

        monkeypatch.setattr(Hive, "deliver", faulty)
        monkeypatch.setattr(trials, "_excused", {})
        # However slow the machine, the three Honey share their first batch.
        monkeypatch.setattr("apps.hives.batches.BATCH_SECONDS", 60)


@pytest.fixture
def fault(monkeypatch):
    return Fault(monkeypatch)


@pytest.fixture
def app(clock):
    app = Driven()
    for text in ("before", "poison", "after"):
        app.post(text=text)
    return app


def keep_working(app, clock):
    for _sweep in range(15):
        with suppress(Death, OperationalError):
            app.drain(1)
        clock.ms += trials.TRIAL_MS


@pytest.mark.parametrize("error", [RuntimeError, Death])
def test_honey_that_fails_three_times_alone_is_set_aside_and_its_neighbours_run_once(app, clock, fault, error):
    fault.errors = [error] * 5
    keep_working(app, clock)
    assert len(fault.errors) == 1
    assert app.texts == ["before", "after"]
    [before], [poison], [after] = map(app.replies, (1, 2, 3))
    assert (before, "owner has been told" in poison, after) == (None, True, None)
    assert "(“GoHoney”) made Waggle fail three times" in app.activity
    with app.scope():
        assert Incident.objects.get().kept["honey"]["payload"] == {"text": "poison"}
    assert (app.hive.careful, app.hive.tries) == (0, 0)


@pytest.mark.parametrize(
    "errors",
    [
        [RuntimeError] * 3,
        [OperationalError] * 8,
        [RuntimeError] * 3 + [OperationalError] * 5,
        [RuntimeError, OperationalError] * 3,
    ],
    ids=["two tries", "an outage", "an outage on the last try", "outages between tries"],
)
def test_honey_is_not_set_aside_for_fewer_failures_or_for_outages(app, clock, fault, errors):
    fault.errors = list(errors)
    keep_working(app, clock)
    assert fault.errors == []
    assert app.texts == ["before", "poison", "after"]
    assert app.replies(2) == [None]
    assert "set aside" not in app.activity


def test_a_try_that_may_still_be_running_is_not_counted_again(app, clock, fault):
    fault.errors = [RuntimeError, Death]
    with pytest.raises(Death):
        app.drain()
    app.drain()
    assert (app.texts, app.hive.tries) == (["before"], 1)
    clock.ms += trials.TRIAL_MS
    app.drain()
    assert app.texts == ["before", "poison", "after"]


def test_honey_that_was_set_aside_does_not_run_when_it_is_sent_again(app, clock, fault):
    fault.errors = [RuntimeError] * 4
    keep_working(app, clock)
    app.sent = 1
    app.post(text="poison")
    app.drain()
    assert app.texts == ["before", "after"]


def test_a_timer_that_fails_three_times_is_put_off_for_an_hour_and_honey_goes_on(clock, monkeypatch):
    app = Driven()
    app.do("NapHoney", text="woke")
    with monkeypatch.context() as broken:
        broken.setattr(Hive, "wake", lambda *_args: 1 / 0)
        clock.ms += 1000
        app.post(text="innocent")
        keep_working(app, clock)
    app.drain()
    assert (app.texts, app.hive.runs) == (["innocent"], 1)
    assert "put off for an hour" in app.activity
    clock.ms += 3_600_000
    app.drain()
    assert app.texts == ["innocent", "woke"]


@pytest.mark.slow
def test_honey_that_kills_its_process_is_set_aside(own_server):
    slug, command = own_server.publish(FILES), own_server.command
    own_server.command = lambda *words: [each.replace("apps.cli", "tests.hives.dying") for each in command(*words)]
    ann = Tab(own_server.start(), slug)
    numbers = [ann.post("GoHoney", {"text": text}) for text in ("before", "poison", "after")]
    deaths = 0
    while True:
        try:
            errors = [ann.reply_to(number)["error"] for number in numbers]
            break
        except ConnectionClosed:
            assert own_server.process.wait(10) == 9
        deaths += 1
        assert deaths <= 1 + trials.MOST_TRIES
        # It may die again before it is ready, or before the tab is back.
        with suppress(AssertionError, OSError, WebSocketException):
            own_server.start()
            ann.connect()
    assert deaths >= trials.MOST_TRIES
    assert (errors[0], "owner has been told" in errors[1], errors[2]) == (None, True, None)
    assert ann.texts() == ["before", "after"]
    assert "made Waggle fail three times" in activity_of_every_app(own_server)[0]
