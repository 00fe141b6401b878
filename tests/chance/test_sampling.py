"""The seeds are fixed, so these never fail by chance. A fair sampler is outside each bound under once in 1,000."""

import math
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.chance import boosts, rules, seeds
from apps.chance.dice import Dice

DRAWS = 6000
TWO = {"builder": {"a": 1, "b": 1}}
NOW = datetime(2027, 1, 1, tzinfo=UTC)


def picks(offers, tallies=None, boosted=None):
    return [rules.pick(each.to_bytes(4), offers, tallies or {}, boosted or {}) for each in range(DRAWS)]


def fits(seen, chances):
    """Each count is within four standard deviations."""
    counts = Counter(seen)
    total = counts.total()
    return counts.keys() == chances.keys() and all(
        abs(counts[key] - total * chance) < 4 * math.sqrt(total * chance * (1 - chance))
        for key, chance in chances.items()
    )


def beta_below(x, a, b):
    return sum(math.comb(a + b - 1, k) * x**k * (1 - x) ** (a + b - 1 - k) for k in range(a, a + b))


def is_beta(sample, a, b):
    """Kolmogorov and Smirnov's test."""
    size, chances = len(sample), [beta_below(each / 2**64, a, b) for each in sorted(sample)]
    gap = max(max(chance - at / size, (at + 1) / size - chance) for at, chance in enumerate(chances))
    return gap < 1.95 / math.sqrt(size)


@pytest.mark.parametrize(("a", "b"), [(1, 1), (1, 9), (4, 2), (17, 17), (33, 1)])
def test_a_variate_has_the_beta_distribution_and_not_its_neighbours(a, b):
    dice = Dice(b"beta")
    sample = [dice.beta(a, b) for _each in range(3000)]
    assert is_beta(sample, a, b)
    assert not is_beta(sample, a, b + 1)


def test_each_role_is_as_likely_however_much_work_it_has():
    drawn = picks({"builder": {"a": 50}, "tester": {"a": 1}, "scout": {"": 2}, "reviewer": {"a": 0}})
    assert fits((each.role for each in drawn), dict.fromkeys(["builder", "tester", "scout"], 1 / 3))
    assert fits((each.index for each in drawn if each.role == "builder"), dict.fromkeys(range(50), 1 / 50))


@pytest.mark.parametrize(("results", "chance"), [(1, 1 / 2), (2, 3 / 4), (3, 9 / 10), (40, 9 / 10)])
def test_guarding_grows_likelier_as_results_pile_up(results, chance):
    drawn = picks({"guard": {"a": results}, "builder": {"a": 9}, "tester": {"a": 9}})
    rest = (1 - chance) / 2
    assert fits((each.role for each in drawn), {"guard": chance, "builder": rest, "tester": rest})


def test_a_branch_is_guarded_by_its_results_whatever_its_record_and_boost():
    drawn = picks({"guard": {"a": 1, "b": 2}}, {"a": [30, 0], "b": [0, 30]}, {"a": 5})
    assert fits((each[1:] for each in drawn), {("a", 0): 1 / 3, ("b", 0): 2 / 3})


def test_branches_are_drawn_as_a_textbook_thompson_sampler_draws_them():
    tallies, chance, trials = {"a": [6, 2], "b": [3, 3], "c": [0, 0], "d": [1, 7]}, random.Random(1), 100_000

    def best():
        return max(tallies, key=lambda name: chance.betavariate(1 + tallies[name][0], 1 + tallies[name][1]))

    wanted = {name: 0.9 * count / trials + 0.1 / 4 for name, count in Counter(best() for _ in range(trials)).items()}
    drawn = [each.branch for each in picks({"builder": dict.fromkeys(tallies, 3)}, tallies)]
    assert fits(drawn, wanted)
    assert not fits(drawn, dict.fromkeys(tallies, 1 / 4))


