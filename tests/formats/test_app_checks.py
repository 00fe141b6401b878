"""The rules that hold between an app's files, outside its Dances."""

import pytest

from apps.formats.app import App
from apps.formats.stored import migration_between, migration_problems
from tests.apps import NOTE, NUMBER, TEXT, app_files, bee, shape, step
from tests.formats.faults import amended, assert_named, main, problems

PLAIN, WITH_BEE = app_files(), app_files(files=bee("ABee", "return {};"))
CONTRACT, TESTS, EXAMPLE = "bees/ABee/contract.json", "bees/ABee/tests.json", "examples/one.json"
PAGE = (shape(text=TEXT), {})
SEAT = shape("id", id=TEXT, chair=TEXT, sitter=TEXT)


def rule(act="read", **fields):
    """A rule of the notes. Here the seats share no field with them but the id."""
    files = app_files(access={"read": [], "change": [], act: [fields]}, honey={"SeatHoney": SEAT})
    return amended(files, "app.json", collections={"notes": "NoteHoney", "seats": "SeatHoney"})


def feed(**fields):
    return app_files(feeds={"mine": {"collection": "notes"} | fields}, page=PAGE)


def case(receives=(), **fields):
    files = amended(WITH_BEE, CONTRACT, errors={"late": "Too late."}, receives=list(receives))
    return amended(files, TESTS, examples=[{"description": "A case", "input": {}} | fields])


def without(path, files=WITH_BEE):
    return {name: text for name, text in files.items() if name != path}


def migrating(collection="notes", name="ABee", **contract):
    return amended(amended(WITH_BEE, CONTRACT, **contract), "app.json", migrations={collection: name})


def steps(*each):
    return app_files(steps=[{"who": "Ann"} | fields for fields in each])


FAULTS = {
    "via nothing": (rule(via="lost", same="id", own="id"), "plan.json", "“notes” goes via “lost”"),
    "unknown permission": (amended(PLAIN, "plan.json", permissions=["fly"]), "plan.json", "“fly”"),
    "no example": (without(EXAMPLE), "examples/", "no example"),
    "no app.json": (without("app.json"), "app.json", "is missing"),
    "no code": (without("bees/ABee/bee.js"), "bees/ABee/bee.js", "is missing"),
    "no tests": (without(TESTS), TESTS, "is missing"),
    "no contract": (without(CONTRACT), CONTRACT, "is missing"),
    "stray code": (PLAIN | {"bees/ABee/bee.js": ""}, CONTRACT, "is missing"),
    "stray tests": (PLAIN | {TESTS: WITH_BEE[TESTS]}, CONTRACT, "is missing"),
    "stray properties": (PLAIN | {"bees/ABee/properties.js": ""}, CONTRACT, "is missing"),
    "a view of its own": (app_files(honey={"ViewHoney": shape()}), "honey/ViewHoney.json", "ViewHoney is built in"),
    "another ErrorHoney": (app_files(honey={"ErrorHoney": shape()}), "honey/ErrorHoney.json", "is built in"),
    "contract of no Honey": (amended(WITH_BEE, CONTRACT, receives=["LostHoney"]), CONTRACT, "“LostHoney”"),
    "Bee named as a Dance": (
        main(step("a"), parts={"files": bee("MainDance", "")}),
        "bees/MainDance/contract.json",
        "same name",
    ),
    "scenario of no Dance": (
        app_files(
            files={
                "dances/Lost.test.dance.json": {"scenarios": [{"description": "A", "expectedTrace": {"error": "x"}}]}
            }
        ),
        "dances/Lost.test.dance.json",
        "no Dance called “Lost”",
    ),
    "unplanned collections": (amended(PLAIN, "app.json", collections={}), "app.json", "notes, seats"),
    "collection of no Honey": (without("honey/NoteHoney.json"), "app.json", "honey/NoteHoney.json"),
    "page of no Honey": (without("honey/PageHoney.json", app_files(page=PAGE)), "app.json", "honey/PageHoney.json"),
    "address of no field": (app_files(page=(*PAGE, "lost")), "app.json", "PageHoney has no field “lost”"),
    "record with no id": (app_files(honey={"NoteHoney": shape()}), "app.json", "Collection “notes”", "needs an “id”"),
    "number as an id": (app_files(honey={"NoteHoney": shape(id=NUMBER)}), "app.json", "needs an “id”"),
    "change rule on no field": (rule("change", own="lost"), "app.json", "no field “lost”"),
    "add rule on no field": (rule("add", own="lost"), "app.json", "no field “lost”"),
    "via from no field": (rule(via="seats", same="chair", own="sitter"), "app.json", "NoteHoney has no field “chair”"),
    "via to no field": (rule(via="seats", same="room", own="sitter"), "app.json", "SeatHoney has no field “room”"),
    "via of no owner": (rule(via="seats", same="id", own="owner"), "app.json", "SeatHoney has no field “owner”"),
    "feed of no collection": (feed(collection="lost"), "app.json", "Feed “mine”", "notes, seats"),
    "feed of no field": (feed(fields=["lost"]), "app.json", "no field “lost”"),
    "search in no field": (feed(search={"text": "x", "in": ["lost"]}), "app.json", "no field “lost”"),
    "search for nothing": (feed(search={"text": "${page.lost}", "in": ["text"]}), "app.json", "there is no “lost”"),
    "totals of no field": (feed(totals={"by": "room", "sum": "lost"}), "app.json", "no field “lost”"),
    "order by nothing": (feed(orderBy={"optional": "${page.lost}"}), "app.json", "there is no “lost”"),
    "order by count with no totals": (feed(orderBy="count"), "app.json", "no field “count”"),
    "limit that is text": (feed(limit="${page.text}"), "app.json", "“limit” is of type string"),
    "operator beside a field": (feed(where={"rank": {"gt": 1, "eq": 1}}), "app.json", "“where.rank” must be"),
    "two expectations": (case(output={}, error="late"), TESTS, "exactly one of"),
    "bare payload": (case(["GoHoney", "NextHoney"], output={}, then=[{}]), TESTS, "{type, payload}"),
    "Honey not received": (case(output={}, then=[{"type": "GoHoney", "payload": {}}]), TESTS, "sends GoHoney"),
    "unlisted error": (case(error="lost"), TESTS, "“lost”"),
    "migration of no collection": (migrating("lost"), "app.json", "“lost”, which is not a collection"),
    "migration by no Bee": (migrating(name="LostBee"), "app.json", "bees/LostBee/contract.json"),
    "migration to another type": (migrating(), "app.json", "must be NoteHoney"),
    "migration that waits": (migrating(output="NoteHoney", receives=["GoHoney"]), "app.json", "cannot wait"),
    "unreadable now": (app_files(now="noon"), EXAMPLE, "cannot be read"),
    "now too early": (app_files(now="1969-12-31T23:59"), EXAMPLE, "between the years"),
    "now too late": (app_files(now="2200-01-01"), EXAMPLE, "between the years"),
    "fill with nothing": (steps({"sees": "x"}, {"fill": "x"}), EXAMPLE, "Step 2 needs “with”"),
    "field of another verb": (steps({"sees": "x", "in": "y"}), EXAMPLE, "“in” beside “sees”"),
}

