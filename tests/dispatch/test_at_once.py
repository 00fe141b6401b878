"""Real threads, each with a connection of its own."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from apps.cells import leases
from apps.cells.allowance import CAP, strike
from apps.cells.models import Answer, Card, Cell
from apps.projects.scope import across_projects
from apps.swarm import verdicts
from tests.dispatch.asking import Helper, entries, let_pass
from tests.goals.growing import Tree, code

pytestmark = [
    pytest.mark.slow,
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(
        connection.vendor == "sqlite", reason="The suite's SQLite is in memory, where writers cannot wait."
    ),
]


def at_once(act, things):
    start = Barrier(len(things))

    def run(thing):
        start.wait()
        try:
            return act(thing)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(things)) as threads:
        return list(threads.map(run, things))


def test_a_crowd_gets_different_cells_and_every_answer_is_heard(quick_gate):
    tree = Tree.launched(range(1, 7)).make_public()
    crowd = [Helper(f"helper{number}") for number in range(8)]
    works = at_once(Helper.ask, crowd)
    dealt = [(helper, work) for helper, work in zip(crowd, works, strict=True) if isinstance(work, Card)]
    cells = {cell.holder_id: cell for cell in tree.rows(Cell, kind="bee")}
    assert cells.keys() == {helper.person.pk for helper, _card in dealt}
    assert len(dealt) == len(entries(tree.project, "work.drawn")) == 6
    for helper, card in dealt:
        helper.card = card
    at_once(lambda helper: helper.hand_in(code(int(cells[helper.person.pk].subject[3]))), [each for each, _ in dealt])
    verdicts.inspect_all()
    assert [answer.status for answer in tree.rows(Answer)] == ["accepted"] * 6


def test_one_person_asking_everywhere_gets_no_more_than_their_cap(quick_gate):
    trees, vic = [Tree.launched([1]).make_public() for _each in range(6)], Helper("vic")
    at_once(vic.ask, trees)
    with across_projects():
        assert Cell.objects.filter(worker=vic.person).count() == CAP


def test_two_people_can_each_take_over_the_others_lapsed_card(quick_gate, monkeypatch):
    here, there = (Tree.launched([1]).make_public() for _each in range(2))
    vic, wes, both_struck = Helper("vic").take(here), Helper("wes").take(there), Barrier(2, timeout=10)
    let_pass(minutes=30)
    monkeypatch.setattr(leases, "strike", lambda *given: (strike(*given), both_struck.wait()))
    at_once(lambda pair: pair[0].take(pair[1]), [(vic, there), (wes, here)])
    assert vic.strikes == wes.strikes == 1
