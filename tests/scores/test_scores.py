"""Through real cards, and real runs of live apps."""

from datetime import timedelta

import pytest

from apps.catalogue.access import public_items
from apps.catalogue.models import Item, Version
from apps.catalogue.offers import candidates_for
from apps.cells.models import Cell
from apps.formats.app import App
from apps.projects.scope import in_projects
from apps.scores import ranking
from apps.scores.arithmetic import CHEAP
from apps.scores.models import Day, SkillScore
from apps.swarm.copying import copy_app
from apps.swarm.verdicts import inspect_all
from tests.catalogue.hub import bee_of, published, reusing
from tests.scores.lives import BRITTLE, SECRET, SOUND, evolving, run, score, sweep
from tests.swarm.building import BEE, FILES, Build, Page
from tests.swarm.test_golden import add, use

UNTRIED = {"total": 50, "correct": 50, "goal": 50, "efficient": 50, "reused": 50, "feedback": 50, "owners": 0}
ADD = "dances/AddTaskDance.dance.json"


def days(build):
    with in_projects(build.project.id):
        return {day.artifact.path: day for day in Day.objects.all()}


def skills(build):
    return {each["name"]: each for each in build.client.get("/api/v1/beehub/skills/").json()["results"]}


@pytest.mark.slow
def test_a_day_keeps_the_worst_run_of_each_part_and_blames_only_the_one_that_failed(build):
    use(build.until("publish", builder=BRITTLE), add(SECRET))
    run(build.until("live"), "Milk", " ")
    assert {path: day.has_failed for path, day in days(build).items()} == {BEE: False, ADD: False}
    assert all(0 < day.cost < CHEAP for day in days(build).values())
    run(build, SECRET)
    run(build, *["Milk"] * 5)
    assert {path: day.has_failed for path, day in days(build).items()} == {BEE: True, ADD: False}
    assert len(build.rows(Day)) == 2


@pytest.mark.slow
def test_only_other_owners_public_apps_raise_a_score_and_each_owner_counts_once(source):
    assert Build("cy").act("rate", rating="good").status_code == 400
    for build in (source, published(reusing(source, "ann")), bob := reusing(source).until("live")):
        build.press(act="rate", rating="good")
        run(build, "Milk")
    assert score(source) == UNTRIED
    bob.make_public()
    sweep()
    once = score(source)
    assert once["owners"] == 1 and min(value for name, value in once.items() if name != "owners") > 60
    assert f"Score: {once['total']} of 100" in source.page(bee_of(source).get_absolute_url()).text
    assert f"Score {once['total']}" in source.page("/beehub/").text

    run(bob, *["Milk"] * 10)
    run(again := published(reusing(source)), "Milk")
    again.press(act="rate", rating="good")
    sweep()
    assert score(source) == once
    bob.press(act="rate", rating="bad")
    sweep()
    assert (score(source)["feedback"], evolving(bob)["rating"]) == (25, "bad")
    for build in (bob, again):
        build.act("make_private")
    sweep()
    assert score(source) == UNTRIED


@pytest.mark.slow
def test_a_dance_is_scored_by_other_owners_copies(source):
    copy = Build("bob", project=copy_app(source=source.project, by=Build("bob").owner))
    inspect_all()
    run(published(copy), "Milk")
    scores = dict(public_items().filter(project=source.project, kind="dance").values_list("name", "score"))
    assert scores["AddTaskDance"] > scores["RemoveTaskDance"] > 50


@pytest.mark.slow
def test_an_older_item_cannot_take_the_credit_for_copies_by_publishing_the_same_text(build):
    older = published(build.until("live", builder=BRITTLE))
    source = published(Build("cy"))
    copy = Build("bob", project=copy_app(source=source.project, by=Build("bob").owner))
    inspect_all()
    run(published(copy), "Milk")
    run(older, SECRET)
    older.press(act="repair_faults")
    older.paste(SOUND)
    older.until("live")
    sweep()
    assert bee_of(older).current.artifact.text == bee_of(source).current.artifact.text
    assert (score(older)["owners"], score(source)["owners"]) == (0, 1)


@pytest.mark.slow
def test_skills_are_scored_by_public_projects_alone(build):
    build.until("builder").paste({BEE: "export default 7"})
    run(build.until("live"), "Milk")
    assert all(each["score"] == UNTRIED for each in skills(build).values())
    build.make_public()
    sweep()
    found = {name: each["score"] for name, each in skills(build).items()}
    assert (found["builder"]["correct"], found["builder"]["efficient"], found["tester"]["efficient"]) == (75, 50, 75)
    assert found["money"] == UNTRIED and f"Score {found['tester']['total']}" in build.page("/beehub/skills/").text


@pytest.mark.slow
def test_a_delisted_skill_is_not_matched_and_a_craft_is_never_delisted(quick_gate, settings, monkeypatch):
    goal = "Share a bill, with prices and money"
    assert "money" in Build(goal=goal).until("architect").card.skill
    settings.MOST_LISTED = 1
    monkeypatch.setattr(ranking, "NEW_FOR", timedelta(0))
    ranking.rank_all()
    listed = dict(SkillScore.objects.values_list("name", "is_listed"))
    assert listed["scout"] and not listed["money"]
    assert "money" not in Build(goal=goal).until("architect").card.skill


@pytest.mark.slow
def test_the_better_bee_is_offered_first_and_the_other_is_delisted_once_it_is_not_new(source, settings):
    rival = published(Build("cy"))
    plan, asking = App.parse(FILES).plan, Build("di").project

    def offered():
        with in_projects(asking.id):
            return [each.item for each in candidates_for(asking, plan)]

    assert offered() == [bee_of(source), bee_of(rival)]
    user = reusing(source).until("live")
    settings.MOST_LISTED = 1
    run(published(reusing(rival, "eve")), "Milk")
    assert offered() == [bee_of(rival), bee_of(source)]
    Version.objects.update(created=asking.created - ranking.NEW_FOR)
    sweep()
    assert offered() == [bee_of(rival)] and Item.objects.filter(kind="dance", is_listed=True).count() == 1
    assert "It is delisted" in Page(user.client.get(bee_of(source).get_absolute_url())).text
    assert [task["title"] for task in use(user, add(" Tea "), kind="live")] == ["Tea"] and not user.rows(
        Cell, kind="bee"
    )
    settings.MOST_LISTED = 2
    sweep()
    assert len(offered()) == 2
