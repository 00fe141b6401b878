import pytest

from apps.formats.app import App
from apps.gate.stages import check_plan
from tests.apps import END, NUMBER, TEXT, app_files, bee, dance, note, shape, step, store
from tests.formats.faults import MAIN, assert_named, main, problems
from tests.gate.written import check_as_written

COUNTER = {
    "honey": {"CountHoney": shape("count", count=NUMBER)},
    "files": bee("CountBee", "return {};", takes="CountHoney"),
}
CHOICE = {"NoteHoney": shape("id", id=TEXT, rank={"type": "integer", "enum": [1, 2]})}


def with_schema(schema):
    return app_files(honey={"OddHoney": schema})


def with_feed(**feed):
    return app_files(feeds={"notes": {"collection": "notes"} | feed}, honey=CHOICE)


def with_steps(*steps):
    return app_files(steps=list(steps))


def with_file(path, content):
    return app_files(files={path: content})


FAULTS = {
    "dangling step": (main(step("a", onSuccess="b")), MAIN, "“b”, which does not exist. Name an existing step"),
    "dangling onFail": (main(step("a", onFail="b")), MAIN, "“b”, which does not exist"),
    "dangling case": (main(step("a", onSuccess={"on": "x", "cases": {"x": "b"}})), MAIN, "“b”, which does not"),
    "unreachable step": (main(step("a", onSuccess=END), step("b")), MAIN, "“b” is unreachable. Steps do not run"),
    "repeated id": (main(step("a"), step("a")), MAIN, "Give each its own"),
    "loop": (main(step("a"), step("b", onSuccess="a")), MAIN, "loop with no wait. Put a wait in it"),
    "loop by failure": (main(note("a", "x", onFail="a")), MAIN, "loop with no wait"),
    "dangling fork": (main(step("a", fork=["b"])), MAIN, "“b”, which does not exist"),
    "dangling rollback": (main(step("a", rollback="b")), MAIN, "“b”, which does not exist"),
    "dangling retry": (main(step("a"), retry={"maxRetries": 1, "step": "b"}), MAIN, "starts again at “b”"),
    "loop by fork": (main(step("a", fork=["a"])), MAIN, "loop with no wait"),
    "pin of nothing": (main(step("a"), bees=[{"name": "LostBee"}]), MAIN, "“LostBee”, which this app does not have"),
    "pin of another version": (
        main(step("a"), version="2", dances=[{"name": "MainDance", "version": "1"}]),
        MAIN,
        "at version 1, but the app has 2",
    ),
    "step type unlike its Bee's": (
        main(step("a", "CountBee", {"count": 1}, output="CountHoney"), parts=COUNTER),
        MAIN,
        "Its “output” is CountHoney, but that of CountBee is GoHoney",
    ),
    "multiplicity of a Bee": (
        main(step("a", "CountBee", multiplicity={"source": "$.people"}), parts=COUNTER),
        MAIN,
        "“alias” must name a Dance",
    ),
    "queen without permission": (main(step("a", "queen-bee", {"action": "list"})), MAIN, "needs the permission"),
    "screen that is no Bee's name": (
        with_file("app.json", {"screen": "../A Bee"}),
        "app.json",
        "not the name of a Bee",
    ),
    "loop round a wait": (
        main(step("a", triggeredBy="NextHoney"), step("b", onSuccess={"on": "x", "cases": {"x": "a", "y": "b"}})),
        MAIN,
        "loop with no wait",
    ),
    "child of itself": (main(step("a", "MainDance")), MAIN, "call each other in a circle"),
    "result misfit": (main(note("a", "x"), step("b", "CountBee"), parts=COUNTER), MAIN, "lacks the field “count”"),
    "with misfit": (main(step("a", "CountBee", {"count": "${input.text}"}), parts=COUNTER), MAIN, "must be number"),
    "record misfit": (main(note("a", "${input.rank}")), MAIN, "“record.text” is of type number, but must be string"),
    "unknown record field": (main(store("a", "add", {"record": {"size": 1}})), MAIN, "“size”, which its type lacks"),
    "output misfit": (main(note("a", "x"), output="ErrorHoney"), MAIN, "“output” lacks the field “code”"),
    "System Bee misfit": (main(note("a", "x"), step("b", "notify")), MAIN, "written out as {to, message}"),
    "unknown path": (main(note("a", "${input.txt}")), MAIN, "there is no “txt”"),
    "later step": (main(note("a", "${steps.b.record.text}"), note("b", "x")), MAIN, "there is no “b”"),
    "page on the server": (main(note("a", "${page.text}")), MAIN, "there is no “page”"),
    "operator in a template": (main(note("a", "${input.rank + 1}")), MAIN, "anything computed needs a Bee"),
    "computed collection": (main(store("a", "find", {"collection": "${input.id}"})), MAIN, "must be written out"),
    "computed where": (main(store("a", "find", {"where": "${input}"})), MAIN, "must be written out"),
    "unknown Bee": (main(step("a", "LostBee")), MAIN, "Add bees/LostBee/contract.json"),
    "unknown Honey": (main(step("a"), input="LostHoney"), MAIN, "Add honey/LostHoney.json"),
    "onFail and refuse": (main(step("a", onFail="b", refuse="No."), step("b")), MAIN, "Keep one"),
    "match on no field": (main(step("a", triggeredBy="NextHoney", match={"size": 1})), MAIN, "“size”"),
    "store in a browser": (main(note("a", "x"), runsOn="browser"), MAIN, "works only where “runsOn” is “server”"),
    "the Hive's Honey": (
        main(step("a", "hive.send", {"to": "here", "honey": {"type": "__Left__"}})),
        MAIN,
        "Only the Hive sends",
    ),
    "bad cron": (main(step("a"), schedule={"cron": "daily"}), MAIN, "The schedule cannot be read"),
    "bad zone": (main(step("a"), schedule={"cron": "0 9 * * *", "timezone": "Europe"}), MAIN, "its time zone is not"),
    "endless wait": (with_steps({"wait": 10**15}), "examples/one.json", "Shorten them"),
    "unprintable text": (main(step("a", onSuccess="\ud800\0")), MAIN, r"“\ud800\x00”, which does not exist"),
    "action with no Dance": (main(step("a"), parts={"files": {MAIN: None}}), MAIN, "no Dance does it. Write this"),
    "Dance with no action": (with_file(MAIN, dance(step("a"))), MAIN, "not among the plan's actions"),
    "untyped object": (with_schema(shape(x={"type": "object"})), "honey/OddHoney.json", "untyped object. List its"),
    "open object": (with_schema(shape() | {"additionalProperties": True}), "honey/OddHoney.json", "untyped object"),
    "untyped value": (with_schema(shape(x={})), "honey/OddHoney.json", "has no type"),
    "unknown keyword": (with_schema(shape(x=TEXT | {"format": "date"})), "honey/OddHoney.json", "“format”"),
    "unknown operator": (with_feed(where={"rank": {"eq": 1}}), "app.json", "use one of: not, in"),
    "unknown feed field": (with_feed(orderBy="-size"), "app.json", "has no field “size”"),
    "impossible value": (with_feed(where={"rank": 3}), "app.json", "must be one of: 1, 2"),
    "bound of another kind": (with_feed(where={"rank": {"lt": "x"}}), "app.json", "must be number"),
    "rule on no field": (app_files(access={"read": [{"own": "boss"}], "change": []}), "app.json", "no field “boss”"),
    "initial page": (app_files(page=(shape("x", x=TEXT), {})), "app.json", "“page.initial” is wrong"),
    "seed misfit": (with_file("seed/notes.json", [{"rank": "x"}]), "seed/notes.json", "must be a number"),
    "seed ids": (with_file("seed/notes.json", [{"id": "a"}] * 2), "seed/notes.json", "Each id must be"),
    "two verbs": (with_steps({"who": "A", "sees": "x", "press": "x"}), "examples/one.json", "exactly one of"),
    "unknown name": (with_steps({"who": "A", "sees": "${code}"}), "examples/one.json", "no earlier step remembers"),
    "broken JSON": (with_file("app.json", "{"), "app.json", "not valid JSON"),
    "broken script": (with_file("bees/ScreenBee/bee.js", "class {"), "bees/ScreenBee/bee.js", "cannot be loaded"),
    "missing screen": (with_file("bees/ScreenBee/bee.js", None), "bees/ScreenBee/bee.js", "is missing. Write it"),
    "stray file": (with_file("dances/Main.json", {}), "dances/Main.json", "Rename it"),
    "no files": ({}, "plan.json", "is missing"),
}

