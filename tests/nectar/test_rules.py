from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.merit.amounts import split
from apps.merit.earning import Award, Earnings
from apps.merit.postings import commons_for, is_balanced, postings_for
from apps.merit.reputation import reputation_after
from apps.merit.rules import take
from apps.merit.trophies import trophies_for, trophies_of_all

NOW = datetime(2030, 1, 1, tzinfo=UTC)
OWNER, BO, CY = 1, 2, 3
PUBLISHED, ADOPTED = ("release.live", {"listed": True}), ("plan.adopted", {"listed": True})


def done(cell, *authors, setting="public", branch=""):
    return "cell.checked", {"cell": cell, "setting": setting, "branch": branch, "authors": list(authors)}


def split_by(path, person, *, is_approved=True, cell=None):
    """One that needs no approval is adopted before its authors are named."""
    cell = cell or f"split {path}".strip()
    adopted = "split.adopted", {"feature": path, "cell": cell, "parts": 2, "listed": True}
    if is_approved:
        return done(cell, person), ("split.approved", {"feature": path}), adopted
    return adopted, done(cell, person)


def refuted(cell, finder, *, is_own=False, listed=True):
    return "result.refuted", {"cell": cell, "finder": finder, "is_own": is_own, "listed": listed}


def opened(*seats, round=1, listed=True):
    """Each seat is a person and their mark. Every approval was counted."""
    rows = [[person, f"seat {at}", "", "", None, mark] for at, (person, mark) in enumerate(seats)]
    settled = "result.settled", {"result": 1, "approvals": [[row[1], "", []] for row in rows if row[5] == "upheld"]}
    return settled, ("seats.opened", {"result": 1, "round": round, "listed": listed, "seats": rows})


def failed(cell, person, setting="public"):
    return "cell.checked", {"cell": cell, "setting": setting, "failed": person}


def fold(*entries):
    earnings = Earnings()
    for number, (kind, facts) in enumerate([("project.created", {"actor": OWNER}), *entries], 1):
        take(earnings, number, NOW, kind, facts)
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


def test_nothing_in_a_listed_replay_is_public():
    entries = [done("bee A", OWNER, setting="replay"), done("bee B", BO, setting="replay")]
    entries += [*opened((CY, "upheld"), (BO, "missed")), ("lease.expired", {"actor": CY, "volunteer": True}), PUBLISHED]
    inside = [(BO, "bee", 6000), (CY, "guard", 1200), (BO, "bonus", 6000), (CY, "bonus", 1200)]
    assert (paid(*entries), did(*entries)) == ([(*each, False) for each in inside], [])


def test_each_feature_has_its_own_design_and_review():
    in_a_library = [done(label, BO, branch="1") for label in ("design 1.1", "design 1.2", "design 1.2")]
    in_an_app = [done("review", BO, branch=branch) for branch in "122"]
    assert [cause for _person, cause, *_rest in paid(*in_a_library, *in_an_app)] == ["design"] * 2 + ["review"] * 2


def test_a_path_pays_for_one_split_and_a_refused_split_pays_nothing():
    refused = [done("plan", CY), ("split.refused", {"feature": ""})]
    again = [("split.undone", {"feature": ""}), *split_by("", CY)]
    assert paid(*refused, *split_by("", BO, cell="plan"), *again) == [(BO, "split", 6000, True)]


def test_a_split_that_nobody_approved_pays_when_a_feature_under_it_is_finished():
    deep = [*split_by("1.1", BO, is_approved=False), *split_by("1.2", CY, is_approved=False)]
    assert paid(*deep, done("review 1.10", OWNER))[1:] == []
    assert paid(*deep, done("review 1.1.2", OWNER))[1:] == [(BO, "split", 6000, True)]
    assert paid(*deep, ("split.undone", {"feature": "1"}), done("review 1.1.2", OWNER))[1:] == []


def test_a_split_that_stands_at_publication_pays_a_quarter_more_for_each_level_under_it():
    tree = [*split_by("", BO), *split_by("1", CY), *split_by("1.1", 4, is_approved=False), *split_by("2", 5)]
    awards = paid(*tree, ("split.undone", {"feature": "2"}), PUBLISHED)
    assert {each[0]: each[2] for each in awards if each[1] == "height"} == {BO: 4500, CY: 3000, 4: 1500}
    assert (4, "split", 6000, True) in awards


