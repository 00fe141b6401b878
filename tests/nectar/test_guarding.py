"""Through real seats, traps and verdicts."""

import pytest

from apps.audit.entries import SITE
from apps.guards import counterexamples
from apps.guards import sweeping as guards
from apps.merit.reputation import START
from apps.nectar.access import own_record
from apps.nectar.models import Note
from apps.nectar.reputations import reputation_of
from apps.registry.models import Entry
from apps.trust.records import NEWCOMER, Record
from tests.guards.panel import FINE, FLAW, PROVEN, SLY, Bench, guard_of, honest
from tests.nectar.books import OF_THE_BOOKS, awards_of, findings, person, sweep, trophies_of


def books_hold():
    """These guards are given records that no entries explain, which is not the books' affair."""
    return not any(code.startswith(OF_THE_BOOKS) for code in findings())


@pytest.mark.parametrize(("record", "bounty"), [(NEWCOMER, 1200), (PROVEN, 12_000)])
def test_nothing_shows_of_a_trap_or_a_verdict_until_all_seats_are_opened(bench, record, bounty):
    sweep()
    before = Entry.objects.filter(chain=SITE, kind="nectar.entered").count()
    sharp, lazy = bench.take(trap=True, record=record), bench.take(trap=True)
    assert (bench.say(sharp, honest(sharp)), bench.say(lazy)) == ("caught", "missed")
    first = bench.approve(1, record=PROVEN)[0]
    assert [awards_of(guard_of(seat)) for seat in (sharp, lazy, first)] == [[], [], []]
    assert Entry.objects.filter(chain=SITE, kind="nectar.entered").count() == before
    bench.approve(1, record=PROVEN)
    assert [awards_of(guard_of(seat)) for seat in (sharp, lazy, first)] == [[("trap", bounty)], [], [("guard", 1200)]]
    assert [reputation_of(seat.person) for seat in (sharp, lazy, first)] == [2400, 1000, 2400]
    assert trophies_of(guard_of(sharp)) == {"trap_hunter"}
    assert trophies_of(guard_of(first)) == {"pioneer", "founding_bee"}
    assert books_hold() and not Note.objects.filter(name__startswith="result").exists()


def test_a_late_approval_is_not_paid_and_liars_and_the_silent_lose_reputation(bench):
    liar = bench.take()
    bench.say(liar, FINE)
    guards.sweep()
    late, silent = bench.take(), bench.take()
    for seat in (late, silent):
        bench.commit(seat)
    bench.clock.skip(minutes=6)
    bench.approve(2, record=PROVEN)
    bench.reveal(late)
    bench.clock.skip(minutes=53)
    guards.sweep()
    assert bench.mark_of(late) == "upheld" and awards_of(guard_of(late)) == []
    assert [reputation_of(seat.person) for seat in (liar, late, silent)] == [1800, START, 1000]
    assert books_hold()


def test_a_counterexample_pays_its_finder_and_whoever_corrects_the_bee(clock):
    bench, fay = Bench(clock).finish(SLY), person("fay")
    counterexamples.report(project=bench.project, by=fay, result=bench.result.number, case=FLAW)
    guards.sweep()
    bench.finish(author="cy")
    expected = {"bob": [("bee", 6000)], "fay": [("finding", 6000)], "cy": [("repair", 3000)]}
    assert {name: awards_of(person(name)) for name in expected} == expected
    assert reputation_of(person("bob").pk) == 2280 and books_hold()
    assert [each.sentence for each in own_record(person("cy")).recent] == ["A repair"]


@pytest.mark.slow
def test_ten_counted_approvals_make_a_guardian(clock):
    bench = Bench(clock).finish()
    gus, bees = bench.someone(record=Record(caught=200, upheld=200)), iter(range(30))
    while len([each for each in awards_of(gus) if each[0] == "guard"]) < 10:
        assert "guardian" not in trophies_of(gus)
        seat = bench.finish(name=f"Next{next(bees)}Bee").take(gus)
        bench.say(seat, honest(seat))
        bench.approve(1 if seat.trap is None else 2, record=PROVEN)
        guards.sweep()
    assert "guardian" in trophies_of(gus) and "busy_bee" in trophies_of(person("bob"))
