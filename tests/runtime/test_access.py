"""The plan's rules, as store steps meet them."""

import pytest

from tests.apps import dance, note, step, store
from tests.runtime.server import ANN, BOB, Server, person
from tests.runtime.test_store import ANNS, SHARED, found

OWN = {"read": [{"own": "owner"}], "change": [{"own": "owner"}]}


@pytest.mark.parametrize(
    ("role", "allowed"), [("visitor", False), ("signedIn", False), ("member", True), ("owner", True)]
)
def test_a_role_includes_those_before_it(role, allowed):
    access = {"read": ["member"], "change": []}
    assert found({}, by=person("cy", role), notes=[ANNS], access=access) == ("a" if allowed else "")


def test_an_empty_list_of_rules_shuts_out_even_the_owner():
    server = Server(dance(note("add", "x")), access={"read": [], "change": []})
    assert server.outcome(by=person("cy", "owner")) == "forbidden"


def test_own_holds_for_a_list_and_one_rule_is_enough():
    notes = [ANNS, {"id": "b", "people": ["cy", "ann"]}, {"id": "c", "people": ["anna"], "owner": "anna"}]
    assert found({}, notes=notes, access={"read": [{"own": "owner"}, {"own": "people"}], "change": []}) == "ab"


@pytest.mark.parametrize(("same", "ids"), [("room", "a"), (["id", "room"], "red")])
def test_via_follows_a_record_that_names_the_person(same, ids):
    notes = [{"id": "a", "room": "red"}, {"id": "red", "room": "blue"}, {"id": "c"}]
    seats = [{"owner": "ann", "room": "red"}, {"owner": "bob", "room": "blue"}, {"owner": "ann"}]
    access = {"read": [{"via": "seats", "same": same, "own": "owner"}], "change": []}
    assert found({}, notes=notes, seats=seats, access=access) == ids


@pytest.mark.parametrize(("by", "ids"), [(ANN, "a"), (BOB, "")])
def test_via_may_follow_the_record_whose_id_is_the_persons(by, ids):
    notes, seats = [{"id": "a", "room": "red"}, {"id": "b", "room": "blue"}], [{"id": "ann", "room": "red"}]
    access = {"read": [{"via": "seats", "same": "room", "own": "id"}], "change": []}
    assert found({}, by=by, notes=notes, seats=seats, access=access) == ids


def test_via_follows_a_value_too_long_to_be_indexed():
    rooms = ["x" * 201, "red"]
    notes = [{"id": name, "room": room} for name, room in zip("abc", [*rooms, "blue"], strict=True)]
    access = {"read": [{"via": "seats", "same": "room", "own": "owner"}], "change": []}
    assert found({}, notes=notes, seats=[{"owner": "ann", "room": room} for room in rooms], access=access) == "ab"


def test_via_sees_what_the_same_dance_wrote():
    sit = step("sit", "store.add", {"collection": "seats", "record": {"owner": "${user.id}", "room": "${input.room}"}})
    access = {"read": [], "change": [{"via": "seats", "same": "room", "own": "owner"}]}
    server = Server(dance(sit, store("add", "add", {"record": {"room": "red"}})), access=access)
    assert [server.outcome(room="blue"), server.outcome(room="red")] == ["forbidden", "done"]


def test_rules_apply_before_the_limit():
    assert found({"limit": 1}, notes=[{"id": "b", "owner": "bob"}, ANNS], access=OWN) == "a"


@pytest.mark.parametrize(
    ("access", "by", "verb", "given", "outcome"),
    [
        (OWN, BOB, "get", {"id": "a"}, "not_found"),
        (OWN, BOB, "update", {"id": "a", "set": {"text": "x"}}, "not_found"),
        (OWN, BOB, "remove", {"where": {}}, "done"),
        (OWN, BOB, "add", {"record": {"id": "a", "owner": "bob"}}, "forbidden"),
        (OWN, BOB, "put", {"record": {"id": "a", "owner": "bob"}}, "forbidden"),
        (OWN, BOB, "add", {"record": {"owner": "ann"}}, "forbidden"),
        (OWN, BOB, "put", {"records": [{"owner": "bob"}, {"owner": "ann"}]}, "forbidden"),
        (SHARED, BOB, "remove", {"id": "a"}, "forbidden"),
        (SHARED, BOB, "update", {"id": "a", "set": {"owner": "bob"}}, "forbidden"),
        (SHARED, BOB, "put", {"record": {"id": "a", "owner": "bob"}}, "forbidden"),
        (SHARED, ANN, "update", {"id": "a", "set": {"owner": "bob"}}, "forbidden"),
        (SHARED, ANN, "put", {"record": {"id": "a", "owner": "bob"}}, "forbidden"),
        (SHARED, ANN, "update", {"id": "a", "set": {"id": "b"}}, "invalid"),
        (OWN | {"change": ["visitor"]}, BOB, "put", {"record": {"id": "a"}}, "forbidden"),
        (SHARED | {"add": []}, ANN, "put", {"record": {"owner": "ann"}}, "forbidden"),
        ({"read": ["visitor"], "change": [], "add": ["visitor"]}, ANN, "put", {"record": {"id": "a"}}, "forbidden"),
    ],
)
def test_a_write_against_the_rules_changes_nothing(access, by, verb, given, outcome):
    server = Server(dance(store("do", verb, given)), notes=[ANNS], access=access)
    assert server.outcome(by=by) == outcome
    assert server.notes == [ANNS]


def test_adding_needs_no_right_to_read():
    server = Server(dance(note("add", "tip")), access={"read": [], "change": [], "add": ["visitor"]})
    server.send()
    assert server.texts == ["tip"]


def test_as_app_skips_the_rules_for_that_step_only():
    main = dance(note("one", "kept", as_="app"), note("two", "refused", onFail="end"), step("end"))
    server = Server(main, access={"read": [], "change": []})
    server.send()
    assert server.texts == ["kept"]
