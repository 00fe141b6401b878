from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.merit.amounts import split
from apps.merit.earning import Award, Earnings
from apps.merit.postings import commons_for, is_balanced, postings_for
from apps.merit.reputation import REMEMBERED, reputation_after
from apps.merit.trophies import trophies_for, trophies_of_all

NOW = datetime(2030, 1, 1, tzinfo=UTC)
OWNER, BO, CY = 1, 2, 3
PUBLISHED, ADOPTED = ("release.live", {"listed": True}), ("plan.adopted", {"listed": True})


def done(cell, *authors, setting="public"):
    return "cell.checked", {"cell": cell, "setting": setting, "authors": list(authors)}


def failed(cell, person, setting="public"):
    return "cell.checked", {"cell": cell, "setting": setting, "failed": person}


def fold(*entries):
    earnings = Earnings()
    for number, (kind, facts) in enumerate([("project.created", {"actor": OWNER}), *entries], 1):
        earnings.take(number, NOW, kind, facts)
    return earnings


def paid(*entries):
    return [award[2:] for award in fold(*entries).awards]


def did(*entries):
    return [deed[2:] for deed in fold(*entries).deeds]


def test_a_cell_pays_once_whoever_answers_it_again():
    again = [done("bee A", BO), done("bee A", BO), done("bee A", CY), done("screen S", BO), done("screen T", CY)]
    assert paid(*again) == [(BO, "bee", 6000, True), (BO, "screen", 12000, True)]


def test_a_plan_pays_when_it_is_approved_and_to_all_who_wrote_it():
    drafts = [done("plan", BO), done("plan", CY)]
    assert paid(*drafts) == []
    assert paid(*drafts, ADOPTED, done("plan", BO), ADOPTED) == [(BO, "plan", 3000, True), (CY, "plan", 3000, True)]


def test_nobody_who_has_owned_a_project_earns_public_nectar_in_it():
    entries = [done("bee A", OWNER), ("owner.changed", {"actor": BO}), done("bee B", OWNER), done("bee C", BO)]
    assert [is_public for *_rest, is_public in paid(*entries, PUBLISHED)] == [False] * 5
    assert did(*entries, PUBLISHED) == []


def test_private_work_stays_inside_when_the_project_becomes_public():
    entries = [done("bee A", BO, setting="private"), done("bee A", BO), done("review", CY), PUBLISHED]
    assert paid(*entries) == [
        (BO, "bee", 6000, False),
        (CY, "review", 3000, True),
        (BO, "bonus", 6000, False),
        (CY, "bonus", 3000, True),
        (OWNER, "owner", 150, True),
        (OWNER, "owner", 300, False),
    ]


def test_nothing_public_follows_from_what_happens_once_a_project_is_private():
    before = [done("plan", BO), done("bee A", BO), done("bee B", BO, setting="private")]
    after = [("plan.adopted", {"listed": False}), ("release.live", {"listed": False})]
    assert paid(*before, *after)[2:] == [
        (BO, "plan", 6000, False),
        (BO, "bonus", 18_000, False),
        (OWNER, "owner", 900, False),
    ]
    assert did(*before, *after) == did(*before)


def test_only_the_first_publication_pays_and_at_most_80_grams():
    work = [done(f"bee B{each}", BO) for each in range(30)]
    assert paid(*work, PUBLISHED, PUBLISHED)[30:] == [(BO, "bonus", 80_000, True), (OWNER, "owner", 9000, True)]


def test_replays_imports_and_inherited_cells_earn_nothing():
    assert paid(done("bee A", BO, setting="replay"), PUBLISHED) == paid(PUBLISHED) == []
    copied = ("cells.inherited", {"cells": ["bee A", "screen S"]})
    assert paid(copied, done("bee A", BO), done("screen T", BO), done("bee B", BO)) == [(BO, "bee", 6000, True)]


@pytest.mark.parametrize(("tries", "counted"), [(1, 0), (2, 1), (6, 1)])
def test_a_first_correction_is_free_and_a_cell_counts_against_someone_once(tries, counted):
    assert did(*[failed("bee A", BO)] * tries, failed("bee A", CY)) == [(BO, "rejected")] * counted
    assert did(*[failed("bee A", BO, "private"), failed("bee A", OWNER)] * tries) == []


def test_ten_people_found_a_project():
    deeds = did(*(done(f"bee B{each}", each) for each in range(2, 14)))
    assert [person for person, kind in deeds if kind == "founded"] == list(range(2, 12))
    assert [person for person, kind in deeds if kind == "hosted"] == [OWNER]


def test_100_grams_give_90_grams_and_ten_shares_of_which_the_founder_has_a_fiftieth_for_a_time():
    award = Award(1, NOW, BO, "bee", 100_000, True)
    early, late = postings_for(award, NOW + timedelta(seconds=1)), postings_for(award, NOW)
    assert (early["nectar", BO], early["shares", BO], early["founder", 0]) == (90_000, 9_800_000, 200_000)
    assert late["shares", BO] == 10_000_000 and ("founder", 0) not in late
    assert commons_for(10_000_000) == 4_285_714


@given(st.integers(1, 10**9), st.booleans())
def test_every_award_balances(amount, is_public):
    assert is_balanced(postings_for(Award(1, NOW, BO, "bee", amount, is_public), NOW + timedelta(days=1)))
    assert not is_balanced({("nectar", BO): amount, ("shares.issued", 0): -amount})


@given(st.integers(0, 10**15))
def test_the_commons_is_within_one_unit_of_30_percent(others):
    commons = commons_for(others)
    assert abs(10 * commons - 3 * (commons + others)) < 10


@given(st.integers(0, 10**6), st.dictionaries(st.integers(), st.integers(1, 10**6), min_size=1))
def test_a_split_loses_nothing_and_is_fair_to_a_unit(amount, weights):
    parts, total = split(amount, weights), sum(weights.values())
    assert sum(parts.values()) == amount
    assert all(abs(parts[key] * total - amount * weight) < total for key, weight in weights.items())


def test_reputation_follows_the_formula_over_the_latest_deeds():
    steps = [[], ["confirmed"], ["confirmed", "rejected"], ["rejected", "confirmed", "founded"]]
    assert list(map(reputation_after, steps)) == [2000, 2400, 2280, 2305]
    assert reputation_after(["rejected"] * 50 + ["confirmed"] * REMEMBERED) == 9981


def test_trophies_take_their_deeds_and_only_a_thousand_are_pioneers():
    assert [trophies_for({"confirmed": count}, people_before=0)["busy_bee"] for count in (9, 10, 30)] == [0, 1, 1]
    assert trophies_for({"founded": 3}, people_before=0)["founding_bee"] == 3
    since = {each: NOW - timedelta(seconds=each) for each in range(1001)}
    held = trophies_of_all({each: {"confirmed": 1} for each in since}, since)
    assert {person for person, name in held if name == "pioneer"} == set(range(1, 1001))
