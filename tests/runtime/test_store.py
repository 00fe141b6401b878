import re

import pytest

from apps.runtime.overlay import Overlay
from apps.runtime.storage import MemoryStorage
from apps.runtime.store import MAX_ID_LENGTH, StoreStep
from tests.apps import NOTE, TEXT, dance, note, shape, step, store
from tests.runtime.server import ANN, BOB, Server

SHARED = {"read": ["visitor"], "change": [{"own": "owner"}]}
ANNS = {"id": "a", "text": "Ann's", "owner": "ann"}
RANKED = [
    {"id": "a", "rank": 2, "people": ["ann"], "text": "pear"},
    {"id": "b", "rank": 1, "people": [], "text": "Quince"},
    {"id": "c", "rank": 3, "text": "apple"},
    {"id": "d"},
]


def found(given, by=ANN, **parts):
    """The ids that a store.find gives."""
    send = {"to": "everyone", "honey": {"type": "FoundHoney", "payload": {"records": "${steps.find.records}"}}}
    main = dance(store("find", "find", given), step("tell", "hive.send", send))
    server = Server(main, honey={"FoundHoney": shape(records={"type": "array", "items": NOTE})}, **parts)
    assert server.send(by=by) is None
    return "".join(each["id"] for each in server.sent("honey")[0].body["honey"]["payload"]["records"])


@pytest.mark.parametrize(
    ("given", "ids"),
    [
        ({}, "abcd"),
        ({"where": {"rank": 2}}, "a"),
        ({"where": {"rank": 2.0}}, "a"),
        ({"where": {"rank": None}}, "d"),
        ({"where": {"rank": {"not": 2}}}, "bcd"),
        ({"where": {"rank": {"in": [1, 3, None]}}}, "bcd"),
        ({"where": {"rank": {"in": []}}}, ""),
        ({"where": {"rank": {"lt": 2}}}, "b"),
        ({"where": {"rank": {"lte": 2}}}, "ab"),
        ({"where": {"rank": {"gt": 2}}}, "c"),
        ({"where": {"rank": {"gte": 2}}}, "ac"),
        ({"where": {"rank": {"gt": 1, "lt": 3}}}, "a"),
        ({"where": {"text": {"lt": "q"}}}, "ac"),
        ({"limit": 0}, ""),
        ({"where": {"people": {"contains": "${user.id}"}}}, "a"),
        ({"where": {"rank": "${input.rank?}"}}, "abcd"),
        ({"orderBy": "-added"}, "dcba"),
        ({"orderBy": "-rank", "limit": 2}, "ca"),
        ({"orderBy": "text"}, "dcab"),
    ],
)
def test_find_selects_and_orders(given, ids):
    assert found(given, notes=RANKED) == ids


def test_find_has_no_default_limit():
    assert found({}, notes=[{"id": f"{n:03}"} for n in range(250)]).endswith("249")


def test_a_value_shaped_like_an_operator_stays_a_value():
    main = dance(store("drop", "remove", {"where": {"text": "${input.text}"}}))
    server = Server(main, notes=[ANNS], honey={"GoHoney": shape(text={"anyOf": [TEXT, shape(**{"not": TEXT})]})})
    assert server.outcome(text={"not": "anything"}) == "done"
    assert server.notes == [ANNS]


def test_a_value_shaped_like_a_template_stays_a_value():
    server = Server(dance(note("add", "${input.text}")))
    server.send(text="${user.id}")
    assert server.texts == ["${user.id}"]


def test_where_can_compare_with_an_object():
    notes = [{"id": "a", "at": {"x": "1"}}, {"id": "b", "at": {"x": "2"}}]
    main = dance(store("drop", "remove", {"where": {"at": {"x": "${input.text}"}}}))
    server = Server(main, notes=notes, honey={"NoteHoney": shape("id", id=TEXT, at=shape(x=TEXT))})
    server.send(text="1")
    assert server.notes == notes[1:]


def test_add_fills_an_id_and_refuses_one_that_exists():
    server = Server(dance(store("add", "add", {"record": {"id": "${input.id?}"}})))
    assert [server.outcome(), server.outcome(), server.outcome(id="a"), server.outcome(id="a")][2:] == [
        "done",
        "exists",
    ]
    assert [len(each["id"]) for each in server.notes] == [24, 24, 1]


@pytest.mark.parametrize(
    ("verb", "given", "outcome"),
    [
        ("get", {"id": "z"}, "not_found"),
        ("get", {"where": {"text": "z"}}, "not_found"),
        ("update", {"id": "z", "set": {"rank": 1}}, "not_found"),
        ("remove", {"id": "z"}, "not_found"),
        ("remove", {"id": "${input.id?}"}, "not_found"),
        ("update", {"where": {"text": "z"}, "set": {"rank": 1}}, "done"),
        ("remove", {"where": {"text": "z"}}, "done"),
    ],
)
def test_only_a_missing_id_or_a_get_is_not_found(verb, given, outcome):
    server = Server(dance(store("do", verb, given)), notes=[ANNS])
    assert server.outcome() == outcome
    assert server.notes == [ANNS]


