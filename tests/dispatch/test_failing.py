import pytest

from apps.cells.allowance import commend
from apps.cells.models import Cell
from apps.projects.changes import Refused
from apps.swarm.attempts import MOST_TRIES
from tests.dispatch.asking import BAD_PLAN, Helper, entries, let_pass
from tests.goals.growing import Tree
from tests.swarm.building import ANSWERS, OBJECTION, TESTS

Tier = Cell.Tier


def test_a_volunteers_draft_is_kept_for_them_and_shown_to_nobody_else(listed, vic, wes):
    clean = listed.card.text
    assert vic.take().answer(ANSWERS["scout"] | BAD_PLAN).status == "rejected"
    assert "Poisoned" in vic.take().card.text and vic.strikes == 0
    plan = listed.cell("plan")
    assert (plan.draft, plan.feedback, plan.failures) == ({}, [], []) and "Poisoned" not in listed.card.text + clean
    assert vic.answer({"plan.json": ANSWERS["scout"]["plan.json"]}).status == "accepted"
    assert set(ANSWERS["scout"]) <= set(listed.files)


def test_newcomers_failures_never_leave_a_cell_stuck(listed):
    for number in range(4):
        stranger = Helper(f"stranger{number}").take()
        stranger.answer(BAD_PLAN)
        stranger.answer(BAD_PLAN)
    assert listed.next == "card" and listed.paste(ANSWERS["scout"]).status == "accepted"


def test_a_cell_that_three_proven_people_each_fail_twice_goes_to_its_owner(listed):
    for number in range(3):
        assert listed.next == "card"
        proven = Helper(f"proven{number}").take()
        commend(proven.person.pk)
        problems = [proven.answer(BAD_PLAN).problems for _try in range(2)]
        assert proven.strikes == 1
    plan = listed.cell("plan")
    assert (listed.next, plan.feedback, plan.draft) == ("stuck", problems[-1], {})


def test_two_confirmed_failures_raise_the_tier_free_the_lease_and_cost_one_strike(listed, vic, wes):
    listed.until("tester")
    wrong = ANSWERS["tester"] | {TESTS: {"examples": []}}
    vic.take(tier=Tier.ECONOMY).answer(wrong)
    assert listed.cell("tests").holder_id == vic.person.pk and not entries(listed.project, "cell.escalated")
    vic.answer(wrong)
    assert entries(listed.project, "cell.escalated") == [{"actor": None, "cell": "tests CleanTitleBee", "tier": 1}]
    assert listed.cell("tests").holder_id is None and vic.strikes == 1
    with pytest.raises(Refused, match="had your tries"):
        vic.hand_in()
    assert vic.why(roles=["tester"]) == "tried" and wes.why(tier=Tier.ECONOMY) == "stronger_model"
    let_pass(hours=1)
    assert vic.take(roles=["tester"], tier=Tier.STANDARD).answer().status == "accepted" and vic.strikes == 0


def test_asking_for_files_is_no_failure_but_cannot_go_on_for_ever(listed, vic):
    vic.take()
    for _each in range(MOST_TRIES):
        assert vic.strikes == 0
        vic.answer({"need.json": {"files": ["app.json"]}})
    assert vic.why() == "tried" and listed.cell("plan").wanted == [] and vic.strikes == 1


def test_an_objection_reaches_the_owner_only_when_someone_elsewhere_seconds_it(listed, vic, wes):
    listed.until("architect")
    for stranger in (vic, Helper("twin", vic.network)):
        assert "goes to someone else" in stranger.take().answer(OBJECTION).problems[0]
        assert listed.next == "card" and stranger.strikes == 1
    wes.take().answer(OBJECTION)
    assert listed.next == "stuck" and listed.cell("design").feedback == ["The examples contradict each other."]


def test_a_dispute_of_a_call_is_an_objection_and_needs_seconding_too(quick_gate, vic, wes):
    tree = Tree.launched([1]).make_public()
    dispute = {"bees/Add1Bee/dispute.json": {"test": "Ten and 1", "reason": "It is twelve."}}
    vic.take().answer(dispute)
    assert tree.labels() == {"bee Add1Bee"} and vic.strikes == 1
    wes.take().answer(dispute)
    assert tree.labels("stuck") == {"bee Add1Bee"} and tree.cell("bee").feedback == ["“Ten and 1”: It is twelve."]
