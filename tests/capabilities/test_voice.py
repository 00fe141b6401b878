import base64
import hmac
import json

import pytest

from apps.formats.app import App
from apps.formats.capabilities.voice import ARRIVE, DROPPED, HOLD, LEFT_ROOM, MUTE, SEATS, SIGNAL
from apps.formats.sentences import exceptions
from apps.gate.stages import check_format
from apps.gate.whole import check_app
from apps.runtime.calls.voice import TIME_TO_ARRIVE_MS, TIME_TO_RETURN_MS, seat_of
from apps.runtime.envelope import Envelope
from apps.runtime.storage import Allowance, to_tab
from tests.apps import FLAG, SAMPLES, TEXT, app_files, dance, note, sample, shape, step
from tests.gate.written import check_as_written
from tests.runtime.server import ANN, BOB, Server, person
from tests.server import Tab

CY = person("cy")
JOIN = step("join", "rtc.join", {"room": "${input.room}", "limit": 2})
PARTS = {
    "dances": {
        "JoinDance": dance(JOIN),
        "SpoiltDance": dance(JOIN, step("no", "dance.fail", {"code": "no", "message": "No."}), input="NextHoney"),
        "HushDance": dance(
            step("it", "rtc.mute", {"person": "${input.id}", "muted": "${input.on}"}), input="HushHoney"
        ),
        "LeftDance": dance(note("keep", "${user.id} left ${input.room}"), input=LEFT_ROOM, startedBy=None),
    },
    "honey": {"HushHoney": shape("id", "on", id=TEXT, on=FLAG)},
}


class Rooms(Server):
    def __init__(self):
        plan = json.loads(app_files(**PARTS)["plan.json"]) | {"permissions": ["voice"]}
        super().__init__(**PARTS, files={"plan.json": plan})

    def seat(self, who):
        return seat_of(self.storage, who["id"])

    def enter(self, who, room="hall"):
        return self.send(by=who, room=room) or self.send(ARRIVE, by=who)

    def signal(self, sender, hearer, tab="tab", **more):
        payload = {"to": hearer["id"], "line": self.seat(hearer)["line"], "data": "offer"} | more
        envelope = Envelope({"type": SIGNAL, "payload": payload}, sender, to_tab(sender["id"], tab), 1)
        self.work(lambda hive: hive.deliver(envelope, self.now))
        return self.sent("reply")[-1].body["error"]


@pytest.fixture
def rooms():
    rooms = Rooms()
    assert rooms.enter(ANN) is rooms.enter(BOB) is None
    return rooms


def test_a_signal_reaches_one_tab_and_names_its_real_sender(rooms):
    assert rooms.signal(ANN, BOB) is None
    [(to, body)] = rooms.sent("signal")
    assert (to, body["from"], body["data"]) == (to_tab("bob", "tab"), "ann", "offer")


def test_no_signal_comes_from_outside_the_room_or_in_anothers_name(rooms):
    assert rooms.signal(CY, BOB)
    rooms.enter(CY, "cellar")
    assert rooms.signal(CY, BOB)
    assert rooms.signal(ANN, BOB, tab="another")
    assert rooms.signal(ANN, BOB, line="earlier")
    assert rooms.signal(ANN, BOB, **{"from": "cy"})
    assert rooms.sent("signal") == []


def test_only_a_dance_that_succeeds_lets_a_person_in(rooms):
    assert rooms.send(ARRIVE, by=CY)
    assert rooms.send("NextHoney", by=CY, room="cellar") == "No."
    assert "full" in rooms.enter(CY)
    assert rooms.seat(CY) is None


def test_an_app_holds_only_so_many_people(rooms):
    rooms.allowance = Allowance(voices=2)
    assert "Too many" in rooms.enter(CY, "cellar")
    assert rooms.enter(BOB, "cellar") is None
    assert rooms.texts == ["bob left hall"]


def test_a_person_can_be_muted_by_another_but_never_unmuted(rooms):
    assert rooms.send("HushHoney", id="bob", on=True) is None
    assert "Only they" in rooms.send("HushHoney", id="bob", on=False)
    assert rooms.seat(BOB)["muted"]
    assert rooms.send(MUTE, by=BOB, muted=False) is None
    assert not rooms.seat(BOB)["muted"]


def test_a_place_is_kept_for_a_while(rooms):
    rooms.send(by=CY, room="cellar")
    for who in (ANN, BOB):
        rooms.announce(DROPPED, by=who)
    rooms.wait(TIME_TO_RETURN_MS - 1)
    assert rooms.send(ARRIVE, by=BOB) is None
    rooms.wait(TIME_TO_ARRIVE_MS)
    assert rooms.texts == ["ann left hall", "cy left cellar"]
    assert rooms.seat(BOB)["state"] == "present"


def test_a_browser_cannot_send_what_only_the_hive_says(rooms):
    assert rooms.send(HOLD, line=rooms.seat(BOB)["line"], ms=0)
    assert rooms.send(LEFT_ROOM, room="hall")
    assert rooms.send(DROPPED)


def test_it_needs_the_permission_even_in_a_bundle_that_escaped_the_checks(rooms, monkeypatch):
    assert any("needs the permission “voice”" in each.message for each in check_format(App.parse(app_files(**PARTS))))
    monkeypatch.setitem(rooms.program.bundle, "permissions", {})
    assert "no permission" in rooms.enter(CY, "cellar")
    assert "no permission" in rooms.signal(ANN, BOB)


def test_an_example_fails_when_nobody_is_heard():
    files = sample("voice")
    path = "dances/MuteDance.dance.json"
    files[path] = files[path].replace('"${input.muted}"', "false")
    assert any("is not muted" in check.message for check in check_as_written(files) if not check.passed)


@pytest.mark.slow
def test_only_a_tab_in_a_room_is_given_relays_and_sees_who_is_there(own_server):
    secret = "s" * 32
    own_server.environment |= {"WAGGLE_TURN_URLS": "turn:127.0.0.1:3478", "WAGGLE_TURN_SECRET": secret}
    slug, plain = own_server.start().publish(SAMPLES / "voice"), own_server.publish(SAMPLES / "tasks")
    ann, bob, elsewhere = Tab(own_server, slug), Tab(own_server, slug), Tab(own_server, plain)

    def relays(tab):
        tab.send(type="relays")
        return tab.until(lambda: tab.heard("relays"))[0]["settings"]["iceServers"]

    assert ann.do("JoinHoney", name="Ann", room="Lounge") is None
    [turn] = relays(ann)
    assert base64.b64decode(turn["credential"]) == hmac.digest(secret.encode(), turn["username"].encode(), "sha1")
    assert relays(bob) == relays(elsewhere) == []
    bob.until(lambda: bob.feeds["__voiceListed"])
    assert bob.feeds[SEATS] == []
    assert "tab" not in bob.feeds["__voiceListed"][0]
    assert elsewhere.do(ARRIVE)
    assert SEATS not in elsewhere.feeds


@pytest.mark.slow
def test_the_sample_passes_and_its_owner_is_told():
    files = sample("voice")
    assert [check for check in check_app(files) if not check.passed] == []
    assert any("voice rooms" in sentence for sentence in exceptions(App.parse(files)))
