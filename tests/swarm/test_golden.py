"""What an owner approved in a preview is done again on every later version."""

import json

import pytest

from apps.cells.models import Answer
from apps.gate.whole import check_app
from apps.hives import takes
from apps.hives.drain import drain
from apps.hives.inbox import post
from apps.hives.models import Hive, Take
from apps.hives.storage import DatabaseStorage
from apps.projects.scope import in_projects
from apps.review.models import Golden
from apps.runtime.hive import Envelope
from tests.swarm.building import BEE, FILES, edited, replanned

OWNER = {"id": "a" * 24, "name": "ann", "role": "owner"}
ADD, REMOVE = "dances/AddTaskDance.dance.json", "dances/RemoveTaskDance.dance.json"
CLEAN, SAVE = json.loads(FILES[ADD])["steps"]
EXCLAIMING = {ADD: FILES[ADD].replace("${steps.clean.title}", "${steps.clean.title} !")}


def use(build, *honeys, kind="preview"):
    """Returns the tasks that there then are."""
    with in_projects(build.project.id):
        hive = Hive.objects.get(kind=kind)
        envelopes = [{"type": name, "payload": payload} for name, payload in honeys]
        post(hive, *(Envelope(each, OWNER, "tab:a:1", hive.version * 100 + at) for at, each in enumerate(envelopes)))
        for _turn in honeys:
            drain(build.project.id, hive.id)
        return [row.data for row in DatabaseStorage(hive).scan("tasks", None, newest_first=False)]


def add(title):
    return "TitleHoney", {"title": title}


@pytest.fixture
def approved(build):
    first, _second = use(build.until("publish"), add(" Milk "), add(" "), add("Eggs"))
    use(build, ("RemoveTaskHoney", {"id": first["id"]}))
    assert "“A person adds a task”, with title: “ ” was refused" in build.page(build.admin_url).text
    build.press(act="publish")
    return build


def change(build, **answers):
    number = len(build.rows(Answer))
    build.press({"words": f"Change {number}"}, act="correct")
    return build.until("publish", **{"scout": replanned(f"Change {number}")} | answers).page(build.admin_url)


def golden_check(build, changes):
    (golden,) = build.rows(Golden)
    texts = {path: each if isinstance(each, str) else json.dumps(each) for path, each in changes.items()}
    bare = {path: text for path, text in FILES.items() if not path.startswith("examples/")}
    example = {"examples/one.json": json.dumps({"title": "One", "steps": [{"who": "Ann", "sees": "Never"}]})}
    checks = check_app(bare | example | texts | {"golden/first.json": json.dumps(golden.content)})
    return next(check for check in checks if check.kind == "golden")


def test_each_kind_of_difference_is_a_sentence_and_an_addition_is_none(approved):
    first = {"id": "first", "alias": "store.add", "description": "Note it", "onSuccess": "save"}
    first["with"] = {"collection": "log", "record": SAVE["with"]["record"]}
    logging = edited(ADD, steps=[CLEAN | {"onSuccess": "first"}, first, SAVE])
    logging |= edited("app.json", collections={"tasks": "TaskHoney", "log": "TaskHoney"})
    logging |= edited(
        "plan.json", data=dict.fromkeys(("tasks", "log"), json.loads(FILES["plan.json"])["data"]["tasks"])
    )
    welcome = {"collection": "tasks", "record": {"title": "Welcome", "owner": "${user.id}"}}
    for changes, agreed, said in [
        ({}, 4, None),
        (logging, 4, "takes other steps"),
        (edited(ADD, steps=[CLEAN | {"onSuccess": "first"}, first | {"with": welcome}, SAVE]), 4, "takes other steps"),
        (EXCLAIMING, 0, "it left title: “Milk”, and now it leaves title: “Milk !”"),
        (
            {BEE: FILES[BEE].replace("if (!title)", "if (false)")},
            1,
            "was refused (“Write a title first.”), and now it is allowed",
        ),
        ({REMOVE: FILES[REMOVE].replace('"id": "${input.id}"', '"where": {}')}, 3, "that is now missing"),
        ({REMOVE: FILES[REMOVE].replace("${input.id}", "none")}, 3, "It worked, and now it is refused"),
        ({REMOVE: FILES[REMOVE].replace("store.remove", "store.get")}, 3, "that now stays"),
    ]:
        found = golden_check(approved, changes)
        assert (found.facts["agreed"], found.passed) == (agreed, agreed == 4), found.message
        assert said in found.findings[0] if said else found.findings == []


