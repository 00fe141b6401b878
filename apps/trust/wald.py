"""Wald's sequential test: each approval adds its weight to the log-odds that a Bee is right, until they are enough."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from apps.trust.numbers import UNIT, exp_below, ln_above, ln_below

START = ln_below(9)
"""Nine in ten of the Bees that pass the gate are assumed to be right."""

PATIENCE = timedelta(hours=2)
"""From when a Bee comes before the guards until its owner may arbitrate."""
SEAT = timedelta(minutes=5)
"""To commit, and then again to reveal before the place is offered to someone else."""
LAST_CALL = timedelta(hours=1)
"""From a commitment until it counts as never revealed."""

RISKS = (20, 100, 1000, 10_000, 100_000, 1_000_000)
MOST_FLOOR = 9
_MOST_ONE_IN = 10**9


class Terms(NamedTuple):
    one_in: int
    """One over α."""
    floor: int
    """The fewest approvals."""

    @property
    def gap(self) -> int:
        return ln_above(self.one_in - 1) - START

    def are_met(self, weights: Sequence[int]) -> bool:
        """A weight that is not positive counts for nothing, not even toward the floor."""
        counted = [weight for weight in weights if weight > 0]
        return len(counted) >= self.floor and sum(counted) >= self.gap

    def guards_of(self, weight: int) -> int:
        """How many it takes, if each has this weight."""
        return max(self.floor, -(-self.gap // weight))


PUBLIC, PRIVATE = Terms(10_000, 2), Terms(20, 1)
_LOOSEST_PUBLIC = Terms(100, 2)


def loosest(*, is_public: bool) -> Terms:
    return _LOOSEST_PUBLIC if is_public else PRIVATE


def are_allowed(terms: Terms, *, is_public: bool) -> bool:
    least = loosest(is_public=is_public)
    return terms.one_in in RISKS and terms.one_in >= least.one_in and least.floor <= terms.floor <= MOST_FLOOR


def terms_for(chosen: Terms | None, *, was_public: bool, is_public: bool) -> Terms:
    """What an owner chose for a team does not carry over to strangers, nor the other way."""
    if chosen and was_public == is_public:
        return chosen
    return PUBLIC if is_public else PRIVATE


def one_in(weights: Sequence[int]) -> int:
    """The chance that the Bee is wrong is at most one in this many."""
    # The log-odds that just meet some terms are rounded up from theirs, so this is never below the terms' own figure.
    return min(_MOST_ONE_IN, 1 + exp_below(min(START + sum(weights), 30 * UNIT)))
