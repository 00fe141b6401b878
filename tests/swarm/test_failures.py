"""Each kind of failure has one way forward."""

import random
import sys
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from apps.cells.models import Cell
from apps.projects.scope import in_projects
from apps.review import queue
from apps.review.models import Dispute, Inspection
from apps.swarm import judging, verdicts
from tests.swarm.building import (
    ANSWERS,
    BEE,
    CONTRACT,
    DISPUTE,
    FILES,
    MISLABELLED_SCREEN,
    OBJECTION,
    RETURN,
    REVIEW_WITH_CASE,
    SCREEN,
    SLY_BEE,
    UNTRIMMED_BEE,
    Build,
    edited,
    gate_in_process,
    reply,
    ruling,
)

GOOD_SCREEN = {SCREEN: FILES[SCREEN]}


def broken_gate(jobs, known):
    return [queue.platform_fault() for _job in jobs], {}


@pytest.mark.parametrize("judge", ["reviewer", "owner"])
@pytest.mark.parametrize(
    ("wrong", "role", "said"), [(True, "tester", "ruled wrong"), (False, "builder", "ruled correct")]
)
def test_a_dispute_is_ruled_on_a_sentence(build, judge, wrong, role, said):
    build.until("builder").paste(DISPUTE | GOOD_SCREEN)
    assert "Given title: “  Buy milk”, it gives title: “Buy milk”." in build.page(build.admin_url).text
    assert (build.next, build.card.role) == ("dispute", "reviewer")
    if judge == "reviewer":
        build.paste(ruling(wrong))
    else:
        build.press(test_is_wrong="yes" if wrong else "no")
    assert build.rows(Dispute)[0].upheld is wrong
    assert build.card.role == role
    assert said in build.card.text
    build.until("live")


def test_the_third_dispute_goes_to_the_owner_with_its_reason(build):
    build.until("builder")
    for _round in range(2):
        build.paste(DISPUTE | GOOD_SCREEN)
        build.paste(ruling(False))
    build.paste(DISPUTE)
    assert build.next == "stuck"
    assert "Indents are meant." in build.page(build.admin_url).text


@pytest.mark.parametrize("role", ["tester", "builder"])
def test_a_contract_is_returned_to_the_architect_with_the_reason(build, role):
    build.until(role).paste(RETURN | GOOD_SCREEN)
    assert build.card.role == "architect"
    assert "Tabs are not covered." in build.card.text
    build.paste(edited(CONTRACT, rules=["Spaces and tabs at both ends are removed."]))
    assert build.card.role == "tester"
    assert "Spaces and tabs" in build.card.text
    build.until("live")


def test_a_contract_returned_three_times_unchanged_goes_to_the_owner(build):
    for _round in range(3):
        build.until("tester").paste(RETURN)
    assert build.next == "stuck"
    assert "Tabs are not covered." in build.page(build.admin_url).text


def assert_card_has_the_evidence(build):
    assert "The page read: “" in build.card.text
    assert "On the server: AddTaskDance: clean → save" in build.card.text


def test_failing_examples_open_one_repair_with_the_trace_and_the_page(build):
    assert_card_has_the_evidence(build.until_repair())
    assert [cell.kind for cell in build.rows(Cell, status="open")] == ["repair"]
    build.paste(GOOD_SCREEN)
    assert build.card.role == "reviewer"


def test_a_repair_keeps_its_evidence_through_a_bad_answer_and_an_objection(build):
    build.until_repair().paste({SCREEN: "export default class { a b }"})
    assert_card_has_the_evidence(build)
    build.paste(OBJECTION)
    build.press(to="repair")
    assert_card_has_the_evidence(build)


def test_a_fault_that_comes_back_is_repaired_again(build):
    build.until_repair().paste(GOOD_SCREEN)
    build.until("live").press({"words": "Make it prettier"}, act="correct")
    assert_card_has_the_evidence(build.until_repair())


