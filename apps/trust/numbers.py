"""Probabilities and log-odds in millionths, with no floating point."""

from decimal import Context, Decimal
from functools import lru_cache
from math import ceil, floor

UNIT = 1_000_000

# Decimal's ln and exp are correctly rounded, and so the same everywhere, which the C library's are not.
_EXACT = Context(prec=50)


def _ln(above: int, below: int) -> Decimal:
    return _EXACT.multiply(_EXACT.ln(_EXACT.divide(above, below)), UNIT)


@lru_cache(maxsize=4096)
def ln_below(above: int, below: int = 1) -> int:
    """Of the ratio, rounded down."""
    return floor(_ln(above, below))


@lru_cache(maxsize=64)
def ln_above(above: int, below: int = 1) -> int:
    return ceil(_ln(above, below))


def exp_below(millionths: int) -> int:
    return floor(_EXACT.exp(_EXACT.divide(millionths, UNIT)))


def _is_in_lowest_twentieth(chance: int, right: int, wrong: int) -> bool:
    """Beta(a, b) is below x as often as a + b - 1 trials of chance x have fewer than b failures."""
    trials = right + wrong - 1
    term = total = chance**trials
    for failures in range(1, wrong):
        term = term * (trials - failures + 1) * (UNIT - chance) // (failures * chance)
        total += term
    return bool(total * 20 <= UNIT**trials)


@lru_cache(maxsize=4096)
def cautious(right: int, wrong: int) -> int:
    """The 5% quantile of Beta(right, wrong), rounded down."""
    low, high = 0, UNIT
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if _is_in_lowest_twentieth(middle, right, wrong) else (low, middle)
    return low
