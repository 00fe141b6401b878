"""Weak tests go back to their Tester, as inputs. The Builder is troubled only if the Bee fails the new ones."""

import json

import pytest

from apps.accounts.models import User
from apps.cells.models import Answer
from apps.projects.models import Membership
from apps.projects.scope import in_projects
from apps.review import queue
from apps.review.models import Verdict
from apps.swarm import verdicts
from tests.swarm.building import ANSWERS, BEE, FILES, HIDDEN, SCREEN, TESTS, Build, Page, client_of

PROPERTIES = "bees/CleanTitleBee/properties.js"
FRONT = {"description": "In front", "input": {"title": " a"}, "output": {"title": "a"}}
BLANK = {"description": "Nothing", "input": {"title": ""}, "error": "empty"}
BEHIND = {"description": "Behind", "input": {"title": "a "}, "output": {"title": "a"}}
WEAK = {TESTS: {"examples": [FRONT, BLANK]}, PROPERTIES: "export default [];"}
# Both pass the weak tests, which do not notice enough mutants of either.
LONGHAND = {BEE: FILES[BEE].replace("payload.title.trim()", r'payload.title.replace(/^\s+/, "").replace(/\s+$/, "")')}
WRONG = {BEE: FILES[BEE].replace("payload.title.trim()", r'payload.title.replace(/^\s+/, "").replace(/x+$/, "")')}


def weakly_tested(build, bee=LONGHAND):
    build.until("builder", tester=WEAK)
    answer = build.paste(ANSWERS["builder"] | bee)
    assert (answer.status, build.card.role) == ("accepted", "tester")
    return build


def roles(build):
    return [each.card.role for each in build.rows(Answer)]


def test_the_tester_is_asked_about_inputs_and_sees_no_code(build):
    card = weakly_tested(build).card.text
    assert '{"input": {"title": "' in card.partition("A wrong Bee could")[2]
    assert "replace" not in card.partition("# This project")[2]
    assert "must notice 80%" in build.paste(WEAK).problems[0]
    build.until("live")
    assert roles(build)[2:] == ["tester", "builder", "tester", "tester", "reviewer"]


def test_an_answer_that_exposes_the_bee_sends_it_back_to_its_builder(build):
    answer = weakly_tested(build, WRONG).paste({TESTS: {"examples": [FRONT, BEHIND, BLANK]}})
    assert (answer.status, build.card.role) == ("accepted", "builder")
    assert "The test “Behind” fails" in build.card.text
    assert "Mutants" not in build.card.text
    build.until("live")


def test_an_owner_can_accept_tests_that_stay_weak_and_is_told_what_they_miss(build):
    weakly_tested(build)
    for _try in range(3):
        build.paste(WEAK)
    build.press(act="accept_tests")
    text = build.until("publish").page(build.admin_url).text
    assert "The tests of the part “Tidies a task title” notice only" in text
    assert "No test says whether that is right." in text


def test_tests_with_no_bee_behind_them_cannot_be_accepted(build):
    build.until("tester")
    for _try in range(3):
        build.paste({TESTS: {}})
    assert "accept_tests" not in [press.get("act") for press in build.page(build.admin_url).presses]
    assert (
        build.client.post(build.admin_url, {"act": "accept_tests", "cell": build.cell("tests").id}).status_code == 400
    )


def test_an_owner_reads_each_version_of_a_suite_and_can_send_it_back(build):
    url = build.until("live").admin_url.replace("change", "tests")
    page = build.page(url)
    assert "Given title: “" in page.text
    assert "Only the spaces at the ends are lost" in page.text
    build.client.post(build.admin_url, page.press_for(act="return_tests") | {"words": "Try a very long title"})
    assert (build.card.role, "Try a very long title" in build.card.text) == ("tester", True)
    build.paste({TESTS: {"examples": [*json.loads(FILES[TESTS])["examples"], BEHIND]}}, model="Model B")
    assert (build.next, roles(build)[5:]) == ("publish", ["tester"])
    text = " ".join(build.page(url).text.split())
    assert text.index("Version 2") < text.index("Model B") < text.index("Version 1")
    assert text.count("It notices 7 of 7 planted mistakes.") == 2


def test_the_report_tells_what_was_caught_on_the_way(build):
    build.until("builder").paste(ANSWERS["builder"] | {BEE: FILES[BEE].replace(".trim()", ".trimEnd()")})
    text = build.until("publish").page(build.admin_url).text
    assert "were sent back and put right" in text
    assert "which breaks the rule" in text


def test_the_reviewer_sees_the_visible_tests_and_is_pointed_at_a_bee_that_lists_them(build):
    table = {
        each["input"]["title"]: each["output"]["title"]
        for each in json.loads(FILES[TESTS])["examples"]
        if "output" in each
    }
    listing = FILES[BEE].replace(
        "payload.title.trim()",
        f"new Map(Object.entries({json.dumps(table)})).get(payload.title) ?? payload.title.trim()",
    )
    card = build.until("reviewer", builder={BEE: listing}).card.text
    assert "Spaces in front go" in card
    assert "may only be repeating their answers" in card
    assert [name for name in HIDDEN if name in card] == []


def test_a_reference_is_kept_from_the_builder_and_holds_the_bee(build):
    reference = {"bees/CleanTitleBee/reference.js": FILES[BEE] + "// the second opinion"}
    build.until("builder", tester=WEAK | reference)
    assert "second opinion" not in build.card.text
    assert "but the reference gives" in build.paste(ANSWERS["builder"] | WRONG).problems[0]


def require(build, independence):
    return build.client.post(build.admin_url, {"act": "independence", "independence": independence})


@pytest.mark.parametrize(("model", "refusal"), [("", "Say which AI"), ("model-a", "one other than model-a")])
def test_a_project_can_require_different_models(build, model, refusal):
    require(build.until("tester"), "models")
    build.paste(ANSWERS["tester"], model="Model A")
    assert refusal in Page(build.hand_in(ANSWERS["builder"], model=model)).text
    assert build.paste({SCREEN: FILES[SCREEN]}, model="Model A").problems == [
        f"{BEE} is missing. Write it, under exactly that path."
    ]
    assert build.paste({BEE: FILES[BEE]}, model="Model B").status == "accepted"


def test_a_project_of_two_can_require_different_people(build):
    assert "only member" in require(build.until("builder"), "people").text
    bob = client_of("bob")
    with in_projects(build.project.id):
        Membership.objects.create(project=build.project, user=User.objects.get(username="bob"), role="member")
    require(build, "people")
    assert "Leave this card to someone else" in Page(build.hand_in(ANSWERS["builder"])).text
    ann, build.client = build.client, bob
    build.paste(ANSWERS["builder"])
    build.client = ann
    assert "handed in by different people" in build.until("publish").page(build.admin_url).text


@pytest.mark.slow
def test_the_real_gate_reaches_each_verdict_once_for_a_project(db, monkeypatch):
    learned = []

    def watched(jobs, known):
        learned.append((found := queue.run_gate(jobs, known))[1])
        return found

    monkeypatch.setattr(verdicts, "run_gate", watched)
    build = Build().until("reviewer")
    kinds = [checks[0]["kind"] for each in learned for checks in each.values() if checks]
    assert sorted(kinds) == ["example", "tests"]
    assert len(build.rows(Verdict)) == sum(map(len, learned))
