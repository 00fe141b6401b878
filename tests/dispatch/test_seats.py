from functools import partial

import pytest
from django.db import OperationalError
from psycopg.errors import DeadlockDetected, DiskFull

from apps.cells.lifecycle import move
from apps.cells.models import Card, Cell
from apps.dispatch import claims
from apps.guards import seats
from apps.guards.models import Seat
from apps.projects.changes import changing
from apps.projects.models import Project
from tests.api.calling import Caller
from tests.dispatch.asking import Helper, bare_project, entries, public
from tests.guards.conftest import bench, clock
from tests.guards.panel import SALT, Bench, honest

__all__ = ["bench", "clock"]


def test_a_seat_is_drawn_and_given_again_and_nobody_gets_two_on_one_bee(bench, vic):
    seat = vic.ask()
    assert isinstance(seat, Seat) and vic.ask(bench) == seat
    assert [each["drawn"][0] for each in entries(bench.project, "work.drawn")] == ["guard"]
    bench.commit(seat)
    assert vic.why() == Helper("bob").why() == "guarded"


def test_guards_have_true_reasons_too(bench, vic, wes):
    other = Bench(bench.clock).finish()
    assert vic.why(roles=["builder"]) == "other_roles"
    seat = vic.ask(bench)
    assert vic.why(other) == "holding"
    bench.commit(seat)
    bench.clock.skip(minutes=6)
    assert vic.why() == "unrevealed"
    Project.objects.update(is_paused=True)
    assert wes.why() == "paused"


def test_a_seat_counts_towards_the_cap_and_giving_it_up_is_a_strike(bench, quick_gate, vic):
    first, second, third = public(), public(), public()
    seat = vic.ask(bench)
    assert vic.take(first).take(second).why(third) == "cap"
    seats.give_up(seat)
    assert (vic.strikes, vic.why(third), vic.why(Bench(bench.clock).finish())) == (1, "cap", "cap")


def test_someone_whose_answers_fill_their_cap_may_guard_meanwhile(bench, quick_gate, vic):
    for _each in range(3):
        bare_project()
        vic.take(roles=["scout"]).hand_in()
    bare_project()
    assert vic.why(roles=["scout"]) == "cap" and isinstance(vic.ask(), Seat)


def test_guards_are_offered_few_results_and_sit_on_the_oldest(bench, vic):
    oldest = bench.result.id
    for name in "ABC":
        bench.finish(name=f"{name}Bee")
    assert vic.ask().result_id == oldest != bench.result.id
    assert entries(bench.project, "work.drawn")[0]["offers"] == {"guard": {"": 3}}


def test_a_claim_that_loses_a_deadlock_is_drawn_again(bench, vic, monkeypatch):
    faults = [DiskFull(), DeadlockDetected()]

    def take_seat(*given):
        if faults:
            raise OperationalError from faults.pop(0)
        return seats.take_seat(*given)

    monkeypatch.setattr(claims, "take_seat", take_seat)
    with pytest.raises(OperationalError):
        vic.ask(roles=["guard"])
    assert isinstance(vic.ask(roles=["guard"]), Seat)
    assert len(entries(bench.project, "work.drawn")) == 1


def test_the_role_is_the_draws_choice(bench):
    with changing(bench.project):
        move(Cell(project=bench.project, kind="plan"), "open")
    work = Helper("vic").ask()
    (draw,) = entries(bench.project, "work.drawn")
    assert draw["offers"] == {"guard": {"": 1}, "scout": {"": 1}}
    assert isinstance(work, Seat if draw["drawn"][0] == "guard" else Card)


def test_the_api_deals_a_seat_and_takes_its_reveal_with_the_next_claim(bench):
    ask = partial(Caller("vic").post, "work/")
    work, (seat,) = ask(roles=["guard"]), bench.rows(Seat, state="held")
    assert (work["card"], work["reason"], work["outcomes"]) == (None, None, [])
    assert (work["seat"]["token"], work["seat"]["job"]) == (seat.token, seats.job_of(seat))
    bench.commit(seat, case := honest(seat))
    bench.clock.skip(seconds=61)
    work = ask(reveals=[{"seat": seat.token, "salt": SALT, "case": case}])
    assert [each["code"] for each in work["outcomes"]] == ["caught" if case else "approved"]
    assert work["reason"]["code"] == "guarded"
