"""The `trust` benchmark, at a small size."""

import pytest

from tests.benchmarks import trust
from tests.benchmarks._guarding import Crowd
from tests.guards.panel import PROVEN, give_record


def test_the_interval_is_clopper_and_pearsons():
    assert trust.interval(0, 100) == pytest.approx((0, 1 - 0.025 ** (1 / 100)))
    assert trust.interval(5, 20) == pytest.approx((0.0866, 0.4910), abs=1e-4)
    assert trust.interval(10, 10) == pytest.approx((0.025 ** (1 / 10), 1))


@pytest.mark.slow
def test_lazy_newcomers_are_benched_and_the_same_seed_gives_the_same_figures(db):
    with Crowd(1).simulated() as crowd:
        first, second = (trust.trial(crowd, "new", "lazy", 20, bees=20) for _each in range(2))
    assert first == second
    assert (first["wrong"], first["false"], first["benched"], first["honest_benched"]) == (2, 0, 4, 0)
    assert first["counted"] > 4 and 0 < first["bound"] <= first["verified"] / 10_000


@pytest.mark.slow
def test_it_can_see_a_false_acceptance(db):
    with Crowd(1).simulated() as crowd:
        for guard in crowd.guards:
            give_record(guard, PROVEN)
        found = trust.trial(crowd, "proven", "rushing", 40, bees=30)
        assert found["false"] > 0 and found["false_95"][0] > found["bound"]
        assert 0 < trust.rare_flaws(crowd, "proven", bees=15)["jobs_failing"] < 1
