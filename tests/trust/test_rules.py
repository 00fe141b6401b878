import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.trust import wald
from apps.trust.lots import Lot
from apps.trust.numbers import UNIT, cautious
from apps.trust.records import FAULTS, NEWCOMER, PROVEN, WINDOW, Mark, Record
from apps.trust.verdicts import LONGEST_CASE, Verdict, case_in

records = st.lists(st.tuples(st.sampled_from(Mark), st.integers(1, 250)), max_size=6).map(
    lambda runs: after(NEWCOMER, *(mark for mark, times in runs for _each in range(times)))
)


def after(record, *marks):
    for mark in marks:
        record = record.after(mark)
    return record


def beta_below(x, a, b):
    """By integrating the density term by term, which is not how `cautious` does it."""
    area = sum(Fraction((-1) ** k * math.comb(b - 1, k), a + k) * x ** (a + k) for k in range(b))
    return area * math.factorial(a + b - 1) / (math.factorial(a - 1) * math.factorial(b - 1))


@pytest.mark.parametrize(("right", "wrong"), [(9, 1), (19, 1), (209, 1), (9, 41), (169, 41), (19, 6)])
def test_a_quantile_is_exact_to_a_millionth(right, wrong):
    low = cautious(right, wrong)
    below, above = (beta_below(Fraction(each, UNIT), right, wrong) for each in (low, low + 1))
    assert below <= Fraction(1, 20) < above


def test_how_many_guards_each_kind_of_project_needs():
    assert NEWCOMER.weight == pytest.approx(math.log(0.05 ** (1 / 19) / (1 - 0.05 ** (1 / 9))) * UNIT, abs=5)
    assert [wald.PUBLIC.guards_of(weight) for weight in (NEWCOMER.weight, PROVEN)] == [7, 2]
    assert wald.PRIVATE.guards_of(NEWCOMER.weight) == 1
    assert not wald.PUBLIC.are_met([10 * PROVEN, 0])


def test_a_flawless_guard_is_proven_by_the_traps_that_they_draw_and_stays_so():
    record, proven = NEWCOMER, []
    for seat in range(3000):
        is_trap = Lot(f"secret {seat}", 7, 0).trap(record, 3) is not None
        record = record.after(Mark.CAUGHT if is_trap else Mark.UPHELD)
        proven.append(record.is_proven)
    assert 200 < proven.index(True) < 350
    assert all(proven[proven.index(True) :])


@pytest.mark.parametrize(("record", "rate"), [(NEWCOMER, 1 / 3), (Record(100, 0, 200, 0), 1 / 20), (Record(0, 40), 1)])
def test_traps_and_replays_come_at_their_rates(record, rate):
    lots = [Lot("secret", person, 0) for person in range(3000)]
    for drawn, chance in (
        ([lot.trap(record, 3) is not None for lot in lots], rate),
        ([lot.is_replayed for lot in lots], 0.1),
    ):
        assert abs(sum(drawn) - 3000 * chance) <= 4 * math.sqrt(3000 * chance * (1 - chance))


@settings(max_examples=30, deadline=None)
@given(records)
def test_any_fault_benches_a_guard_silence_costs_most_and_practice_brings_them_back(record):
    assert record.is_possible
    assert record.weight <= PROVEN
    assert all(record.after(fault).is_benched for fault in FAULTS)
    assert record.after(Mark.SILENT).weight <= record.after(Mark.MISSED).weight
    assert not after(record.after(Mark.SILENT), *[Mark.PRACTISED] * WINDOW).is_benched


def test_a_closed_tab_counts_once_and_costs_more_than_either_wrong_verdict():
    assert after(NEWCOMER, *[Mark.SILENT] * 20) == NEWCOMER.after(Mark.SILENT)
    assert min(FAULTS, key=lambda fault: NEWCOMER.after(fault).weight) == Mark.SILENT
    assert after(NEWCOMER, Mark.MISSED, Mark.CAUGHT, Mark.MISSED) == Record(missed=80)


@given(st.sampled_from(wald.RISKS), st.lists(st.integers(1, PROVEN), max_size=9))
def test_the_published_figure_meets_the_terms_and_never_flatters(risk, weights):
    figure = wald.one_in(weights)
    assert figure <= 1 + 9 * math.exp(sum(weights) / UNIT)
    assert figure >= risk or not wald.Terms(risk, 1).are_met(weights)


@pytest.mark.parametrize("text", ["", "null", "[]", '{"now": 1}', '{"input": NaN}', '{"input": 1, "x": 2}', "[" * 9999])
def test_what_is_no_case(text):
    assert case_in(text) is None


def test_a_case_too_long_to_send_still_rejects():
    assert Verdict.on({"case": {"input": "x" * LONGEST_CASE}}, "").case == "null"
