"""A change to a live app's stored type, from the Architect's card to the owner's undo."""

import json

import pytest
from django.test import Client

from apps.hives.commits import save_commit
from apps.hives.models import Hive, Record
from apps.projects.scope import in_projects
from apps.runtime.storage import Change, Commit, Row
from tests.apps import bee
from tests.swarm.building import ANSWERS, FILES, edited

TASK = json.loads(FILES["honey/TaskHoney.json"])
RECORD = {"id": "a", "title": "A secret errand", "owner": "someone"}
STARRED = TASK["schema"] | {
    "required": [*TASK["schema"]["required"], "starred"],
    "properties": TASK["schema"]["properties"] | {"starred": {"type": "boolean"}},
}
ADD = json.loads(FILES["dances/AddTaskDance.dance.json"])
ADD["steps"][-1]["with"]["record"]["starred"] = False
DESIGN = edited("honey/TaskHoney.json", schema=STARRED) | {"dances/AddTaskDance.dance.json": ADD}
CONTRACT, _TESTS, CODE = (
    dict([each])
    for each in bee("StarBee", "return { ...payload, starred: false };", "OldTaskHoney", "TaskHoney").items()
)
MIGRATION = CONTRACT | {"honey/OldTaskHoney.json": TASK} | edited("app.json", migrations={"tasks": "StarBee"})
OLD = RECORD | {"title": "Walk"}
TESTS = {
    "bees/StarBee/tests.json": {"examples": [{"description": "No star", "input": OLD, "like": {"starred": False}}]}
}


@pytest.fixture
def changing(build):
    [hive] = build.until("live").rows(Hive, kind="live")
    with in_projects(build.project.id):
        save_commit(hive, Commit(hive.counter + 1, [Change("tasks", None, Row(hive.counter + 1, RECORD))]))
    build.press({"words": "Add stars"}, act="correct")
    return build.until("architect", scout=edited("plan.json", name="Starred", assumptions=["Tasks have stars."]))


def stored(build):
    return [record.data for record in build.rows(Record)]


def press_after(build, link):
    """Follows a link of the Beekeeping page, and presses the only button there. Returns what that page said."""
    assert link in build.page(build.admin_url).links
    page = build.page(build.admin_url + link)
    [press] = [each for each in page.presses if "act" in each]
    assert build.client.post(build.admin_url, press).status_code == 302
    return page.text


def test_the_architect_sees_the_live_types_and_must_bridge_a_change_to_them(changing):
    assert "Their live types are those of your present files." in changing.card.text
    [problem] = changing.paste(ANSWERS["architect"] | DESIGN).problems
    assert "“starred” is now required" in problem
    assert '{"tasks":{"type":"TaskHoney","schemas":{"TaskHoney":' in changing.card.text
    assert "secret errand" not in changing.card.text
    assert changing.paste(MIGRATION).status == "accepted"
    assert "bees/StarBee/tests.json" in changing.card.text


def test_a_first_design_is_told_of_no_live_types(build):
    assert "The app is live" not in build.until("architect").card.text


def test_the_owner_publishes_undoes_and_goes_forward_knowing_what_each_does(changing):
    build = changing.until("publish", architect=DESIGN | MIGRATION, tester=TESTS, builder=CODE)
    assert "Tasks: 1 record is converted" in build.page(build.admin_url).text
    build.press(act="publish")
    assert stored(build) == [RECORD | {"starred": False}]

    assert "1 converted record returns to its old form" in press_after(build, "?consider=undo")
    assert stored(build) == [RECORD]
    assert "My tasks" in Client().get(f"/a/{build.project.slug}/").text
    page = build.page(build.admin_url)
    assert (build.next, "You undid release 2" in page.text, "?consider=undo" in page.links) == ("live", True, False)

    assert "Go forward to release 2?" in press_after(build, "?consider=redo")
    assert stored(build) == [RECORD | {"starred": False}]
    stale = build.client.post(build.admin_url, {"act": "redo", "switch": 1})
    assert (stale.status_code, "has changed since" in stale.text) == (400, True)
