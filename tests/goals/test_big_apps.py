import json

import pytest

from apps.cells.models import Cell
from apps.evidence.exporting import faults_in
from apps.formats.files import of_kinds
from apps.hives.models import Hive
from apps.projects.scope import in_projects
from tests.goals.growing import Tree, part, split
from tests.swarm.building import ANSWERS, FILES, edited, replanned

pytestmark = pytest.mark.usefixtures("quick_gate")

EXAMPLES, PLAN, SAME = of_kinds(FILES, "example"), of_kinds(FILES, "plan"), {"same.json": {}}
SPLIT = split(part("Adding", "blank", "private", small=True), part("Removing", "remove", small=True)) | EXAMPLES


def begun(answer=SPLIT):
    app = Tree()
    app.accept("plan", answer)
    app.press(act="approve_split")
    return app


def with_first_built(answer=SPLIT):
    app = begun(answer)
    app.accept("plan", PLAN)
    app.press(act="approve")
    for role, label in [("architect", "design"), ("tester", "tests CleanTitleBee")]:
        app.accept(label, ANSWERS[role])
    app.paste(ANSWERS["builder"], card=app.card_of("bee CleanTitleBee", "screen TasksScreenBee").id)
    app.accept("review", ANSWERS["reviewer"])
    return app


def live_examples(app):
    with in_projects(app.project.id):
        return sorted(of_kinds(Hive.objects.get(kind="live").release.files(), "example"))


def test_features_are_built_one_after_another_into_one_app():
    app = with_first_built()
    assert (app.next, app.states) == ("publish", {"": "split", "1": "offered", "2": "ready"})
    assert "“Removing” begins when you publish" in app.page(app.admin_url).text
    app.press(act="publish")
    assert live_examples(app) == ["examples/1-blank.json", "examples/1-private.json"]
    assert app.states == {"": "split", "1": "done", "2": "building"}
    assert "Removing: All about Removing" in app.card.text

    app.accept("plan", replanned("A task can be removed."))
    assert "A task can be removed" in app.page(app.admin_url).text
    app.press(act="approve")
    assert app.until("live").states == {"": "split", "1": "done", "2": "done"}
    assert len(live_examples(app)) == 3
    assert faults_in([app.project]) == []


def test_a_scout_cannot_change_or_drop_the_examples_of_the_feature_in_hand():
    app = begun()
    assert "These come later" in app.card.text and "examples/2-remove.json" not in app.files
    for change in ({"delete": True}, json.loads(FILES["examples/remove.json"])):
        assert "comes with the feature" in app.answer("plan", PLAN | {"examples/1-blank.json": change}).problems[0]
    assert "once building has begun" in app.answer("plan", split()).problems[0]


@pytest.mark.slow
def test_a_feature_is_not_done_until_its_examples_come_true():
    steps = [{"who": "Ann", "sees": "No such words"}]
    app = with_first_built(SPLIT | edited("examples/remove.json", steps=steps))
    app.press(act="go_on")
    assert not app.rows(Hive, kind="live")
    app.accept("plan", SAME)
    app.press(act="approve")
    app.accept("design", SAME)
    app.accept("screen TasksScreenBee", SAME)
    assert (app.labels(), app.states["2"]) == ({"repair"}, "building")


def test_a_later_feature_is_split_while_an_earlier_one_is_built():
    app = begun(split(part("Adding", "blank", small=True), part("The rest", "private", "remove")) | EXAMPLES)
    assert app.labels() == {"plan", "split 2"}
    app.accept("plan", PLAN)
    app.accept("split 2", split(part("Hiding", "2-private", small=True), part("Removing", "2-remove", small=True)))
    assert app.next == "approve" and app.feature_url("2") in app.page(app.admin_url).links
    app.press_at("2", act="approve_split")
    assert app.states == {"": "split", "1": "building", "2": "split", "2.1": "ready", "2.2": "ready"}


def test_nothing_is_planned_until_the_first_feature_is_settled():
    app = begun(split(part("Adding", "blank"), part("The rest", "private", "remove", small=True)) | EXAMPLES)
    assert app.labels() == {"split 1"}
    app.accept("split 1", split())
    assert app.labels() == {"plan"}


def test_undoing_before_anything_is_built_leaves_no_plan_behind():
    app = begun()
    app.accept("plan", PLAN)
    app.press(act="approve")
    app.press_at("", {"reason": "It is small after all"}, act="undo_split")
    assert (app.labels(), app.files) == ({"split"}, {})
    app.accept("split", split())
    assert app.labels() == {"plan"}
    assert app.until("architect").states == {"": "building"}


def test_undoing_keeps_finished_features_and_abandons_the_one_in_hand():
    app = with_first_built()
    app.press(act="publish")
    app.accept("plan", replanned("A task can be removed."))
    app.press(act="approve")
    assert app.decide("undo_split", "1").status_code == 400
    app.press_at("2", {"reason": "Too much at once"}, act="undo_split")
    assert "examples/2-remove.json" not in app.files and app.files["plan.json"].strip() == PLAN["plan.json"].strip()
    assert app.labels() == {"split 2", "design"}
    assert len(live_examples(app)) == 2
    assert faults_in([app.project]) == []


def test_a_new_split_cannot_replace_a_finished_features_example():
    app = with_first_built()
    app.press(act="publish")
    app.press_at("", {"reason": "Another order"}, act="undo_split")
    others = {
        "examples/blank.json": EXAMPLES["examples/remove.json"],
        "examples/more.json": FILES["examples/blank.json"],
    }
    app.accept("split", split(part("Removing", "blank", small=True), part("More", "more", small=True)) | others)
    app.press_at("", act="approve_split")
    titles = {name: json.loads(app.files[f"examples/{name}.json"])["title"] for name in ("1-blank", "1-blank-2")}
    assert list(titles.values()) == [
        json.loads(EXAMPLES[f"examples/{name}.json"])["title"] for name in ("blank", "remove")
    ]


def test_withdrawing_a_features_plan_does_not_pass_for_building_it():
    app = with_first_built()
    app.press(act="publish")
    assert "withdraw" not in [press.get("act") for press in app.page(app.admin_url).presses]
    app.act("withdraw")
    assert (app.states["2"], app.labels()) == ("building", {"plan"})
    assert "examples/2-remove.json" in app.files


def test_a_scout_may_change_its_mind_about_splitting():
    app = Tree()
    assert app.answer("plan", split(part("Only", "blank")) | EXAMPLES).status == "rejected"
    app.accept("plan", ANSWERS["scout"])
    assert (app.next, app.states, app.rows(Cell, kind="split")) == ("approve", {}, [])
