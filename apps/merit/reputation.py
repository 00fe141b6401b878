"""How far a person's public work has held, in ten-thousandths."""

from collections.abc import Iterable

from apps.merit.deeds import CAUGHT, CONFIRMED, FOUND, GUARDED, LAPSED, MISSED, OVERTURNED, REJECTED, SILENT

WHOLE, START = 10_000, 2_000
_RAISED_BY = (CONFIRMED, GUARDED, CAUGHT, FOUND)
_PERCENT_LEFT = {LAPSED: 98, REJECTED: 95, OVERTURNED: 90, MISSED: 50, SILENT: 50}
MOVED_BY = (*_RAISED_BY, *_PERCENT_LEFT)


def reputation_after(deeds: Iterable[str], reputation: int = START) -> int:
    """Their kinds, in the order in which the site's chain has them."""
    for kind in deeds:
        if kind in _RAISED_BY:
            reputation += (WHOLE - reputation) * 5 // 100
        else:
            reputation = reputation * _PERCENT_LEFT.get(kind, 100) // 100
    return reputation
