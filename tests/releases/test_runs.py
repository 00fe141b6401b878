"""What publishing does to waiting runs, schedules and the inbox."""

import pytest

from tests.apps import END, NUMBER, TEXT, bee, dance, shape, step, store
from tests.releases.versions import RENAME, RENAMED, WIDER, version

ASK = shape("id", id=TEXT)


def seat(name, text, **fields):
    return store(name, "put", {"collection": "seats", "record": {"id": "${input.id}", "text": text}}, **fields)


def asking(*more, body="return payload;", child="done", dances=(), honey=(), **options):
    """AskDance waits for NextHoney, then calls a Bee and a child, which takes a seat."""
    wait = step(
        "wait",
        triggeredBy=["NextHoney", "__Terminate__"],
        onSuccess={"on": "${eventType}", "cases": {"NextHoney": "think"}, "otherwise": "tidy"},
    )
    steps = [wait, step("think", "ThinkBee", "${input}"), step("child", "SeatDance", "${input}", onSuccess=END)]
    own = {
        "AskDance": dance(*steps, seat("tidy", "ended by ${event.reason}"), input="AskHoney"),
        "SeatDance": dance(seat("take", child), input="TakeHoney"),
    }
    types = {"AskHoney": ASK, "TakeHoney": ASK, "NextHoney": shape()} | dict(honey)
    files = bee("ThinkBee", body, "AskHoney", "AskHoney") | options.pop("files", {})
    return version(*more, dances=own | dict(dances), honey=types, files=files, **options)


@pytest.fixture
def asked(live):
    live.publish(asking())
    live.do("AskHoney", id="a")
    return live


def test_a_run_carries_on_when_only_what_it_does_not_use_changes(asked):
    assert "1 action that is under way carries on." in asked.publish(asking(WIDER, view="New"))
    asked.do("NextHoney")
    assert asked.records("seats") == {"a": {"text": "done"}}


def _rules():
    files = asking()
    return files | {
        "plan.json": files["plan.json"].replace('"seats", "read": ["visitor"]', '"seats", "read": ["member"]')
    }


@pytest.mark.parametrize(
    "changed",
    [
        pytest.param(asking(body="return { ...payload };"), id="bee"),
        pytest.param(asking(child="finished"), id="child"),
        pytest.param(asking(honey={"NextHoney": shape(rank=NUMBER)}), id="honey"),
        pytest.param(asking(honey={"SeatHoney": WIDER}), id="record type"),
        pytest.param(_rules(), id="rules"),
    ],
)
def test_a_run_cleans_up_and_ends_when_something_that_it_uses_changes(asked, changed):
    assert "1 action that is under way is stopped" in asked.publish(changed)
    assert (asked.waiting(), asked.records("seats")) == ([], {"a": {"text": "ended by release"}})


def test_the_count_includes_runs_that_end_with_their_parent(live):
    def family(**top):
        wait = step("wait", triggeredBy="NextHoney")
        spawn = step("spawn", "LeafDance", multiplicity={"source": [1, 2], "inputTemplate": {}, "wait": False})
        return {
            "TopDance": dance(step("call", "MiddleDance", {}), input="EmptyHoney", **top),
            "MiddleDance": dance(spawn, wait, input="MiddleHoney"),
            "LeafDance": dance(wait, input="LeafHoney"),
        }

    honey = {"MiddleHoney": shape(), "LeafHoney": shape()}
    live.publish(version(dances=family(), honey=honey))
    live.do("EmptyHoney")
    assert live.waiting() == ["LeafDance", "LeafDance", "TopDance"]
    said = live.publish(version(dances=family(timeout=10**7), honey=honey))
    assert ("2 actions that are under way are stopped" in said, "carr" in said, live.waiting()) == (True, False, [])


def test_what_a_clean_up_writes_is_converted_too(live):
    farewell = store("bye", "put", {"record": {"id": "last", "text": "bye"}})
    waits = {"StayDance": dance(step("wait", triggeredBy="__Terminate__"), farewell, input="EmptyHoney")}
    live.publish(version(dances=waits))
    live.do("EmptyHoney")
    live.publish(version(RENAMED, migration=RENAME))
    assert live.records() == {"last": {"title": "BYE"}}


def test_honey_in_the_inbox_runs_under_the_release_that_it_was_sent_to(asked):
    asked.post("GoHoney", id="n", text="waiting")
    asked.post("NextHoney")
    asked.post("DropHoney", id="none")
    asked.publish(asking(RENAMED, migration=RENAME, child="new"))
    asked.work()
    assert (asked.records(), asked.records("seats")) == ({"n": {"title": "WAITING"}}, {"a": {"text": "done"}})


def test_honey_for_unchanged_dances_waits_for_the_new_release(asked):
    asked.post("NextHoney")
    asked.publish(asking(WIDER))
    assert asked.records("seats") == {}
    asked.work()
    assert asked.records("seats") == {"a": {"text": "done"}}


def test_each_schedule_has_one_next_turn_afterwards(live):
    def scheduled(**intervals):
        tick = store("tick", "find", {})
        return {
            name: dance(tick, input=None, startedBy=None, schedule={"interval": ms}) for name, ms in intervals.items()
        }

    live.publish(version(dances=scheduled(KeptDance=10**7, MovedDance=10**7, GoneDance=10**7)))
    said = live.publish(version(WIDER, dances=scheduled(KeptDance=10**7, MovedDance=10**8, NewDance=10**7)))
    assert live.waiting() == ["KeptDance", "MovedDance", "NewDance"]
    assert "none is stopped" in said
