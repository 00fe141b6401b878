import math
from itertools import islice

import pytest

from apps.deliberation.comparing import Contender, compare, wilson
from apps.deliberation.folders import shipped
from apps.deliberation.policies import CLASSIC, DEFAULT
from apps.deliberation.simulation import drawn_accuracy
from apps.deliberation.streams import stream
from tests.deliberation.making import of_kind, opened

PANEL, SWARM = Contender(shipped("math-panel")), Contender(shipped("math-swarm"))


def episode(contender, seed, policy):
    council = opened(contender.package, policy)
    council.run(contender.speaker(seed, contender.simulation.problem(seed)))
    return council


def test_the_draws_are_the_published_ones():
    assert list(islice(stream(1, "problem"), 2)) == [18161277533504327569, 4604576723351195740]
    accuracies = [
        drawn_accuracy(1, seat.id, PANEL.simulation.roles[seat.role]) for seat in PANEL.package.seats.values()
    ]
    assert accuracies == [347526, 580965, 597272, 636228, 517687]


def test_the_problems_answers_are_true():
    assert [problem.answer for problem in PANEL.simulation.problems] == [
        math.comb(12, 6),
        math.comb(13, 5),
        sum(n**2 for n in range(101)) % 97,
        sum(n**3 for n in range(51)) % 101,
        sum(map(int, str(2**50))),
        sum(n for n in range(1000) if n % 3 == 0 or n % 5 == 0),
        sum(range(21)) ** 2 - sum(n**2 for n in range(21)),
        sum(all(n % d for d in range(2, n)) for n in range(2, 200)),
    ]
    assert SWARM.simulation.problems == PANEL.simulation.problems


def test_the_classic_panel_runs_out_on_the_published_seeds():
    exhausted = [seed for seed in range(1, 51) if episode(PANEL, seed, CLASSIC).ending.outcome == "exhausted"]
    assert exhausted == [8, 10, 13, 15, 19, 21, 29, 30, 31, 32, 36, 37, 45, 46]


def test_both_policies_get_the_same_blind_answers():
    def blind(seed, policy):
        turns = of_kind(episode(SWARM, seed, policy), "turn")
        return {(entry.author, entry.text) for entry in turns if entry.data["blind"]}

    assert all(set() < blind(seed, DEFAULT) <= blind(seed, CLASSIC) for seed in range(1, 6))


def test_wilsons_interval():
    assert wilson(49, 50) == pytest.approx((0.8950, 0.9965), abs=1e-4)
    assert wilson(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


@pytest.mark.slow
def test_the_default_policy_meets_its_goals():
    _single, panel = compare([PANEL], range(1, 20_001), DEFAULT)
    assert panel.right >= 0.77 * 20_000
    classic, default = (compare([SWARM], range(1, 301), policy)[1] for policy in (CLASSIC, DEFAULT))
    assert default.right >= classic.right
    assert default.turns <= classic.turns / 2
