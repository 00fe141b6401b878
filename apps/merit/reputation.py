"""How far a person's public work has held, in ten-thousandths."""

from collections.abc import Sequence

from apps.merit.earning import CONFIRMED, REJECTED

WHOLE, START = 10_000, 2_000
MOVED_BY = (CONFIRMED, REJECTED)
# Each deed leaves 95% of what came before it, so one that is older than this weighs less than a unit.
REMEMBERED = 200


def reputation_after(deeds: Sequence[str]) -> int:
    """Their kinds, oldest first: by time, then by chain, then by number."""
    reputation = START
    for kind in [kind for kind in deeds if kind in MOVED_BY][-REMEMBERED:]:
        reputation = reputation + (WHOLE - reputation) * 5 // 100 if kind == CONFIRMED else reputation * 95 // 100
    return reputation