def test_a_bee_has_one_bounty_and_one_paid_correction_and_each_mistake_costs_its_author_reputation():
    entries = [done("bee A", BO), refuted("bee A", CY), done("bee A", 4), refuted("bee A", CY), done("bee A", 5)]
    assert paid(*entries) == [(BO, "bee", 6000, True), (CY, "finding", 6000, True), (4, "repair", 3000, True)]
    assert [person for person, kind in did(*entries) if kind == "rejected"] == [BO, 4]


def test_authors_gain_nothing_by_finding_or_correcting_their_own_mistakes_and_lose_nothing_by_owning_up():
    entries = [done("bee A", BO), refuted("bee A", BO, is_own=True), done("bee A", BO), refuted("bee A", None)]
    assert (paid(*entries), did(*entries[:3])) == (paid(entries[0]), did(entries[0]))


def test_guards_are_paid_for_three_rounds_and_blamed_in_any():
    seats = [
        (BO, "upheld"),
        (CY, "caught"),
        (CY, "caught"),
        (4, "found"),
        (5, "practised"),
        (6, "unproven"),
        (7, "silent"),
    ]
    assert paid(*opened(*seats, round=3)) == [
        (BO, "guard", 1200, True),
        (CY, "trap", 2400, True),
        (4, "guard", 1200, True),
    ]
    assert (paid(*opened(*seats, round=4)), did(*opened(*seats, round=4))) == ([], [(7, "silent")])
    assert did(done("bee A", 8), *opened(*seats, listed=False), refuted("bee A", BO, listed=False)) == did(
        done("bee A", 8)
    )


def test_only_a_volunteers_lapsed_lease_counts():
    leases = [(BO, True), (CY, False), (None, False)]
    assert did(*(("lease.expired", {"actor": who, "volunteer": flag}) for who, flag in leases)) == [(BO, "lapsed")]


def test_imports_and_inherited_cells_earn_nothing():
    assert paid(PUBLISHED) == []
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


@settings(deadline=None)
@given(st.integers(1, 10**9), st.booleans())
def test_every_award_balances(amount, is_public):
    assert is_balanced(postings_for(Award(1, NOW, BO, "bee", amount, is_public), NOW + timedelta(days=1)))
    assert not is_balanced({("nectar", BO): amount, ("shares.issued", 0): -amount})


@settings(deadline=None)
@given(st.integers(0, 10**15))
def test_the_commons_is_within_one_unit_of_30_percent(others):
    commons = commons_for(others)
    assert abs(10 * commons - 3 * (commons + others)) < 10


@settings(deadline=None)
@given(st.integers(0, 10**6), st.dictionaries(st.integers(), st.integers(1, 10**6), min_size=1))
def test_a_split_loses_nothing_and_is_fair_to_a_unit(amount, weights):
    parts, total = split(amount, weights), sum(weights.values())
    assert sum(parts.values()) == amount
    assert all(abs(parts[key] * total - amount * weight) < total for key, weight in weights.items())


def test_reputation_follows_the_formula():
    steps = [[], ["confirmed"], ["confirmed", "rejected"], ["rejected", "confirmed", "founded"]]
    assert list(map(reputation_after, steps)) == [2000, 2400, 2280, 2305]
    faults = ["lapsed", "overturned", "missed", "silent"]
    assert [reputation_after([kind]) for kind in faults] == [1960, 1800, 1000, 1000]
    assert reputation_after(["rejected"] * 50 + ["guarded"] * 200) == 9981


def test_trophies_take_their_deeds_and_only_a_thousand_are_pioneers():
    assert [trophies_for({"confirmed": count}, people_before=0)["busy_bee"] for count in (9, 10, 30)] == [0, 1, 1]
    assert trophies_for({"founded": 3}, people_before=0)["founding_bee"] == 3
    since = {each: NOW - timedelta(seconds=each) for each in range(1001)}
    held = trophies_of_all({each: {"confirmed": 1} for each in since}, since)
    assert {person for person, name in held if name == "pioneer"} == set(range(1, 1001))
