from datetime import timedelta

import pytest
from django.http import Http404
from django.utils import timezone

from apps.accounts.models import User
from apps.autopilot.models import Autopilot
from apps.cells.models import Cell
from apps.llm.reader import read_answer
from apps.projects.access import part_in, role_in
from apps.projects.changes import Refused, delete_project
from apps.projects.scope import in_projects
from apps.swarm import answers, verdicts
from apps.swarm.cards import next_card
from apps.teams.invitations import invite
from apps.teams.members import remove_member, volunteer
from apps.teams.models import Invitation
from tests.dispatch.asking import Helper
from tests.swarm.building import ANSWERS, HIDDEN, TESTS, Page, client_of, reply


def person(name):
    return User.objects.get(username=name)


def take(build, client):
    card = Page(client.get(build.bee_url)).press_for()["card"]
    return client.post(f"{build.bee_url}lease/", {"card": card, "model": "Some AI"})


def holders(build):
    return [cell.holder_id for cell in build.rows(Cell, status="open")]


def test_a_taken_card_is_offered_to_nobody_else_but_the_owner_until_it_is_given_back_or_runs_out(build):
    bob, cy = build.add("bob"), build.add("cy")
    assert "yours for up to" in take(build, bob).text
    assert "Others have taken" in cy.get(build.bee_url).text
    assert "Someone else has just taken" in cy.post(f"{build.bee_url}lease/", {"card": build.card.id}).text
    assert next_card(build.project, build.owner) == next_card(build.project, person("bob")) == build.card
    bob.post(f"{build.bee_url}lease/", {"give_back": ""})
    assert "yours for up to" in take(build, cy).text
    with in_projects(build.project.id):
        Cell.objects.update(held_until=timezone.now() - timedelta(seconds=1))
    assert next_card(build.project, person("bob")) == build.card


def test_two_people_get_different_work_when_there_is_enough(build):
    bob, cy = build.until("tester").add("bob"), build.add("cy")
    take(build, bob)
    take(build, cy)
    assert sorted(holders(build)) == [person("bob").id, person("cy").id]


def test_nobody_sees_what_another_pasted(build):
    bob = build.until("tester").add("bob")
    build.paste({TESTS: ANSWERS["tester"][TESTS].replace('"output"', '"outcome"')})
    assert HIDDEN[0] in build.page(build.bee_url).boxes["pasted"]
    assert "pasted" not in Page(bob.get(build.bee_url)).boxes


@pytest.mark.parametrize("act", [{"act": "remove_member"}, {"act": "set_role", "role": "observer"}])
def test_losing_the_right_to_work_ends_a_lease_and_refuses_the_answer(build, act):
    bob, card = build.add("bob"), build.card
    take(build, bob)
    assert holders(build) == [person("bob").id]
    build.act(**act, person=person("bob").id)
    assert holders(build) == [None]
    assert bob.post(build.bee_url, {"card": card.id, "answer": reply(ANSWERS["scout"])}).status_code == 404


def test_work_stays_when_its_writer_leaves(build):
    bob = build.add("bob")
    bob.post(build.bee_url, {"card": build.card.id, "answer": reply(ANSWERS["scout"])})
    verdicts.inspect_all()
    assert bob.post(f"/p/{build.project.slug}/leave/").url == "/"
    assert (build.next, build.cell("plan").worker_id) == ("approve", person("bob").id)
    assert bob.get(f"/p/{build.project.slug}/").status_code == 404


def test_the_owner_cannot_leave_or_be_removed(build):
    build.client.post(f"/p/{build.project.slug}/leave/")
    assert build.act("remove_member", person=build.owner.id).status_code == 400
    assert build.act("set_role", person=build.owner.id, role="member").status_code == 400
    assert part_in(build.owner, build.project) == "owner"


def test_a_transfer_goes_only_to_a_member_and_takes_neither_key_nor_invitations_along(build):
    bob, _cy = build.add("bob"), build.add("cy", "observer")
    invite(project=build.project, by=build.owner, role="member")
    with in_projects(build.project.id):
        Autopilot.objects.create(project=build.project, by=build.owner, sealed_key="sealed", is_on=False)
    assert build.act("transfer", person=person("cy").id).status_code == 400
    assert build.act("transfer", person=person("bob").id).status_code == 302
    assert [client.get(build.admin_url).status_code for client in (build.client, bob)] == [404, 200]
    assert part_in(build.owner, build.project) == "member"
    assert build.rows(Autopilot) == build.rows(Invitation) == []


def test_a_volunteer_answers_cards_while_the_project_is_listed_and_gains_nothing_inside_the_app(build):
    bob = client_of("bob")
    with pytest.raises(Http404):
        volunteer(project=build.project, by=person("bob"))
    volunteer(project=build.make_public().project, by=person("bob"))
    Helper("bob").take(build)
    assert (holders(build), role_in(person("bob"), build.project)) == ([person("bob").id], "signedIn")
    build.act("make_private")
    assert holders(build) == [None]
    assert [bob.get(url).status_code for url in (build.bee_url, f"/p/{build.project.slug}/")] == [404, 404]


def test_a_removed_volunteer_cannot_come_straight_back(build):
    build.make_public().add("bob", "volunteer")
    build.act("remove_member", person=person("bob").id)
    with pytest.raises(Refused, match="removed you"):
        volunteer(project=build.project, by=person("bob"))


def test_with_different_people_required_a_tester_cannot_build_and_the_report_says_so(build):
    bob = build.until("tester").add("bob")
    build.act("independence", independence="people")
    bob.post(build.bee_url, {"card": build.card.id, "answer": reply(ANSWERS["tester"])})
    verdicts.inspect_all()
    refused = bob.post(build.bee_url, {"card": build.card.id, "answer": reply(ANSWERS["builder"])})
    assert "Leave this card to someone else" in refused.text
    assert "handed in by different people" in build.until("publish").page(build.admin_url).text


def test_a_project_that_is_deleted_under_a_request_looks_missing(build, monkeypatch):
    def deleting(text):
        delete_project(project=build.project, by=build.owner)
        return read_answer(text)

    monkeypatch.setattr(answers, "read_answer", deleting)
    assert build.hand_in(ANSWERS["scout"]).status_code == 404


def test_an_answer_is_not_taken_from_someone_who_is_removed_while_it_is_being_read(build, monkeypatch):
    def removing(text):
        remove_member(project=build.project, by=build.owner, person=person("bob").id)
        return read_answer(text)

    bob = build.add("bob")
    monkeypatch.setattr(answers, "read_answer", removing)
    assert bob.post(build.bee_url, {"card": build.card.id, "answer": reply(ANSWERS["scout"])}).status_code == 404
    assert build.cell("plan").status == "open"
