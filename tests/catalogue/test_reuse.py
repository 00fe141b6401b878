"""Through real cards: a second to-do app takes the first one's Bee."""

import json

import pytest

from apps.beehub.models import Artifact
from apps.catalogue.access import public_items, users_of
from apps.catalogue.listing import set_listed, stock_all
from apps.catalogue.models import Use
from apps.cells.models import Cell
from apps.client.checking import Checker
from apps.swarm import verdicts
from apps.swarm.progress import Progress
from tests.audit.exporting import audit, audit_stored, codes, export
from tests.catalogue.hub import NEWER_BEE, TITLE, bee_of, name_of, published, republished, reusing, taking
from tests.client.desks import checker_in_process
from tests.nectar.books import awards_of, person, sweep
from tests.swarm.building import (
    ANSWERS,
    BEE,
    CONTRACT,
    FILES,
    HIDDEN,
    REVIEW_WITH_CASE,
    SCREEN,
    SLY_BEE,
    Build,
    edited,
    reply,
)

__all__ = ["checker_in_process"]

ADD = "dances/AddTaskDance.dance.json"
BLANK, TASK = "examples/blank.json", "honey/TaskHoney.json"
OTHER_WORDS = {BLANK: FILES[BLANK].replace("Write a title first", "Say what to do")}
REWORDED_BEE = {BEE: FILES[BEE].replace("Write a title first", "Say what to do")}


def kinds_of_cell(build):
    return {cell.kind for cell in build.rows(Cell) if cell.status != "dropped"}


def ends(build):
    return [use.end for use in build.rows(Use)]


def test_an_offered_bee_is_taken_with_no_tester_or_builder(source):
    card = Build("cy").until("architect").card.text
    assert name_of(source) in card and "Spaces at both ends are removed." in card
    assert "payload.title.trim" not in card.partition("BeeHub has")[2] and HIDDEN[0] not in card
    second = reusing(source).until("live")
    assert kinds_of_cell(second) == {"plan", "design", "screen", "review"}
    assert (second.files[BEE], second.files[CONTRACT], ends(second)) == (FILES[BEE], FILES[CONTRACT], [""])
    (code,) = second.rows(Artifact, path=BEE)
    assert (code.origin, code.contributor, code.skill) == ("reused", None, bee_of(source).current.makers[BEE]["skill"])
    assert "Its tests came from BeeHub" in second.page(second.admin_url).text
    assert bee_of(source).get_absolute_url() + "?version=1" in second.page(second.admin_url).links
    assert not codes(audit_stored()) and not codes(audit(export(second.project, second.owner)))

    assert not users_of(bee_of(source))
    published(second)
    assert list(users_of(bee_of(source))) == [second.project]
    assert not public_items().filter(project=second.project, name__in=["CleanTitleBee", "TitleHoney"])


@pytest.mark.slow
@pytest.mark.parametrize("how", ["switched off", "private", "deleted", "delisted"])
def test_a_bee_that_is_not_to_be_had_is_neither_offered_nor_taken(source, settings, how):
    second, name, answer = Build("bob").until("architect"), name_of(source), taking(source)
    assert name in second.card.text
    {
        "switched off": lambda: setattr(settings, "REUSE", False),
        "private": lambda: source.act("make_private"),
        "deleted": lambda: source.act("delete", confirm=source.project.slug),
        "delisted": lambda: set_listed([bee_of(source)], False),
    }[how]()
    assert "BeeHub" not in second.card.text and name not in second.card.text
    assert "BeeHub does not offer" in second.paste(answer).problems[0]
    second.until("tester")
    assert ends(second) == []


@pytest.mark.slow
def test_a_bee_that_goes_private_while_the_design_is_at_the_gate_is_not_taken(source):
    second = Build("bob").until("architect")
    second.hand_in(taking(source))
    source.act("make_private")
    verdicts.inspect_all()
    assert (second.card.role, ends(second), BEE in second.files) == ("architect", [], False)


@pytest.mark.slow
def test_a_project_keeps_its_bee_when_the_source_is_deleted(source):
    second = reusing(source)
    source.act("delete", confirm=source.project.slug)
    second.until("live")
    assert "It has left BeeHub" in second.page(second.admin_url).text
    assert [(use.version, use.licence, use.end) for use in second.rows(Use)] == [(None, "MIT", "")]
    assert not codes(audit_stored())


