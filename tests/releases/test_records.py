"""What publishing does to stored records."""

import json

import pytest

from apps.hives.models import Notification
from apps.hives.storage import DatabaseStorage
from apps.projects.changes import Refused
from apps.projects.scope import in_projects
from apps.releases import switching
from apps.releases.models import KeptPage
from tests.apps import NUMBER, OPEN, TEXT, shape
from tests.gate.written import check_as_written
from tests.releases.versions import FIRST, RENAME, RENAMED, WIDER, version


@pytest.fixture
def notes(live):
    live.publish(version())
    live.fill([{"id": "a", "text": "milk"}, {"id": "b", "text": "eggs", "done": True}])
    return live


def test_a_type_may_gain_an_optional_field(notes):
    before = notes.records()
    assert "Notes: 2 records stay as they are." in notes.publish(version(WIDER))
    notes.put("c", text="tea", rank=1)
    assert notes.records() == before | {"c": {"text": "tea", "rank": 1}}


def test_any_other_change_is_refused_without_a_migration_bee(notes):
    before = notes.hive.release_id
    with pytest.raises(Refused, match=r"“title” is now required\. It needs a migration Bee"):
        notes.publish(version(RENAMED))
    assert notes.hive.release_id == before


def test_an_empty_collection_may_take_any_type(live):
    live.publish(version())
    live.publish(version(RENAMED))
    live.put("a", title="Milk")
    assert live.records() == {"a": {"title": "Milk"}}


def test_a_migration_converts_each_record_in_place_and_keeps_the_old_ones(notes):
    assert "2 records are converted" in notes.publish(version(RENAMED, migration=RENAME))
    assert list(notes.records().items()) == [("a", {"title": "MILK"}), ("b", {"title": "EGGS", "done": True})]
    with in_projects(notes.project.id):
        assert [was["text"] for _added, was, _became in KeptPage.objects.get().entries] == ["milk", "eggs"]
        found = DatabaseStorage(notes.hive).scan("notes", [("title", "'EGGS")], newest_first=False)
        assert [row.data["id"] for row in found] == ["b"]


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("throw new Error('no eggs');", "no eggs"),
        ("return { id: 'c', title: 'x' };", "changed the record's id"),
        ("return payload;", "“title” is missing"),
        ("for (;;);", "50 million"),
    ],
)
def test_one_record_that_fails_stops_the_release_and_changes_nothing(notes, fault, said):
    before = notes.records(), notes.hive.release_id, notes.hive.version
    with pytest.raises(Refused, match=f"record “b” in “notes”, so nothing was published.*{said}"):
        notes.publish(version(RENAMED, migration=f"if (payload.id === 'b') {{ {fault} }} {RENAME}"))
    assert (notes.records(), notes.hive.release_id, notes.hive.version) == before


def test_a_migration_that_stays_in_the_app_is_never_applied_twice(live):
    def priced(price, **more):
        return shape("id", "price", id=TEXT, price=price, **more)

    cents = {"migration": "return { ...payload, price: payload.price * 100 };", "takes": priced(NUMBER)}
    live.publish(version(priced(NUMBER)))
    live.put("a", price=1.5)
    live.publish(version(priced({"type": "integer"}), **cents))
    live.publish(version(priced({"type": "integer"}), view="Again", **cents))
    with pytest.raises(Refused, match="needs a migration Bee"):
        live.publish(version(priced({"type": "integer", "maximum": 99_999}), **cents))
    live.publish(version(priced({"type": "integer"}, text=TEXT), **cents))
    assert live.records() == {"a": {"price": 150}}


def test_a_removed_collection_keeps_its_records_and_its_type(notes):
    notes.fill([{"id": "s", "text": "window"}], "seats")
    without = version(collections={"notes": "NoteHoney"})
    plan = json.loads(without["plan.json"]) | {"data": {"notes": {"description": "notes"} | OPEN}}
    assert "Seats: 1 record is no longer shown" in notes.publish(without | {"plan.json": json.dumps(plan)})
    notes.publish(without | {"plan.json": json.dumps(plan | {"name": "Later"})})
    with pytest.raises(Refused, match="stored in “seats”"):
        notes.publish(version(honey={"SeatHoney": RENAMED}))
    assert "1 kept record comes back" in notes.publish(version(files={"seed/seats.json": [{"text": "seed"}]}))
    assert notes.records("seats") == {"s": {"text": "window"}}


def test_the_owner_hears_when_stored_records_get_other_readers(live):
    live.publish(version(access={"read": ["owner"], "change": ["visitor"]}))
    assert "Now: You, the owner. Afterwards: Anyone who can open the app. " in live.publish(version())


def racing(monkeypatch, race):
    """Calls `race` after each draft is worked out, just before its commit."""
    start_up = switching.Switcher._start_up
    monkeypatch.setattr(switching.Switcher, "_start_up", lambda *given: (start_up(*given), race()))


def test_the_switch_wins_against_an_app_that_never_stops_and_warns_whoever_came_too_late(notes, monkeypatch):
    sent = []

    def race():
        sent.append(f"n{len(sent)}")
        notes.do("DropHoney", id="a")
        notes.post("GoHoney", by="bob", id=sent[-1], text="late")
        notes.work()

    racing(monkeypatch, race)
    notes.publish(version(RENAMED, migration=RENAME))
    late = {"title": "LATE"}
    assert notes.records() == {"b": {"title": "EGGS", "done": True}, "n0": late, "n1": late, "n2": late}
    with in_projects(notes.project.id):
        warning = Notification.objects.get()
    assert (len(sent), warning.to, "updated just as" in warning.body["message"]) == (4, "person:bob", True)
    notes.put("after", title="Runs")
    assert "after" in notes.records()


def test_without_the_hold_a_busy_app_would_keep_the_release_out(notes, monkeypatch):
    racing(monkeypatch, lambda: notes.put("a", text="again"))
    monkeypatch.setattr(switching.Switcher, "_hold", lambda _self: None)
    with pytest.raises(Refused, match="too busy"):
        notes.publish(version(RENAMED, migration=RENAME))


def test_an_app_runs_on_after_a_release_that_failed_while_holding_it(notes, monkeypatch):
    racing(monkeypatch, lambda: notes.put("bad", text=""))
    with pytest.raises(Refused, match="record “bad”"):
        notes.publish(version(RENAMED, migration=f"if (!payload.text) throw 1; {RENAME}"))
    notes.put("c", text="tea")
    assert notes.records()["c"] == {"text": "tea"}


@pytest.mark.parametrize(
    ("migrations", "said"),
    [
        ({"other": "UpgradeBee"}, "not a collection"),
        ({"notes": "OtherBee"}, "has no contract"),
        ({"seats": "UpgradeBee"}, "output must be SeatHoney"),
    ],
)
def test_the_gate_refuses_a_migration_that_could_not_run(migrations, said):
    files = version(RENAMED, migration=RENAME, takes=FIRST)
    files["app.json"] = json.dumps(json.loads(files["app.json"]) | {"migrations": migrations})
    [check] = check_as_written(files)
    assert said in check.message
