"""Autopilot spends the owner's money, whatever volunteers and the operator do meanwhile."""

import pytest

from apps.accounts.owner import site_owner
from apps.autopilot import calls
from apps.autopilot.answering import answer_next_card
from apps.llm.providers import asking
from apps.llm.providers.exchange import Reply
from apps.moderation.listings import take_down
from apps.projects.changes import Refused, delete_project
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.swarm import verdicts
from apps.swarm.cards import next_card
from tests.autopilot.conftest import Flight
from tests.autopilot.test_sweep import swept
from tests.dispatch.asking import Helper
from tests.goals.growing import Tree, code
from tests.swarm.building import ANSWERS, reply


def test_a_volunteer_gets_no_card_and_is_not_heard_while_autopilot_works(grounded):
    bob = Helper("bob").take(grounded.make_public())
    grounded.save()
    assert next_card(grounded.project, bob.person) is None and bob.why() == bob.why(grounded) == "autopilot"
    with pytest.raises(Refused, match="Autopilot is answering"):
        bob.hand_in()
    grounded.switch("pause")
    assert bob.strikes == 0 and bob.answer().status == "accepted"


def test_a_paused_project_deals_nothing_to_autopilot(grounded, monkeypatch):
    grounded.save()
    Project.objects.update(is_paused=True)
    assert swept(monkeypatch) == [] and calls.begin(grounded.project) is None


def test_in_a_library_it_works_around_what_is_stuck_but_waits_for_its_own_answer(grounded, monkeypatch):
    tree = Tree.launched([1], [2], [3])
    flight = Flight(grounded.service, project=tree.project)
    tree.answer("bee Add1Bee", {"bees/Add1Bee/dispute.json": {"test": "Ten and 1", "reason": "It is wrong."}})
    flight.save()
    assert tree.labels("stuck") and swept(monkeypatch) == [tree.project]
    tree.hand_in(code(2), card=tree.card_of("bee Add2Bee").id)
    assert calls.begin(tree.project) is None
    verdicts.inspect_all()
    assert "bees/Add3Bee/bee.js" in calls.begin(tree.project).question.text


def test_a_takedown_ends_a_call_and_no_other_begins(grounded, monkeypatch):
    grounded.save()
    call = calls.begin(grounded.project).call
    take_down(project=grounded.project, by=site_owner(), reason="It deceives")
    with in_projects(grounded.project.id):
        assert not calls.renew(call, Reply())
        call.delete()
    assert swept(monkeypatch) == []


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_reply_that_finds_its_project_closed_is_no_fault(flight, monkeypatch, caplog, is_deleted):
    def late(*_arguments):
        if is_deleted:
            delete_project(project=flight.project, by=flight.owner)
        else:
            take_down(project=flight.project, by=site_owner(), reason="It deceives")
        return Reply([reply(ANSWERS["scout"])])

    monkeypatch.setattr(asking, "ask", late)
    flight.save()
    answer_next_card(flight.project)
    assert flight.outcomes == ([] if is_deleted else ["overtaken"])
    assert not [each for each in caplog.records if each.exc_info]