@pytest.mark.slow
def test_a_bee_may_be_taken_under_another_name(source):
    second = Build("bob").until("architect")
    renamed = {ADD: FILES[ADD].replace("CleanTitleBee", "TidyBee")}
    second.paste(taking(source, "bees/TidyBee/contract.json") | renamed)
    second.paste({SCREEN: FILES[SCREEN]})
    assert second.until("live").files["bees/TidyBee/bee.js"] == FILES[BEE]
    assert "bee" not in kinds_of_cell(second)


@pytest.mark.slow
def test_what_stands_in_the_way_of_taking_a_bee_is_said_and_can_be_mended(source):
    second, line = Build("bob").until("architect"), {"reuse": name_of(source)}
    shorter = {TITLE: FILES[TITLE].replace("200", "20")}
    assert f"brings its own {TITLE}" in second.paste(taking(source) | shorter).problems[0]
    assert "taken as it is" in second.paste({TITLE: {"delete": True}, CONTRACT: line | {"rules": []}}).problems[0]
    assert "does not offer" in second.paste({CONTRACT: {"reuse": [None, "\0"]}}).problems[0]
    assert second.paste({CONTRACT: line}).status == "accepted"
    assert second.files[TITLE] == FILES[TITLE]


def failing_an_example(source):
    second = Build("bob").until("architect", scout=OTHER_WORDS)
    second.paste(taking(source))
    second.paste({SCREEN: FILES[SCREEN]})
    assert second.cell("repair").status == "open"
    assert "These Bees came from BeeHub: CleanTitleBee" in second.card.text
    return second


@pytest.mark.slow
def test_a_reused_bee_that_fails_an_example_is_repaired_and_becomes_the_projects_own(source):
    second = failing_an_example(source)
    assert second.paste(REWORDED_BEE).status == "accepted"
    assert ends(second.until("live")) == ["owned"]
    assert source.files[BEE] == FILES[BEE] and not codes(audit_stored())


@pytest.mark.slow
def test_a_reused_bee_whose_contract_does_not_suit_goes_back_to_the_architect(source):
    second = failing_an_example(source)
    second.paste({"return.json": {"bee": "CleanTitleBee", "reason": "It has other words."}})
    assert second.card.role == "architect"
    assert "It has other words." in second.card.text and name_of(source) not in second.card.text
    second.paste(edited(CONTRACT, errors={"empty": "Says: Say what to do."}))
    assert second.card.role == "tester"
    second.until("live", builder=REWORDED_BEE)
    assert not codes(audit_stored())


@pytest.mark.slow
def test_a_reviewers_case_reopens_a_reused_bee(build):
    source = published(build.until("live", builder=SLY_BEE))
    second = reusing(source)
    second.paste(REVIEW_WITH_CASE)
    assert (second.card.role, ends(second)) == ("builder", ["owned"])
    assert second.until("live").files[BEE] == FILES[BEE]
    assert not codes(audit_stored())


@pytest.mark.slow
def test_a_design_that_does_without_the_bee_ends_its_use(source):
    second = reusing(source).until("live")
    second.press({"words": "Keep titles as typed"}, act="correct")
    second.until("architect", scout=edited("plan.json", assumptions=["As typed"]))
    dance = json.loads(FILES[ADD].replace("steps.clean", "input"))
    second.paste({CONTRACT: {"delete": True}, ADD: dance | {"steps": dance["steps"][1:]}})
    assert (ends(second), BEE in second.files) == (["dropped"], False)


@pytest.mark.slow
def test_nobody_is_paid_again_for_a_reused_bee(source):
    second = Build("bob").make_public().until("architect")
    second.add("vic")
    vic = Build("vic", project=second.project)
    vic.paste(taking(source))
    vic.paste({SCREEN: FILES[SCREEN]})
    second.until("live")
    sweep()
    assert {cause for cause, _amount in awards_of(person("vic"))} - {"bonus"} == {"design", "screen"}
    assert not codes(audit_stored())