def test_a_branch_that_always_fails_still_gets_its_share_of_the_blind_picks():
    assert fits((each.branch for each in picks(TWO, {"a": [32, 0], "b": [0, 32]})), {"a": 0.95, "b": 0.05})


@pytest.mark.parametrize("factor", [1, 2, 5])
def test_a_boost_multiplies_the_odds_by_exactly_its_factor(factor):
    # Beta(2, 1) is above Beta(1, 1) two times in three.
    plain = 0.9 / 3 + 0.05
    chance = factor * plain / (factor * plain + 1 - plain)
    drawn = picks(TWO, {"a": [1, 0]}, {"b": factor, "not on offer": 4})
    assert fits((each.branch for each in drawn), {"a": 1 - chance, "b": chance})


def test_the_draw_follows_a_branch_that_gets_better():
    chance, tallies, chosen = random.Random(2), {"a": [0, 0], "b": [0, 0]}, []
    for turn in range(1200):
        chosen.append(branch := rules.pick(turn.to_bytes(4), TWO, tallies, {}).branch)
        passes = 0.8 if (branch == "a") == (turn < 600) else 0.3
        tallies[branch] = rules.after_outcome(tallies[branch], is_won=chance.random() < passes)
        assert sum(tallies[branch]) <= rules.MEMORY
    assert chosen[300:600].count("a") > 255 and chosen[900:].count("b") > 255


NAMES = st.text("ab1", max_size=2)


@settings(deadline=None)
@given(
    st.binary(max_size=32),
    st.dictionaries(st.sampled_from(["guard", "builder", "scout"]), st.dictionaries(NAMES, st.integers(0, 4))),
)
def test_a_pick_is_on_offer_and_does_not_depend_on_the_order_of_the_offers(seed, offers):
    if not rules.on_offer(offers):
        with pytest.raises(ValueError, match="Nothing"):
            rules.pick(seed, offers, {}, {})
        return
    drawn = rules.pick(seed, offers, {}, {})
    assert 0 <= drawn.index < offers[drawn.role][drawn.branch]
    backwards = {role: dict(reversed(offers[role].items())) for role in reversed(offers)}
    assert rules.pick(seed, backwards, {}, {}) == drawn


def test_draws_that_are_in_registries_come_out_the_same_for_ever():
    offers = {"guard": {"1": 1}, "builder": {"1": 7, "2": 9, "3": 4}, "tester": {"2": 5}}
    made = [seeds.seed_of(seeds.before("00" * 32, steps), "ab" * 48) for steps in range(8)]
    drawn = [rules.pick(seed, offers, {"1": [3, 1], "2": [2, 2]}, {"3": 2}) for seed in made]
    assert (
        " ".join(f"{role[0]}{branch}.{index}" for role, branch, index in drawn)
        == "b1.6 t2.2 g1.0 g1.0 b1.0 g1.0 g1.0 t2.1"
    )


def boosted(*steps):
    """Each step is the hour, the branch and the factor."""
    kept = []
    for hour, branch, factor in steps:
        until = boosts.end_of(NOW + timedelta(hours=hour))
        kept = boosts.with_boost(kept, {"branch": branch, "factor": factor, "until": until})
    return kept


def test_boosts_multiply_up_to_five_and_each_lasts_72_hours():
    kept = boosted((0, "a", 2), (1, "b", 2), (10, "a", 3))
    found = [boosts.in_force(kept, NOW + timedelta(hours=hour)) for hour in (71.999, 72, 73, 82)]
    assert found == [{"a": 5, "b": 2}, {"a": 3, "b": 2}, {"a": 3}, {}]


def test_a_boost_of_one_ends_that_branchs_and_old_ones_are_dropped():
    assert boosts.in_force(boosted((0, "a", 2), (0, "b", 3), (0, "a", 2), (1, "a", 1)), NOW) == {"b": 3}
    assert len(boosted((0, "a", 2), (1, "a", 2), (72, "b", 2))) == 2