def test_put_replaces_in_place_and_adds_the_rest():
    server = Server(dance(store("put", "put", {"records": [{"id": "b"}, {"id": "a", "rank": 1}]})), notes=[ANNS])
    server.send()
    assert server.notes == [{"id": "a", "rank": 1}, {"id": "b"}]


def test_update_counts_the_records():
    main = dance(
        store("all", "update", {"where": {"rank": {"gt": 1}}, "set": {"text": "high"}}),
        note("say", "${steps.all.count} changed"),
    )
    server = Server(main, notes=RANKED)
    server.send()
    assert server.texts == ["high", "Quince", "high", None, "2 changed"]


@pytest.mark.parametrize(
    ("verb", "given"),
    [
        ("add", {"record": {"text": "${input.text}"}}),
        ("put", {"record": {"id": "a", "text": "${input.text}"}}),
        ("update", {"id": "a", "set": {"text": "${input.text}"}}),
    ],
)
def test_a_record_that_does_not_fit_its_type_is_not_stored(verb, given):
    short = shape("id", id=TEXT, text=TEXT | {"maxLength": 3})
    server = Server(dance(store("do", verb, given)), notes=[{"id": "a"}], honey={"NoteHoney": short})
    assert "too long" in server.send(text="four")
    assert server.notes == [{"id": "a"}]


@pytest.mark.parametrize(
    ("verb", "given", "path", "text"),
    [
        ("get", {"where": {"rank": {"gt": 0}}}, "record.id", "a"),
        ("find", {"where": {"rank": {"gt": 1}}}, "count", "2"),
        ("put", {"record": {"id": "e"}}, "record.id", "e"),
        ("put", {"records": [{"id": "e"}, {"id": "f"}]}, "records.1.id", "f"),
    ],
)
def test_a_later_step_reads_the_result(verb, given, path, text):
    server = Server(dance(store("do", verb, given), note("say", f"=${{steps.do.{path}}}")), notes=RANKED)
    server.send()
    assert server.texts[-1] == f"={text}"


@pytest.mark.parametrize(("order", "ids"), [("added", "abzy"), ("-added", "yzba")])
def test_a_dance_finds_its_own_writes_in_their_places(order, ids):
    put = store("put", "put", {"records": [{"id": "z"}, {"id": "y"}, {"id": "a"}]})
    said = "".join(f"${{steps.find.records.{index}.id}}" for index in range(4))
    find = store("find", "find", {"orderBy": order})
    server = Server(dance(put, find, note("say", said)), notes=RANKED[:2])
    server.send()
    assert server.texts[-1] == ids


def test_a_removal_is_undone_with_the_step_that_failed():
    child = dance(store("drop", "remove", {"id": "a"}), store("get", "get", {"id": "a"}), input=None)
    main = dance(step("call", "ChildDance", {}, onFail="end"), step("end"))
    server = Server(main, dances={"ChildDance": child}, notes=[ANNS])
    assert (server.outcome(), server.notes) == ("done", [ANNS])


def stepped(verb, given, user=None, room=1):
    """One step on its own, given what only a Bee could compute: the static checks refuse it when it is written out."""
    overlay = Overlay(MemoryStorage(), 0)
    overlay.write("notes", "a", None, ANNS)
    return StoreStep(overlay, "notes", SHARED, user, lambda: "new", 1 + room).run(f"store.{verb}", given)


@pytest.mark.parametrize(
    ("verb", "given"),
    [
        ("find", {"orderBy": 1}),
        ("find", {"limit": -1}),
        ("find", {"limit": "1"}),
        ("put", {"records": {}}),
        ("put", {"records": [1]}),
        ("add", {"record": {"id": 1}}),
        ("update", {"id": "a", "set": 1}),
    ],
)
def test_a_computed_input_of_the_wrong_kind_fails_with_a_detail_for_the_builder(verb, given):
    error = stepped(verb, given)["error"]
    assert error["code"] == "invalid"
    assert error["detail"].endswith(".") and error["message"].endswith(".")


@pytest.mark.parametrize(
    ("code", "verb", "given", "options"),
    [
        ("not_found", "get", {"id": "b"}, {}),
        ("exists", "add", {"record": ANNS}, {}),
        ("forbidden", "remove", {"id": "a"}, {"user": BOB}),
        ("quota", "add", {"record": {}}, {"room": 0}),
        ("invalid", "add", {"record": {"id": "x" * (MAX_ID_LENGTH + 1)}}, {}),
    ],
)
def test_a_refusal_is_a_sentence_for_the_person(code, verb, given, options):
    error = stepped(verb, given, **options)["error"]
    assert (error.keys(), error["code"]) == ({"code", "message"}, code)
    assert re.fullmatch(r"[A-Z][^%]+\.", error["message"])


def test_the_longest_id_and_a_huge_limit_are_accepted():
    assert "result" in stepped("add", {"record": {"id": "x" * MAX_ID_LENGTH}})
    assert stepped("find", {"limit": 1e300})["result"]["count"] == 1