LEGAL = {
    "loop through a wait": main(step("a", triggeredBy="NextHoney"), note("b", "x", onSuccess="a")),
    "loop through the clock": main(note("a", "x"), step("b", "clock.wait", {"ms": 5}, onSuccess="a")),
    "loop through a child's wait": app_files(
        dances={
            "MainDance": dance(step("a", "ChildDance", onSuccess="a")),
            "ChildDance": dance(step("a", "clock.wait", {"ms": 5}), input=None),
        }
    ),
    "optional path with no value": main(note("a", "${error.message?}")),
    "System Bee fed by the input": main(step("a", "dance.fail"), input="ErrorHoney"),
    "short interval": main(step("a"), schedule={"interval": 500}),
    "stated name and version": main(step("a"), name="MainDance", version="1.0.0"),
    "bound outside an enum": with_feed(where={"rank": {"gt": 0}}),
    "example that only presses": with_steps({"who": "Ann", "press": "Go"}),
    "braces as plain text": with_steps({"who": "Ann", "doesNotSee": "${7 * 7}"}),
    "id of a person who never acts": with_steps({"who": "Ann", "doesNotSee": "${Zoe.id}"}),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_with_its_file(name):
    assert_named(*FAULTS[name])


@pytest.mark.parametrize("name", LEGAL)
def test_a_legal_app_is_accepted(name):
    assert problems(LEGAL[name]) == []


def test_a_scouts_example_must_check_something():
    assert "checks nothing" in check_plan(App.parse(LEGAL["example that only presses"]))[0].message


def test_a_library_needs_no_plan():
    files = app_files(files=bee("SameBee", "return payload;"))
    checks = check_as_written(
        {path: text for path, text in files.items() if path.startswith(("honey/", "bees/SameBee/"))}
    )
    assert [(each.kind, each.passed) for each in checks] == [("format", True), ("tests", True)]


def test_a_clean_up_need_not_give_the_dances_output():
    tidy = [step("tidy", triggeredBy="__Terminate__"), store("drop", "remove", {"id": "a"})]
    found = {"FoundHoney": shape("record", record={"$ref": "NoteHoney"})}
    files = main(note("a", "x", onSuccess=END), *tidy, output="FoundHoney", parts={"honey": found})
    assert problems(files) == []
