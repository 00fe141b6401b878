"""What a seed draws from the work on offer: a role, then a branch, then one of that branch's offers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from apps.chance.dice import Dice

GUARD = "guard"
GUARD_ODDS = (1, 3, 9)
"""To one against a card, with one, two, and three or more results on offer. One Bee may need seven guards."""
MEMORY = 32
"""The most outcomes that a branch's tally holds."""
BLIND_PICKS = 10
"""One pick in this many takes no notice of the tallies, so that no branch starves."""

Offers = Mapping[str, Mapping[str, int]]
"""For each role, how many pieces of work each branch has."""
Tally = Sequence[int]
"""Wins and losses."""
UNTRIED: Tally = (0, 0)


class Drawn(NamedTuple):
    role: str
    branch: str
    index: int  # type: ignore[assignment]


def after_outcome(tally: Tally, *, is_won: bool) -> list[int]:
    """A full tally is halved first, so that old history fades."""
    wins, losses = tally
    if wins + losses >= MEMORY:
        wins, losses = wins // 2, losses // 2
    return [wins + is_won, losses + (not is_won)]


def on_offer(offers: Offers) -> dict[str, dict[str, int]]:
    """Without the branches and roles that have nothing."""
    roles = {role: {branch: count for branch, count in each.items() if count > 0} for role, each in offers.items()}
    return {role: branches for role, branches in roles.items() if branches}


def pick(seed: bytes, offers: Offers, tallies: Mapping[str, Tally], boosts: Mapping[str, int]) -> Drawn:
    """Raises ValueError if nothing is on offer."""
    if not (offers := on_offer(offers)):
        raise ValueError("Nothing is on offer.")
    dice, others = Dice(seed), sorted(offers.keys() - {GUARD})
    if results := sum(offers.get(GUARD, {}).values()):
        odds = GUARD_ODDS[min(results, len(GUARD_ODDS)) - 1]
        if not others or dice.below(odds + 1):
            return _result(dice, offers[GUARD])
    role = dice.one_of(others)
    branch = _branch(dice, sorted(offers[role]), tallies, boosts)
    return Drawn(role, branch, dice.below(offers[role][branch]))


def _result(dice: Dice, counts: Mapping[str, int]) -> Drawn:
    """The oldest of a branch, since guards who spread out finish none. One that often fails needs them no less."""
    index = dice.below(sum(counts.values()))
    for branch in sorted(counts):
        if index < counts[branch]:
            break
        index -= counts[branch]
    return Drawn(GUARD, branch, 0)


def _branch(dice: Dice, branches: list[str], tallies: Mapping[str, Tally], boosts: Mapping[str, int]) -> str:
    """Keeping a pick in proportion to its boost multiplies the branch's odds by exactly that boost."""

    def promise(branch: str) -> int:
        wins, losses = tallies.get(branch, UNTRIED)
        return dice.beta(1 + wins, 1 + losses)

    highest = max(boosts.get(branch, 1) for branch in branches)
    while True:
        branch = max(branches, key=promise) if dice.below(BLIND_PICKS) else dice.one_of(branches)
        if dice.below(highest) < boosts.get(branch, 1):
            return branch