LEGAL = {
    "via between two fields": rule(via="seats", same=["room", "chair"], own="sitter"),
    "feed of the page, person and time": feed(where={"text": "${page.text}", "owner": "${user.id}", "rank": "${now}"}),
    "totals by count": feed(totals={"by": "room"}, orderBy="-count"),
    "totals by sum": feed(totals={"by": "room", "sum": "rank"}, orderBy="sum"),
    "totals as added": feed(totals={"by": "room"}),
    "listed error": case(error="late"),
    "like": case(like={"text": "x"}),
    "bare payload of the only type": case(["GoHoney"], output={}, then=[{}, {"type": "GoHoney", "payload": {}}]),
    "the first moment": app_files(now="1970-01-01"),
    "remembered name": steps({"remembers": "Code", "as": "code"}, {"sees": "${code}", "on": "Bob"}),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_between_files_is_named(name):
    assert_named(*FAULTS[name])


@pytest.mark.parametrize("name", LEGAL)
def test_files_that_agree_are_accepted(name):
    assert problems(LEGAL[name]) == []


RANKED, WORDED = shape("id", id=TEXT, rank=NUMBER), shape("id", id=TEXT, rank=TEXT)
EITHER = shape("id", id=TEXT, rank={"type": ["number", "string"]})


def release(stored, migrates=None):
    honey = {"NoteHoney": stored, "OldHoney": migrates or stored}
    files = app_files(honey=honey, files=bee("ABee", "", takes="OldHoney", gives="NoteHoney"))
    return App.parse(amended(files, "app.json", migrations={"notes": "ABee"} if migrates else {}))


@pytest.mark.parametrize(
    ("old", "new", "converted", "refused"),
    [
        (release(RANKED), release(NOTE), False, False),
        (release(RANKED), release(WORDED), False, True),
        (release(RANKED), release(WORDED, RANKED), True, False),
        (release(RANKED), release(NOTE, RANKED), True, False),
        (release(RANKED), release(RANKED, RANKED), False, False),
        (release(NOTE), release(WORDED, RANKED), False, True),
        (release(RANKED), release(WORDED, EITHER), True, False),
        (release(RANKED), release(NOTE, EITHER), False, False),
        (release(RANKED, WORDED), release(WORDED, EITHER), True, False),
        (release(RANKED, EITHER), release(WORDED, EITHER), False, True),
    ],
)
def test_live_records_fit_the_new_type_or_are_converted_once(old, new, converted, refused):
    assert migration_between(old, new, "notes") == ("ABee" if converted else None)
    found = [str(each) for each in migration_problems({"notes": old, "dropped": old}, new)]
    assert [each.startswith("app.json: ") and "“notes”" in each for each in found] == [True] * refused
