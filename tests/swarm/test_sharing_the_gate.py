"""One gate serves every project, and nobody can keep it from the rest."""

from datetime import timedelta

from django.utils import timezone

from apps.cells.models import Answer
from apps.projects.changes import delete_project
from apps.projects.scope import in_projects
from apps.review.queue import platform_fault
from apps.swarm import verdicts
from apps.swarm.cards import give_back
from tests.dispatch.asking import Helper
from tests.swarm.building import ANSWERS, Build, gate_in_process, reply


def test_someone_with_many_projects_waits_behind_whoever_has_had_less_of_the_gate(build, monkeypatch):
    builds, served, inspect = [build, Build("ann"), Build("ann"), Build("bob")], [], verdicts._inspect
    for each in builds:
        each.hand_in(ANSWERS["scout"])
    monkeypatch.setattr(
        verdicts, "_inspect", lambda inspection: served.append(inspection.project) or inspect(inspection)
    )
    verdicts.inspect_all()
    assert served == [builds[place].project for place in (0, 3, 1, 2)]


def test_the_gate_goes_on_when_a_project_is_deleted_under_it(build, monkeypatch, caplog):
    def deleting(jobs, known):
        monkeypatch.setattr(verdicts, "run_gate", gate_in_process)
        delete_project(project=build.project, by=build.owner)
        return gate_in_process(jobs, known)

    other = Build("bob")
    for each in (build, other):
        each.hand_in(ANSWERS["scout"])
    monkeypatch.setattr(verdicts, "run_gate", deleting)
    verdicts.inspect_all()
    assert other.next == "approve" and not [each for each in caplog.records if each.exc_info]


def test_a_volunteer_cannot_keep_handing_in_what_the_gate_cannot_finish(build, monkeypatch):
    def hand_in(client):
        response = client.post(build.bee_url, {"card": build.card.id, "answer": reply(ANSWERS["scout"])})
        verdicts.inspect_all()
        return response.status_code

    monkeypatch.setattr(verdicts, "run_gate", lambda jobs, _known: ([platform_fault() for _job in jobs], {}))
    bob, cy = build.make_public().add("bob", "volunteer"), build.add("cy")
    Helper("bob").take()
    assert [hand_in(bob) for _try in range(4)] == [302, 302, 302, 400]
    assert [hand_in(cy) for _try in range(4)] == [302] * 4
    with in_projects(build.project.id):
        Answer.objects.update(created=timezone.now() - timedelta(hours=2))
    give_back(project=build.project, by=Helper("cy").person)
    assert hand_in(bob) == 302