def test_a_value_that_chance_decided_is_no_difference_and_ends_the_replay(approved):
    found = golden_check(approved, {BEE: FILES[BEE].replace("{ title }", "{ title: title + Math.random() }")})
    assert (found.passed, found.facts["agreed"], "rests on chance" in found.gaps[0]) == (True, 1, True)


def test_publishing_checks_nothing_again_and_a_later_version_is_held_to_the_preview(approved):
    assert approved.next == "live"
    page = change(approved, scout=edited("plan.json", name="Chores"))
    assert "approved in earlier previews, done again with the same result: 4." in page.text
    assert "insist" not in [press.get("act") for press in page.presses]


def test_a_difference_cannot_be_published_until_the_owner_says_that_they_meant_it(approved):
    assert "This changes something that you approved" in change(approved, architect=EXCLAIMING).text
    assert (approved.press(act="publish").status_code, approved.next) == (400, "publish")
    approved.press({"meant": "on"}, act="publish")
    assert (approved.next, approved.rows(Golden)) == ("live", [])
    assert "This changes something" not in approved.page(approved.admin_url).text


def test_what_came_before_an_accepted_difference_still_holds(approved):
    marking = {"id": "mark", "alias": "store.update", "description": "Mark the rest"}
    marking["with"] = {"collection": "tasks", "where": {"title": "Eggs"}, "set": {"title": "Eggs (left)"}}
    steps = [json.loads(FILES[REMOVE])["steps"][0] | {"onSuccess": "mark"}, marking]
    change(approved, architect=edited(REMOVE, steps=steps))
    approved.press({"meant": "on"}, act="publish")
    assert [len(each.content["takes"]) for each in approved.rows(Golden)] == [3]


def test_a_difference_that_the_owner_did_not_mean_is_repaired(approved):
    change(approved, architect=EXCLAIMING)
    approved.press(act="insist")
    assert "and now it leaves title: “Milk !”" in approved.card.text
    assert approved.paste(EXCLAIMING).status == "rejected"
    approved.paste({ADD: FILES[ADD]})
    assert approved.press(act="publish").status_code == 302


def test_only_what_the_owner_saw_and_left_ticked_is_kept(build):
    use(build.until("publish"), add("Seen"))
    press = build.page(build.admin_url).press_for(act="publish")
    use(build, add("Unseen"))
    build.client.post(build.admin_url, press)
    assert [take["honey"]["payload"]["title"] for take in build.rows(Golden)[0].content["takes"]] == ["Seen"]
    change(build, scout=edited("plan.json", name="Chores"))
    use(build, add("Wrong"))
    build.press({"takes": ""}, act="publish")
    assert (build.next, len(build.rows(Golden))) == ("live", 1)


def test_a_live_app_keeps_no_takes_and_a_preview_only_its_first(build, monkeypatch):
    monkeypatch.setattr(takes, "MOST_TAKES", 2)
    assert len(use(build.until("live"), add("Private"), kind="live")) == 1
    assert len(use(build, *(add(f"Task {number}") for number in range(5)))) == 5
    kept = str([each.content for each in build.rows(Take)])
    assert ("Task 1" in kept, "Task 2" in kept, "Private" in kept) == (True, False, False)


def test_a_changed_bee_is_compared_with_the_live_one(build):
    build.until("live")
    contract = edited("bees/CleanTitleBee/contract.json", rules=["Ends are trimmed, and one title is corrected."])
    tests = {
        "examples": [
            *json.loads(FILES["bees/CleanTitleBee/tests.json"])["examples"],
            {"description": "Typo", "input": {"title": "teh"}, "output": {"title": "the"}},
        ]
    }
    page = change(
        build,
        architect=contract,
        tester={"bees/CleanTitleBee/tests.json": tests, "bees/CleanTitleBee/properties.js": "export default [];"},
        builder={
            BEE: FILES[BEE].replace("payload.title.trim()", 'payload.title === "teh" ? "the" : payload.title.trim()')
        },
    )
    assert "given title: “teh”, it gives title: “the”. The earlier version gives title: “teh”." in page.text
