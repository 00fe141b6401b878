"""Each quota, set low as an operator would set it, beside a neighbour that stays within it."""

import json
from contextlib import suppress
from types import SimpleNamespace

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError
from websockets.exceptions import ConnectionClosed

from apps.hives import inbox, intake
from apps.hives.commits import TIMER_FLOOR_MS
from apps.hives.quotas import quotas
from tests.apps import app_files, bee, dance, note, step
from tests.hives.driven import FILES, Driven
from tests.hives.owner import activity_of_every_app
from tests.server import Tab
from tests.services import PATIENCE, eventually


@pytest.fixture
def limit(monkeypatch):
    def set_to(**limits):
        for name, value in limits.items():
            monkeypatch.setenv(f"WAGGLE_QUOTA_{name.upper()}", str(value))
        quotas.cache_clear()

    yield set_to
    quotas.cache_clear()


@pytest.fixture
def app(clock, monkeypatch):
    # The test's transaction is visible only on its own thread.
    monkeypatch.setattr(intake, "in_database", lambda work, *args: sync_to_async(work)(*args))
    monkeypatch.setattr(intake, "time", SimpleNamespace(monotonic=lambda: clock.ms / 1000))
    return Driven()


@pytest.fixture
def neighbour(app):
    return Driven("neighbour")


class Door:
    """An app's intake, and a socket on it."""

    def __init__(self, app):
        self.app, self.intake, self.hung_up = app, intake.Intake(app.hive), False

    async def tell(self, message):
        self.told.append(message)

    async def hang_up(self):
        self.hung_up = True

    def offer(self, *envelopes):
        """Returns what the socket was told."""

        async def together():
            for each in envelopes:
                self.intake.offer(each, self)
            await self.intake._writer

        self.told = []
        with self.app.scope():
            async_to_sync(together)()
        return self.told


def numbered(app, count):
    return [app.envelope(text=str(app.sent + 1)) for _each in range(count)]


@pytest.mark.parametrize("text", ["0", "-1", "1.5", "many"])
def test_a_quota_that_is_not_a_positive_whole_number_is_named(limit, text):
    limit(records=text)
    with pytest.raises(ImproperlyConfigured, match="WAGGLE_QUOTA_RECORDS"):
        quotas()


def test_a_full_app_refuses_a_record_until_one_is_removed(limit, app, neighbour):
    limit(records=2)
    assert app.do(text="a") is None
    assert "could not store" not in app.activity
    second, third = app.post(text="b"), app.post(text="c")
    app.drain()
    assert app.replies(second) == [None]
    assert "no room for more" in app.replies(third)[0]
    assert "its limit is 2 records" in app.activity
    assert neighbour.do(text="a") is None
    assert "its limit" not in neighbour.activity
    assert app.do("DropHoney", id=app.notes[0]["id"]) is None
    assert app.do(text="d") is None
    assert (app.texts, app.hive.records) == (["b", "d"], 2)


def test_an_app_with_too_many_waiting_runs_starts_no_more_and_finishes_those_it_has(limit, clock, app, neighbour):
    limit(waiting_runs=2)
    assert [app.do("NapHoney", text=text) for text in "ab"] == [None, None]
    assert "Too much is under way" in app.do("NapHoney", text="c")
    assert "may have 2 things waiting" in app.activity
    assert "could not store" not in app.activity
    assert app.do(text="no wait") is None
    assert neighbour.do("NapHoney", text="a") is None
    assert "things waiting" not in neighbour.activity
    clock.ms += 1000
    app.drain()
    assert (app.texts, app.hive.runs) == (["no wait", "a", "b"], 0)
    assert app.do("NapHoney", text="d") is None


def test_an_app_that_has_spent_its_instructions_rests_and_then_does_what_it_was_sent(limit, clock, app, neighbour):
    door = Door(app)
    assert door.offer(app.envelope(text="within")) == []
    app.drain()
    assert "share of the server" not in app.activity
    limit(instructions_a_minute=10_000)
    assert app.do(text="over") is None
    clock.ms += 1001
    [notice] = door.offer(app.envelope(text="kept"))
    assert (notice["kind"], "What you did is saved" in notice["message"]) == ("notice", True)
    app.drain()
    assert app.texts == ["within", "over"]
    assert "used up its share of the server" in app.activity
    assert neighbour.do(text="a") is None
    clock.ms = app.hive.paid_until
    app.drain()
    assert app.texts == ["within", "over", "kept"]


def test_honey_past_the_rate_is_refused_until_time_has_passed(limit, clock, app, neighbour):
    limit(honey_a_second=1)
    door, burst = Door(app), numbered(app, intake.BURST_SECONDS)
    assert door.offer(*burst) == []
    refusals = door.offer(*numbered(app, 5))
    assert [each["id"] for each in refusals] == [12, 13, 14, 15]
    assert "more than it may take" in refusals[0]["error"]
    assert "more than 1 actions a second" in app.activity
    assert Door(neighbour).offer(*numbered(neighbour, 5)) == []
    clock.ms += 1000
    assert door.offer(*numbered(app, 1)) == []
    app.drain()
    assert app.texts == [str(number) for number in [*range(1, 12), 16]]