def test_a_reviewers_case_that_fails_reopens_the_bee_and_binds_it(build):
    build.until("reviewer", builder=SLY_BEE).paste(REVIEW_WITH_CASE)
    assert build.card.role == "builder"
    assert "“A place” fails" in build.card.text
    assert build.paste(SLY_BEE).status == "rejected"
    build.paste({BEE: FILES[BEE]})
    assert build.next == "publish"


def test_a_reviewers_case_that_passes_blocks_nothing_and_remarks_reach_the_owner(build):
    build.until("reviewer").paste(REVIEW_WITH_CASE)
    assert build.next == "publish"
    assert "The page has no title." in build.page(build.admin_url).text


def test_a_reviewers_case_can_be_disputed_without_troubling_the_tester(build):
    build.until("reviewer", builder=SLY_BEE).paste(REVIEW_WITH_CASE)
    build.paste({"bees/CleanTitleBee/dispute.json": {"test": "A place", "reason": "Not in the contract."}})
    build.press(test_is_wrong="yes")
    assert build.paste(SLY_BEE).status == "accepted"
    assert build.next == "publish"


def test_a_reviewers_case_ends_with_the_contract_that_it_was_written_for(build):
    build.until("reviewer", builder=SLY_BEE).paste(REVIEW_WITH_CASE)
    build.paste(RETURN)
    build.until("builder", architect=edited(CONTRACT, rules=["Places are shortened."]))
    assert "A place" not in build.card.text


@pytest.mark.parametrize(("way", "role"), [("bee", "builder"), ("tests", "tester"), ("design", "architect")])
def test_the_same_failure_three_times_asks_the_owner_who_can_send_it_back(build, way, role):
    build.until("builder")
    for _try in range(3):
        assert build.next == "card"
        build.paste(UNTRIMMED_BEE | GOOD_SCREEN)
    assert (build.next, build.card) == ("stuck", None)
    assert build.page(build.bee_url).boxes["pasted"] == reply(UNTRIMMED_BEE | GOOD_SCREEN)
    build.press({"advice": "Mind the spaces"}, to=way)
    assert build.card.role == role
    assert "Mind the spaces" in build.card.text
    assert "Spaces in front go" in build.card.text
    build.until("live")


def test_six_different_failures_ask_the_owner(build):
    for number in range(6):
        assert build.next == "card"
        build.paste(ANSWERS["scout"] | edited("plan.json", permissions=[f"power {number}"]))
    assert build.next == "stuck"


def test_an_objection_goes_to_the_owner_who_can_change_the_plan(build):
    build.until("architect").paste(OBJECTION)
    assert "The examples contradict each other." in build.page(build.admin_url).text
    build.press({"words": "Drop the last example"}, act="correct")
    assert (build.next, build.card.role) == ("card", "scout")
    build.until("live")


