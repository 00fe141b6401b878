import hashlib
from datetime import timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from apps.chance import boosts, seeds
from apps.draws.drawing import draw
from apps.draws.urns import urn_of
from apps.projects.changes import changing
from apps.projects.scope import in_projects
from tests.audit.exporting import audit, export
from tests.dispatch.asking import Helper
from tests.draws.hive import OFFERS, Hive
from tests.goals.growing import Tree, code


def test_each_secret_is_what_the_one_before_committed_to_and_none_is_shown_early(hive):
    hive.draw(3)
    shown = export(hive.project, hive.owner)
    hive.draw()
    links = [hive.bodies("draws.begun")[0]["commitment"], *(each["secret"] for each in hive.bodies("work.drawn"))]
    assert all(hashlib.sha256(bytes.fromhex(later)).hexdigest() == link for link, later in pairwise(links))
    assert [link.encode() in shown for link in links] == [True] * 4 + [False]
    assert hive.urn.chains[0]["link"].encode() not in shown


def test_two_projects_draw_differently(hive, clock):
    assert hive.draw(4) != Hive(clock).draw(4)


def test_a_draw_that_is_undone_gives_no_second_chance(hive):
    hive.draw()
    with pytest.raises(ZeroDivisionError), changing(hive.project):
        undone = hive.draw(3)
        raise ZeroDivisionError
    assert hive.draw(3) == undone


def test_the_next_chain_is_committed_to_as_the_last_secret_goes(hive, monkeypatch):
    monkeypatch.setattr(seeds, "LENGTH", 3)
    hive.draw(6)
    assert [entry.number for entry in hive.entries("draws.begun")] == [2, 6, 10]
    assert "Draws made again: 6. With the drand beacon: 0." in hive.notes


def test_a_draw_takes_six_queries_and_few_bytes(hive, django_assert_max_num_queries):
    hive.draw()
    with changing(hive.project), django_assert_max_num_queries(6):
        draw(hive.project, hive.owner.pk, OFFERS)
    assert len(hive.entries("work.drawn")[-1].body.text) < 200


def test_records_and_boosts_tilt_the_draws_and_the_audit_follows_them(hive, clock):
    def share():
        branches = [each.branch for each in hive.draw(300) if each.role == "builder"]
        return branches.count("2") / len(branches)

    for _each in range(20):
        hive.check("1", is_won=True)
        hive.check("2", is_won=False)
    assert share() < 0.2
    for _each in range(20):
        hive.check("1", is_won=False)
        hive.check("2", is_won=True)
    assert share() > 0.6
    hive.boost("1", 3)
    hive.boost("1", 3)
    hive.draw(30)
    clock.wait(hours=72)
    hive.draw(30)
    assert "Draws made again: 660." in hive.notes


def test_a_boost_that_runs_out_during_a_draw_is_seen_the_same_by_the_audit(hive, clock, monkeypatch):
    def tick():
        clock.wait(microseconds=1)
        return clock.now

    monkeypatch.setattr(timezone, "now", tick)
    hive.draw()
    for _each in range(30):
        hive.boost("1", 3)
        clock.now = clock.now.replace(microsecond=0) + boosts.LASTS - timedelta(microseconds=2)
        hive.draw()
    assert "Draws made again: 31." in hive.notes


def test_real_claims_and_answers_are_drawn_again_by_a_stranger(quick_gate):
    tree = Tree.launched([1], [2]).make_public()
    helper = Helper("vic").take(tree, roles=["builder"])
    assert helper.answer(code(1, "0") | code(2, "0")).status == "rejected"
    with in_projects(tree.project.id):
        assert list(urn_of(tree.project.id).tallies.values()) == [[0, 1]]
    Helper("wes").take(tree, roles=["builder"])
    report = audit(export(tree.project))
    assert report.holds and "Draws made again: 2." in " ".join(report.chains[0].notes)
