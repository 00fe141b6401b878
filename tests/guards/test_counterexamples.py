import pytest

from apps.beehub.artifacts import Provenance
from apps.cells.lifecycle import reopen
from apps.cells.models import Cell
from apps.cells.parts import adopt
from apps.guards import checking, sweeping
from apps.guards.models import Result, Seat
from apps.projects.changes import changing
from apps.trust.lots import Lot
from apps.trust.records import Record
from tests.api.calling import Caller
from tests.audit.exporting import audit_stored
from tests.guards.panel import FINE, FLAW, PROVEN, SALT, SLY, SOUND, WRONG, Bench, files_of, honest, record_of
from tests.nectar.books import person


def cell_of(bench):
    return bench.rows(Cell, kind="bee")[0]


def test_fresh_inputs_find_what_the_tests_miss_and_the_bee_is_built_again(clock):
    bench = Bench(clock).finish(WRONG)
    (liar,), finder = bench.approve(1, record=PROVEN), bench.take()
    assert bench.say(finder, case := honest(finder)) == "checking"
    sweeping.sweep()
    assert (bench.reveal(finder, case), bench.reveal(liar)) == ("found", "missed")
    assert (bench.result.standing, bench.result.is_closed) == ("refuted", True)
    assert cell_of(bench).status != "done"
    assert cell_of(bench).counterexamples[0]["input"]["n"] > 2
    assert (record_of(finder.person), record_of(liar.person)) == (Record(caught=1), Record(missed=40))
    assert (bench.finish().result.round, bench.result.standing) == (2, "waiting")
    assert audit_stored().holds


@pytest.mark.parametrize("case", [FINE, "not JSON"])
def test_a_false_rejection_holds_up_the_count_only_until_the_gate_has_run_it(bench, case):
    bench.say(rejecting := bench.take(), case)
    bench.approve(2, record=PROVEN)
    assert bench.result.standing == "waiting"
    sweeping.sweep()
    assert (bench.result.standing, bench.mark_of(rejecting)) == ("verified", "overturned")
    assert cell_of(bench).status == "done"
    assert audit_stored().holds


def test_a_rejection_that_the_gate_could_not_run_counts_against_nobody(bench, monkeypatch):
    bench.say(seat := bench.take(record=PROVEN), FINE)
    monkeypatch.setattr(checking, "facts_of", lambda jobs: [None] * len(jobs))
    sweeping.sweep()
    assert (bench.mark_of(seat), record_of(seat.person)) == ("unheard", PROVEN)


@pytest.mark.parametrize(("replayed", "standing"), [(False, "verified"), (True, "refuted")])
def test_the_secret_replay_stops_a_panel_of_liars(clock, replayed, standing):
    bench = Bench(clock).finish(WRONG)
    liars = bench.approve(1, record=PROVEN) + bench.approve(1, record=PROVEN, replayed=replayed)
    sweeping.sweep()
    assert bench.result.standing == standing
    assert [record_of(seat.person).is_benched for seat in liars] == [replayed] * 2
    assert audit_stored().holds


def test_a_guard_who_is_caught_has_their_earlier_approvals_replayed_once(clock, monkeypatch):
    monkeypatch.setattr(Lot, "is_replayed", False)
    monkeypatch.setattr(Lot, "trap", lambda *_any: None)
    sound, first, second = (Bench(clock).finish(code) for code in (SOUND, WRONG, WRONG))
    caught, partner, third, innocent = (sound.someone(record=PROVEN) for _each in range(4))
    for bench, pair in [(sound, (caught, innocent)), (first, (caught, partner)), (second, (partner, third))]:
        for who in pair:
            bench.say(bench.take(who))
    sweeping.sweep()
    assert [bench.result.standing for bench in (sound, first, second)] == ["verified"] * 3

    last = Bench(clock).finish()
    last.say(last.take(caught), FINE)
    sweeping.sweep()
    assert [bench.result.standing for bench in (sound, first, second)] == ["verified", "refuted", "refuted"]
    assert [record_of(who).is_benched for who in (caught, partner, third, innocent)] == [True, True, True, False]
    replayed = [(seat.state, seat.mark, seat.is_replayed) for seat in sound.rows(Seat, salt=SALT)]
    assert replayed == [("opened", "upheld", True), ("opened", "upheld", False)]
    assert audit_stored().findings == []

    with changing(last.project):
        Seat.objects.filter(person=caught.pk).update(casts_doubt=True)
    monkeypatch.setattr(checking, "facts_of", lambda jobs: pytest.fail("It was replayed again.") if jobs else [])
    sweeping.sweep()


@pytest.mark.parametrize(("code", "mark"), [(SLY, "upheld"), (WRONG, "missed")])
def test_anyones_case_reopens_a_verified_bee_and_blames_only_those_whose_jobs_failed(clock, code, mark):
    bench = Bench(clock).finish(code)
    guards, eve = bench.approve(2, record=PROVEN), Caller("eve", bench.project.slug)
    assert eve.rows("{}results/")[0]["one_in"] == 10_000
    for case in ('{"input": {"n": 1}}', '{"input": {"n": -5}}', FLAW):
        assert cell_of(bench).status == "done"
        assert eve.post("{}counterexamples/", 202, result=1, case=case)["status"] == "checking"
        sweeping.sweep()
    assert [each["status"] for each in eve.rows("{}counterexamples/")] == ["confirmed", "unfounded", "unfounded"]
    assert cell_of(bench).status != "done"
    assert eve.rows("{}results/")[0].items() >= {"standing": "refuted", "one_in": None}.items()
    assert [bench.mark_of(seat) for seat in guards] == [mark] * 2
    assert "no longer in use" in eve.post("{}counterexamples/", 409, result=1, case=FLAW)["message"]
    assert audit_stored().holds


def test_reports_are_checked_and_limited(bench):
    eve = Caller("eve", bench.project.slug)
    eve.post("{}counterexamples/", 404, result=2, case=FINE)
    assert "as JSON" in eve.post("{}counterexamples/", 409, result=1, case="3")["message"]
    for status in [202] * 10 + [429]:
        eve.post("{}counterexamples/", status, result=1, case=FINE)
    assert Caller("fay", bench.project.slug).rows("{}counterexamples/") == []


def test_a_verified_bee_that_is_changed_or_reopened_loses_its_figure(bench):
    bench.approve(2, record=PROVEN)
    with changing(bench.project):
        adopt(bench.project, files_of("NextBee", "1 + payload.n"), Provenance(person("cy"), "builder", "a model"))
    sweeping.sweep()
    assert [each.standing for each in bench.rows(Result)] == ["void", "waiting"]
    assert not bench.is_open_to(person("cy"))
    bench.approve(2, record=PROVEN)
    with changing(bench.project):
        reopen(cell_of(bench))
    sweeping.sweep()
    assert [each.standing for each in bench.rows(Result)] == ["void", "void"]
    assert audit_stored().holds
