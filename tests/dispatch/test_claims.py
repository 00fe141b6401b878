from collections import Counter

import pytest
from django.db import connection
from django.http import Http404
from django.test.utils import CaptureQueriesContext

from apps.cells.models import Answer, Cell
from apps.dispatch import claims, offers
from apps.projects.access import part_in
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects
from apps.swarm import verdicts
from tests.dispatch.asking import Helper, bare_project, entries, public
from tests.goals.growing import Tree
from tests.swarm.building import FILES, SCREEN, Build


def test_a_card_is_drawn_leased_and_given_again_and_makes_a_volunteer(listed, vic):
    card = vic.take(model="Tiny").card
    assert card.project == listed.project and vic.ask() == vic.ask(listed) == card
    assert part_in(vic.person, listed.project) == "volunteer"
    assert (listed.cell("plan").holder_id, listed.cell("plan").model) == (vic.person.pk, "Tiny")
    assert [each["actor"] for each in entries(listed.project, "work.drawn")] == [vic.person.pk]


def test_a_private_project_deals_only_to_its_own_people(build, vic):
    with pytest.raises(Http404):
        vic.ask(build)
    build.add("vic")
    assert vic.take().card.project == build.project


def test_a_replay_deals_unasked_only_on_a_site_with_nothing_else(vic, wes):
    replay, real = bare_project(), bare_project()
    Project.objects.filter(id=replay.id).update(is_replay=True)
    assert vic.take().card.project == real and wes.why() == "taken"
    Project.objects.filter(id=real.id).update(is_taken_down=True)
    assert wes.take().card.project == replay


def test_projects_are_picked_evenly_however_many_cells_they_have(quick_gate):
    small, large = Build(), Build().until("tester")
    with across_projects():
        asker = claims.Asker(small.owner, "", None, claims.ALL, None)
        picks = Counter(next(offers.offers_for(asker)).project_id for _each in range(120))
    # Six standard deviations.
    assert 27 < picks[small.project.id] < 93 and picks[small.project.id] + picks[large.project.id] == 120


def test_the_one_project_with_something_for_them_is_found_among_many(vic, monkeypatch):
    *others, last = sorted((bare_project() for _each in range(offers.WINDOW + 2)), key=lambda each: each.id)
    with across_projects():
        Membership.objects.bulk_create(Membership(project=each, user=vic.person, role="observer") for each in others)
    monkeypatch.setattr(offers._chance, "getrandbits", lambda _bits: 0)
    assert vic.take().card.project == last


@pytest.mark.parametrize("rival", ["someone else", "the owner"])
def test_a_claim_that_loses_a_race_leaves_no_draw_and_looks_again(quick_gate, vic, wes, monkeypatch, rival):
    builds, deal = {each.project.id: each for each in (public(), public())}, claims._deal

    def beaten(asker, offer, model):
        monkeypatch.setattr(claims, "_deal", deal)
        lost = builds.pop(offer.project_id)
        if rival == "the owner":
            Project.objects.filter(id=lost.project.id).update(is_paused=True)
        else:
            wes.take(lost)
        return deal(asker, offer, model)

    projects = [each.project for each in builds.values()]
    monkeypatch.setattr(claims, "_deal", beaten)
    assert [vic.take().card.project_id] == list(builds)
    assert [each["actor"] for project in projects for each in entries(project, "work.drawn")].count(vic.person.pk) == 1


@pytest.mark.parametrize(("is_guarded", "cards"), [(False, 2), (True, 1)])
def test_two_claims_at_once_by_one_person_are_dealt_one_card(vic, monkeypatch, is_guarded, cards):
    projects, deal = {each.id: each for each in (bare_project(), bare_project())}, claims._deal

    def beaten(asker, offer, model):
        monkeypatch.setattr(claims, "_deal", deal)
        del projects[offer.project_id]
        claims.claim(by=vic.person, network=vic.network, project=projects.popitem()[1])
        return deal(asker, offer, model)

    monkeypatch.setattr(claims, "_deal", beaten)
    if not is_guarded:
        monkeypatch.setattr(claims, "take_turn", lambda _leeway: True)
    vic.take()
    with across_projects():
        assert Cell.objects.filter(worker=vic.person).count() == cards


def test_a_claim_costs_the_same_queries_however_many_projects_have_work(db, monkeypatch):
    def queries(name):
        helper = Helper(name)
        with CaptureQueriesContext(connection) as made:
            helper.take()
        Project.objects.filter(id=helper.card.project_id).update(is_paused=True)
        return len(made)

    monkeypatch.setattr(offers._chance, "getrandbits", lambda _bits: 0)
    bare_project()
    among_few = queries("vic")
    for _each in range(offers.WINDOW + 2):
        bare_project()
    assert queries("wes") <= among_few


def test_a_card_in_a_library_is_for_one_cell(quick_gate, vic):
    tree = Tree.launched([1, 2, 3]).make_public()
    (cell,) = tree.rows(Cell, id__in=vic.take().card.bases)
    assert [k for k in "123" if f"Add{k}Bee" in vic.card.text] == [cell.subject[3]]


def test_answers_to_different_cells_are_checked_side_by_side(listed, vic, wes):
    listed.until("tester")
    vic.take(roles=["tester"]).hand_in()
    assert vic.why() == "checking_yours"
    wes.take().hand_in({SCREEN: FILES[SCREEN]})
    assert len(listed.rows(Cell, status="checking")) == 2
    verdicts.inspect_all()
    assert {each.status for each in listed.rows(Answer)} == {"accepted"}
    assert [each["authors"] for each in entries(listed.project, "cell.checked")[-2:]] == [
        [vic.person.pk],
        [wes.person.pk],
    ]


def test_a_verdict_is_never_taken_for_that_on_a_later_answer(listed, vic, wes):
    first = vic.take().hand_in()
    listed.act("correct", words="Add due dates")
    second = wes.take().answer()
    assert second.status == "accepted" and listed.rows(Answer, id=first.id)[0].status == "rejected"
    assert [each["authors"] for each in entries(listed.project, "cell.checked")] == [[wes.person.pk]]
    assert Helper("vic").strikes == 0