def test_an_app_that_is_far_behind_refuses_honey_until_it_catches_up(limit, app, neighbour):
    limit(waiting_honey=3)
    door = Door(app)
    [refusal] = door.offer(*numbered(app, 4))
    assert (refusal["id"], "too much still to do" in refusal["error"]) == (4, True)
    assert "fell 3 actions behind" in app.activity
    assert Door(neighbour).offer(*numbered(neighbour, 3)) == []
    assert "actions behind" not in neighbour.activity
    app.drain()
    assert door.offer(*numbered(app, 1)) == []
    app.drain()
    assert app.texts == ["1", "2", "3", "5"]


@pytest.mark.parametrize("quota", [{"honey_a_second": 1}, {"waiting_honey": 10}])
def test_stored_honey_that_is_sent_again_is_neither_refused_nor_reported(limit, app, quota):
    limit(**quota)
    door, stored = Door(app), numbered(app, 10)
    assert door.offer(*stored) + door.offer(*stored) == []
    assert "asked to try again" not in app.activity
    assert [each["id"] for each in door.offer(*stored, *numbered(app, 1))] == [11]
    app.drain()
    assert app.texts == [str(number) for number in range(1, 11)]


def test_honey_that_is_sent_again_takes_no_place_from_new_honey(limit, app):
    limit(waiting_honey=3)
    door, stored = Door(app), numbered(app, 2)
    door.offer(*stored)
    assert [each["id"] for each in door.offer(*stored, *numbered(app, 2))] == [4]


def test_honey_that_comes_twice_in_one_group_is_not_both_stored_and_refused(limit, app):
    limit(waiting_honey=1)
    honey = app.envelope(text="once")
    assert Door(app).offer(honey, honey) == []
    app.drain()
    assert app.texts == ["once"]


def test_honey_that_could_not_be_stored_drops_the_socket_so_that_it_is_sent_again(app, monkeypatch):
    def fail(*_args):
        raise OperationalError

    door, honey = Door(app), numbered(app, 2)
    with monkeypatch.context() as outage:
        outage.setattr(inbox, "post", fail)
        (told,) = door.offer(*honey)
        assert "cannot save" in told["message"] and door.hung_up
    door.offer(*honey)
    app.drain()
    assert app.texts == ["1", "2"]


def test_a_loop_that_waits_no_time_takes_one_lap_for_each_tick(clock, app):
    app.do("LoopHoney")
    app.drain()
    for _tick in range(3):
        laps = len(app.texts)
        clock.ms += TIMER_FLOOR_MS - 1
        app.drain()
        assert len(app.texts) == laps
        clock.ms += 1
        app.drain()
        assert len(app.texts) == laps + 1


@pytest.mark.slow
def test_a_full_app_turns_a_tab_away_until_another_leaves(own_server):
    own_server.environment["WAGGLE_QUOTA_SOCKETS"] = "2"
    slug, other = own_server.publish(FILES), own_server.publish(FILES)
    ann, bob = Tab(own_server.start(), slug), Tab(own_server, slug)
    with ann.dial() as third:
        assert "This app is full" in json.loads(third.recv(PATIENCE))["full"]
        with pytest.raises(ConnectionClosed, match="4429"):
            third.recv(PATIENCE)
    assert [tab.do("GoHoney", text="x") for tab in (ann, bob, Tab(own_server, other))] == [None] * 3
    assert sorted("was open in 2 tabs" in page for page in activity_of_every_app(own_server)) == [False, True]
    bob.close()

    def gets_in():
        with suppress(ConnectionClosed):
            return Tab(own_server, slug)

    assert eventually(gets_in).texts() == ["x", "x"]
    assert "Traceback" not in own_server.log.read_text()


GREET = app_files(
    dances={"GreetDance": dance(step("greet", "GreetBee"), note("add", "${steps.greet.text}"))},
    files=bee("GreetBee", 'return { text: this.t("hello") };')
    | {"languages/en-US.json": {"hello": "Hello"}, "languages/fr-FR.json": {"hello": "Salut"}},
)
GREET["bees/GreetBee/bee.js"] = GREET["bees/GreetBee/bee.js"].replace("{", "{ constructor({ t }) { this.t = t; }", 1)
GREET["bees/GreetBee/tests.json"] = json.dumps(
    {"examples": [{"description": "Greets", "input": {}, "output": {"text": "Hello"}}]}
)


@pytest.fixture(scope="module")
def greeter(server):
    return server.publish(GREET)


def test_a_flood_of_page_frames_closes_only_its_own_socket(server, greeter):
    ann, bob = Tab(server, greeter), Tab(server, greeter)
    for _keystroke in range(20):
        bob.watch({})
    with pytest.raises(ConnectionClosed, match="4429"):
        for asked in range(5000):
            ann.send(type="page", page={}, asked=asked)
        ann.until(lambda: False)
    assert bob.do("GoHoney") is None
    assert "Traceback" not in server.log.read_text()


def test_a_server_bee_speaks_the_language_of_the_senders_browser(server, greeter):
    ann, bob = Tab(server, greeter, headers={"Accept-Language": "en;q=0.5, de, fr-CA;q=0.8"}), Tab(server, greeter)
    ann.do("GoHoney")
    bob.do("GoHoney")
    assert bob.texts()[-2:] == ["Salut", "Hello"]