@pytest.mark.slow
@pytest.mark.usefixtures("checker_in_process")
def test_a_lenders_own_gate_checks_a_design_that_takes_a_bee(source):
    second = Build("bob").until("architect")
    kit = second.client.get(f"/api/v1/projects/{second.project.slug}/cards/{second.card.id}/kit/").json()
    assert "bee.js" not in json.dumps(kit) and HIDDEN[0] not in json.dumps(kit)
    assert not Checker().try_answer(kit, reply(taking(source)), {}).checked.correction
    wrong = taking(source) | {ADD: FILES[ADD].replace("clean.title", "clean.name")}
    assert ADD in Checker().try_answer(kit, reply(wrong), {}).checked.correction


@pytest.mark.slow
def test_a_newer_version_goes_through_the_gate_and_waits_for_the_owner(source):
    second = reusing(source).until("live")
    assert second.act("upgrade_bee", bee="CleanTitleBee", version=2).status_code == 400
    republished(source)
    assert second.act("upgrade_bee", bee="CleanTitleBee", version=3).status_code == 400
    (use,) = second.client.get(f"/api/v1/projects/{second.project.slug}/reused/").json()["results"]
    assert (use["came_from"][-2:], use["newer"]) == ("@1", 2)
    press = second.page(second.admin_url).press_for(act="upgrade_bee")
    assert [second.client.post(second.admin_url, press).status_code for _click in range(2)] == [302, 400]
    assert second.next == "checking"
    verdicts.inspect_all()
    assert (second.next, Progress(second.project).live.number) == ("publish", 1)
    second.press(act="upgrade_bee", version="1")
    assert Progress(second.project).preview.content_hash == Progress(second.project).live.content_hash
    second.press(act="upgrade_bee", version="2")
    assert (second.until("live").files[BEE], ends(second)) == (NEWER_BEE[BEE], ["moved", "moved", "moved", ""])
    assert "bee" not in kinds_of_cell(second) and not codes(audit_stored())


@pytest.mark.slow
def test_a_newer_version_that_fails_the_examples_is_not_offered_for_publishing(source):
    second = reusing(source).until("live")
    source.press({"words": "Other words"}, act="correct")
    source.until("builder", scout=OTHER_WORDS).paste(ANSWERS["builder"])
    source.paste(REWORDED_BEE)
    source.until("live")
    stock_all()
    second.act("upgrade_bee", bee="CleanTitleBee", version=2)
    verdicts.inspect_all()
    assert (second.cell("repair").status, Progress(second.project).live.number) == ("open", 1)
    second.press(act="upgrade_bee", version="1")
    assert (second.next, second.files[BEE], second.cell("repair").status) == ("live", FILES[BEE], "dropped")


@pytest.mark.slow
def test_a_bee_that_the_owner_names_is_offered_however_little_it_fits(source, monkeypatch):
    unlike = edited("plan.json", summary="Zebras", actions={"AddTaskDance": "Zebra", "RemoveTaskDance": "Okapi"})
    second = Build("bob").until("architect", scout=unlike)
    assert "BeeHub has" not in second.card.text
    second.until("live").press({"words": f"Please reuse {name_of(source)}."}, act="correct")
    second.until("architect", scout=unlike)
    with monkeypatch.context() as patched:
        patched.setattr("apps.skills.fitting._fits", lambda text, _count: False)
        assert "BeeHub has" in second.card.text
    second.paste({CONTRACT: {"reuse": name_of(source)}})
    assert ends(second.until("live")) == [""] and "bee" not in kinds_of_cell(second)


@pytest.mark.slow
def test_a_newer_version_with_other_types_comes_by_way_of_the_architect(source):
    second = reusing(source).until("live")
    source.press({"words": "Longer titles"}, act="correct")
    longer = {TITLE: FILES[TITLE].replace("200", "300"), TASK: FILES[TASK].replace("200", "300")}
    source.until("live", scout=edited("plan.json", assumptions=["Longer"]), architect=longer)
    stock_all()
    words = f"reuse {name_of(source)}"
    assert words in second.act("upgrade_bee", bee="CleanTitleBee", version=2).text
    second.press({"words": words}, act="correct")
    assert "maxLength 300" in second.until("architect").card.text
    second.paste({CONTRACT: {"reuse": name_of(source)}, TITLE: {"delete": True}, TASK: longer[TASK]})
    assert (second.until("live").files[TITLE], ends(second)) == (longer[TITLE], ["moved", ""])
