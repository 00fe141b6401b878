import pytest

from apps.accounts.models import User
from apps.councils.costs import spent_on
from apps.councils.runs import journal_of, start_run
from apps.councils.turns import answer_turn, open_turns
from apps.deliberation.folders import shipped
from apps.projects.changes import create_project

pytestmark = pytest.mark.django_db


def test_a_run_is_answered_turn_by_turn_and_shown(client):
    owner = User.objects.create(username="ann")
    project = create_project(goal="A list", by=owner)
    run = start_run(project=project, by=owner, package=shipped("review-board"), question="Merge or revise?")
    while turn := open_turns(run).first():
        answer_turn(run=run, turn=turn, by=owner, text="!commit #merge ^1" if turn.round > 1 else "!propose #merge ^1")
    assert (run.ending["outcome"], run.ending["topic"]) == ("converged", "merge")
    assert spent_on(run).calls == sum(each.kind == "turn" for each in journal_of(run))
    client.force_login(owner)
    assert "Merge or revise?" in client.get(run.get_absolute_url()).text
    rehearsal = start_run(project=project, by=owner, package=shipped("math-swarm"), question="?", filler="simulation")
    assert rehearsal.ended
