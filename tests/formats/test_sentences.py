"""An owner approves these sentences, so each must carry every fact of its source. The wording is free."""

import re

import pytest

from apps.formats import sentences
from apps.formats.app import App
from apps.formats.shapes import ROLES
from tests.apps import app_files, dance, step, store


def assert_tells(sentence, *facts):
    assert [fact for fact in facts if fact not in sentence] == [], sentence
    assert not re.search(r"None|%\(", sentence)


def assert_each_tells(say, table):
    """Each row is a source and its facts. No two rows may read the same."""
    said = [say(source) for source, *_facts in table]
    for sentence, (_source, *facts) in zip(said, table, strict=True):
        assert_tells(sentence, *facts)
    assert len(set(said)) == len(table)


def test_names_and_values_are_written_without_code():
    assert [sentences.spoken(name) for name in ("dueDate", "top10List", "a__b-c")] == [
        "due date",
        "top10 list",
        "a b c",
    ]
    value = {"dueDate": [1.5, "a"], "more": {"on": True, "off": {}}}
    assert sentences.plain_value(value) == "due date: (1.5; “a”), more: on: true, off: nothing"


@pytest.mark.parametrize(
    ("ms", "words"),
    [
        (0, "0 seconds"),
        (1000, "1 second"),
        (1001, "1.001 seconds"),
        (60_000, "1 minute"),
        (90_000, "90 seconds"),
        (120_000, "2 minutes"),
        (3_600_000, "1 hour"),
        (90_000_000, "25 hours"),
        (86_400_000, "1 day"),
        (172_800_000, "2 days"),
    ],
)
def test_a_duration_takes_the_largest_unit_that_is_exact(ms, words):
    assert sentences.duration(ms) == words


def test_every_rule_reads_differently():
    own, via = {"own": "madeBy"}, {"via": "roomSeats", "own": "satBy"}
    table = [
        *(([role],) for role in ROLES),
        ([], "Nobody"),
        ([own], "made by"),
        (["member", own], "Members", ", or ", "made by"),
        ([via | {"same": "roomId"}], "room seats", "sat by", "same “room id”"),
        ([via | {"same": ["code", "roomId"]}], "room seats", "sat by", "its “room id”", "one's “code”"),
    ]
    assert_each_tells(sentences.who_may, table)
    assert_tells(adding := sentences.who_may([own], adding=True), "made by")
    assert adding != sentences.who_may([own])
    assert sentences.who_may(table[-1][0], adding=True) == sentences.who_may(table[-1][0])


def test_every_step_reads_differently():
    table = [
        *(({verb: "tea"}, "Ann", "tea") for verb in ("press", "sees", "doesNotSee", "neverReceives")),
        *(({verb: "tea"}, "Ann", "tea") for verb in ("isNotified", "isNotNotified")),
        *(({verb: True}, "Ann") for verb in ("lags", "reloads", "leaves")),
        ({"fill": "Drink", "with": "tea"}, "Ann", "Drink", "tea"),
        ({"choose": "tea", "in": "Drink"}, "Ann", "Drink", "tea"),
        ({"remembers": "Drink", "as": "tea"}, "Ann", "Drink", "‹tea›"),
        ({"press": "Pay", "near": "no. ${bill}", "on": "Bob"}, "Ann", "Pay", "no. ‹bill›", "Bob"),
        ({"wait": 120_000}, "2 minutes"),
    ]
    assert_each_tells(lambda fields: sentences.step_sentence({"who": "Ann"} | fields), table)


def test_the_setting_names_the_time_and_everyone_who_is_more_than_they_seem():
    steps = [{"who": name, "reloads": True} for name in ("Owner", "Vic", "Ann")]
    assert sentences.setting({"steps": steps}) == []
    people = {"Ann": "signedIn", "Bob": "member", "Cy": "owner"}
    said = sentences.setting({"steps": steps, "people": people, "now": "2030-01-07T09:30+01:00"})
    facts = [("Ann", "signed in"), ("Bob", "member"), ("Cy", "owner"), ("2030-01-07 08:30",)]
    for sentence, each in zip(said, facts, strict=True):
        assert_tells(sentence, *each)


def exceptions(*steps, feed=(), plan=(), **fields):
    dances = {"MainDance": dance(step("plain"), *steps, **fields), "ChildDance": dance(step("plain"))}
    app = App.parse(app_files(dances=dances, feeds={"shown": {"collection": "notes"} | dict(feed)}))
    app.all("plan")["plan.json"] |= {"actions": {"MainDance": "Pay", "ChildDance": "Refund"}} | dict(plan)
    return sentences.exceptions(app)


def test_an_app_that_keeps_to_the_rules_has_no_exceptions():
    assert exceptions(store("read", "find", {}), step("call", "ChildDance"), step("idle", as_="app")) == []


def test_every_step_that_skips_the_rules_is_shown_with_its_power_and_reason():
    def told(alias):
        [sentence] = exceptions(step("idle", as_="app"), step("because", alias, {"collection": "oldNotes"}, as_="app"))
        assert_tells(sentence, "Pay", "because")
        return sentence

    table = [(f"store.{verb}", "old notes") for verb in ("add", "put", "update", "remove")]
    assert_each_tells(told, [*table, ("store.find", "read “old notes”"), ("ChildDance", "Refund"), ("queen-bee",)])


def test_every_other_way_round_the_rules_is_shown():
    def told(parts):
        [sentence] = exceptions(**parts)
        return sentence

    as_app = {"as": "app"}
    table = [
        ({"log": "detail"}, "Pay"),
        ({"schedule": {"interval": 1000}}, "Pay", "schedule"),
        ({"plan": {"permissions": ["queen-bee"]}},),
        ({"feed": as_app}, "notes", "everything"),
        ({"feed": as_app | {"fields": ["dueDate"]}}, "notes", "“id”, “due date”"),
        ({"feed": as_app | {"totals": {"by": "roomId"}}}, "notes", "totals", "room id"),
        ({"feed": as_app | {"where": {"room": "red"}}}, "notes", "everything", "room: “red”"),
    ]
    assert_each_tells(told, table)


def test_a_case_names_all_that_is_given_and_what_is_expected():
    contract, then = {"errors": {"late": "It is too late."}}, [{"type": "NextHoney", "payload": "second"}]
    table = [
        ({"output": "whole"}, "first", "whole"),
        ({"like": {"part": 1}, "then": then}, "first", "second", "part: 1"),
        ({"error": "late"}, "first", "It is too late."),
    ]
    assert_each_tells(lambda test: sentences.case_sentence(contract, {"input": "first"} | test), table)
