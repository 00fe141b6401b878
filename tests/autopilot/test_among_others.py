"""Autopilot spends the owner's money, whatever volunteers and the operator do meanwhile."""

import pytest

from apps.accounts.models import User
from apps.accounts.owner import site_owner
from apps.autopilot import calls
from apps.autopilot.answering import answer_next_card
from apps.llm.providers import asking
from apps.llm.providers.exchange import Reply
from apps.moderation.listings import take_down
from apps.projects.changes import delete_project
from apps.projects.scope import in_projects
from apps.swarm.cards import next_card
from tests.autopilot.test_sweep import swept
from tests.swarm.building import ANSWERS, reply


def test_a_volunteer_gets_no_card_and_is_not_heard_while_autopilot_works(grounded):
    bob, volunteer = grounded.make_public().add("bob", "volunteer"), User.objects.get(username="bob")
    answer = {"card": grounded.card.id, "answer": reply(ANSWERS["scout"])}
    grounded.save()
    assert next_card(grounded.project, volunteer) is None
    assert "Autopilot is answering" in bob.post(grounded.bee_url, answer).text
    grounded.switch("pause")
    assert next_card(grounded.project, volunteer) and bob.post(grounded.bee_url, answer).status_code == 302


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
