import pytest

from tests.apps import NOTE, TEXT, dance, note, shape, step, store
from tests.runtime.server import ANN, BOB, Server, person

OWN = {"read": [{"own": "owner"}], "change": [{"own": "owner"}]}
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


def test_a_record_that_does_not_fit_its_type_is_not_stored():
    short = shape("id", id=TEXT, text=TEXT | {"maxLength": 3})
    server = Server(dance(note("add", "${input.text}")), honey={"NoteHoney": short})
    assert "too long" in server.send(text="four")
    assert server.notes == []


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
