import json

import pytest

from apps.formats.app import App
from apps.formats.differences import differences
from tests.apps import sample

FILES = sample("tasks")
PLAN = json.loads(FILES["plan.json"])
TEA, MILK, JAM = ({"who": "Ann", "sees": each} for each in ("Tea", "Milk", "Jam"))


def said(before, after):
    parsed = (App.parse(FILES | {path: json.dumps(each) for path, each in side.items()}) for side in (before, after))
    return {each.heading: each.lines for each in differences(*parsed)}


def example(*steps):
    return {"examples/list.json": {"title": "A list", "steps": steps}}


@pytest.mark.parametrize(
    ("change", "heading", "removed", "added"),
    [
        ({"name": "Chores"}, "What it is", ["My tasks"], ["Chores"]),
        ({"summary": "A list."}, "What it is", ["A private to-do list."], ["A list."]),
        ({"actions": PLAN["actions"] | {"SortDance": "A person sorts"}}, "What it does", [], ["A person sorts"]),
        ({"assumptions": []}, "What the plan assumes", ["No account is needed."], []),
        ({"look": "Green"}, "How it looks", [], ["Green"]),
    ],
)
def test_a_change_to_the_plan_shows_under_its_heading_alone(change, heading, removed, added):
    lines = [("removed", each) for each in removed] + [("added", each) for each in added]
    assert said({}, {"plan.json": PLAN | change}) == {heading: lines}


@pytest.mark.parametrize(
    ("right", "starts"), [("read", ["Can see"]), ("add", ["Can add to"]), ("change", ["Can add to", "Can change"])]
)
def test_a_wider_right_is_never_missed(right, starts):
    wider = PLAN | {"data": {"tasks": PLAN["data"]["tasks"] | {right: ["visitor"]}}}
    lines = said({}, {"plan.json": wider})["Who can see what"]
    assert [(mark, text.split(" “tasks”")[0]) for mark, text in lines] == [
        (mark, start) for mark in ("removed", "added") for start in starts
    ]


def test_an_example_shows_which_steps_came_went_and_stayed():
    tea, milk, jam = (f"Ann sees “{each}”." for each in ("Tea", "Milk", "Jam"))
    assert said({}, example(TEA)) == {"New example: A list": [("added", tea)]}
    assert said(example(TEA), {}) == {"No longer checked: A list": [("removed", tea)]}
    assert said(example(TEA, MILK), example(TEA, JAM)) == {
        "Changed example: A list": [("kept", "A list"), ("kept", tea), ("removed", milk), ("added", jam)]
    }


def test_renaming_and_reordering_are_no_difference_but_a_new_title_is_shown():
    files = sample("tasks")
    plan = json.loads(files["plan.json"])
    moved = {path.replace("blank", "empty"): text for path, text in files.items()}
    moved["plan.json"] = json.dumps(plan | {"actions": dict(reversed(plan["actions"].items()))})
    assert list(differences(App.parse(files), App.parse(moved))) == []
    retitled = files | {"examples/blank.json": files["examples/blank.json"].replace("A blank title", "Nothing")}
    assert [each.heading for each in differences(App.parse(files), App.parse(retitled))] == [
        "Changed example: Nothing is refused"
    ]