def test_a_platform_fault_counts_against_nobody_and_offers_the_same_text_again(build, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(verdicts, "run_gate", broken_gate)
        for _try in range(4):
            assert build.paste(ANSWERS["scout"]).status == "unchecked"
    assert (build.next, build.cell("plan").failures) == ("card", [])
    page = build.page(build.bee_url)
    assert "could not finish" in page.text
    assert "correction" not in page.boxes
    assert build.paste(page.boxes["answer"]).status == "accepted"


def test_a_platform_fault_on_the_whole_app_opens_no_repair_and_can_be_retried(build, monkeypatch):
    build.until("builder")
    with monkeypatch.context() as patch:
        patch.setattr(
            verdicts,
            "run_gate",
            lambda jobs, known: (broken_gate if jobs[0]["stage"] == "whole" else gate_in_process)(jobs, known),
        )
        build.paste(ANSWERS["builder"])
        build.press(act="check_again")
    assert (build.next, build.rows(Cell, kind="repair")) == ("interrupted", [])
    build.press(act="check_again")
    assert build.card.role == "reviewer"


def test_a_verdict_outlasts_an_outage_of_the_database(build, monkeypatch):
    def fail(cell):
        monkeypatch.setattr(judging, "finish", finish)
        raise OperationalError("the connection was lost")

    finish = judging.finish
    monkeypatch.setattr(judging, "finish", fail)
    assert build.paste(ANSWERS["scout"]).status == "accepted"


def test_a_crash_while_acting_on_a_verdict_holds_up_no_project(build, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(judging, "finish", lambda cell: 1 / 0)
        assert build.paste(ANSWERS["scout"]).status == "unchecked"
    assert build.files == {}
    assert build.paste(ANSWERS["scout"]).status == "accepted"


def test_a_child_that_crashes_or_cannot_start_is_a_platform_fault(monkeypatch, tmp_path):
    assert queue.has_platform_fault(queue.run_gate([{}], {})[0])
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert queue.has_platform_fault(queue.run_gate([{"stage": "plan", "files": {}}], {})[0])


def test_the_queue_serves_the_oldest_first_and_reclaims_abandoned_work(build):
    other = Build("bob")
    for each in (build, other):
        each.hand_in(ANSWERS["scout"])
    assert [each.project for each in queue.turns()] == [build.project, other.project]
    with in_projects(other.project.id):
        Inspection.objects.update(started=timezone.now() - timedelta(hours=1))
    verdicts.inspect_all()
    assert (build.next, other.next) == ("checking", "approve")
    queue.release_claims()
    verdicts.inspect_all()
    assert build.next == "approve"


GOOD = {
    "plan": ANSWERS["scout"],
    "design": ANSWERS["architect"],
    "tests": ANSWERS["tester"],
    "bee": {BEE: FILES[BEE]},
    "screen": GOOD_SCREEN,
    "repair": ANSWERS["builder"],
    "ruling": ruling(False),
    "review": ANSWERS["reviewer"],
}
OTHER = {
    "plan": [{"plan.json": {}}],
    "design": [OBJECTION, {"app.json": {}}, ANSWERS["architect"] | edited(CONTRACT, rules=["Trim."])],
    "tests": [RETURN],
    "bee": [UNTRIMMED_BEE, SLY_BEE, DISPUTE, RETURN],
    "screen": [MISLABELLED_SCREEN, OBJECTION, {"bees/TasksScreenBee/return.json": {"reason": "No feed."}}],
    "repair": [MISLABELLED_SCREEN, OBJECTION],
    "ruling": [ruling(True), {"ruling.json": {}}],
    "review": [REVIEW_WITH_CASE, {"review.json": {}}],
}


def take_a_step(build, rng, mischief):
    """Uses only what the pages offer. Asking for a change is always on offer, so it is no way forward."""
    presses = [
        press
        for press in build.page(build.admin_url).presses
        if press.get("act") not in (None, "correct", "more_examples", "withdraw", "ask_council")
    ]
    card = build.card
    assert card or presses, f"Nothing to do: {[(cell.kind, cell.status) for cell in build.rows(Cell)]}"
    if rng.random() < mischief / 10:
        build.press({"words": "Something else"}, act="correct")
    elif presses and (not card or rng.random() < 0.5):
        assert build.press(**{k: v for k, v in rng.choice(presses).items() if "csrf" not in k}).status_code == 302
    else:
        files = {}
        for cell in build.rows(Cell, id__in=card.bases):
            files |= rng.choice(OTHER[cell.kind]) if rng.random() < mischief else GOOD[cell.kind]
        assert build.paste(files).status != "unchecked" or mischief


@pytest.mark.parametrize("seed", range(4))
def test_no_run_of_failures_leaves_a_project_without_a_way_to_go_live(build, monkeypatch, caplog, seed):
    rng = random.Random(seed)
    build.until("builder")
    with monkeypatch.context() as patch:
        patch.setattr(
            verdicts,
            "run_gate",
            lambda jobs, known: (broken_gate if rng.random() < 0.1 else gate_in_process)(jobs, known),
        )
        for _step in range(25):
            take_a_step(build, rng, mischief=0.55)
    for _step in range(20):
        if build.next != "live":
            take_a_step(build, rng, mischief=0)
    assert build.next == "live"
    assert "could not be acted on" not in caplog.text
