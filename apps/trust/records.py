"""A guard's record, and the weight and trap rate that follow from it.

Sensitivity and specificity each have a window of their own, so that many real checks never push the traps out.
The sandbox is deterministic and an honest guard is never wrong, so a fault erases all credit, and counts many times.
Every fault in a window is therefore older than every success, and two counts describe it.
"""

from enum import StrEnum
from typing import NamedTuple

from apps.trust.numbers import UNIT, cautious, ln_below
from apps.trust.wald import PUBLIC, Terms

WINDOW = 200
FAULT = 40
_SENSITIVITY, _SPECIFICITY = (9, 1), (19, 1)
"""The priors."""

PROVEN = -(-PUBLIC.gap // 2)
"""Also the most that anyone weighs, so that nobody concludes alone on the default terms."""

UNPROVEN_RATE, PROVEN_RATE = UNIT // 3, UNIT // 20


class Mark(StrEnum):
    """What a seat showed of its guard."""

    CAUGHT = "caught"
    PRACTISED = "practised"
    """A trap, caught by a guard who was getting nothing else."""
    FOUND = "found"
    """A rejection that the gate confirmed."""
    UPHELD = "upheld"
    """An approval of a Bee that was then verified."""
    UNPROVEN = "unproven"
    """An approval of one that was not."""
    UNHEARD = "unheard"
    """A rejection that the gate could not check, or a verdict whose time ran out while Waggle was down."""
    MISSED = "missed"
    """An approval of a job that fails."""
    OVERTURNED = "overturned"
    """A rejection of a job that passes."""
    SILENT = "silent"
    """A commitment that was never revealed."""


_COSTS = {Mark.MISSED: (FAULT, 0), Mark.OVERTURNED: (0, FAULT), Mark.SILENT: (FAULT, FAULT // 8)}
"""In each window. Silence costs the most, or a guard who feared that they were wrong would choose it."""
FAULTS = tuple(_COSTS)
IDLE = (Mark.UNPROVEN, Mark.UNHEARD)
"""They leave a record as it is."""


def _one_more(right: int, wrong: int) -> tuple[int, int]:
    right = min(WINDOW, right + 1)
    return right, min(wrong, WINDOW - right)


class Record(NamedTuple):
    caught: int = 0
    missed: int = 0
    upheld: int = 0
    overturned: int = 0

    def after(self, mark: str) -> "Record":
        if mark in (Mark.CAUGHT, Mark.PRACTISED, Mark.FOUND):
            return Record(*_one_more(self.caught, self.missed), self.upheld, self.overturned)
        if mark == Mark.UPHELD:
            return Record(self.caught, self.missed, *_one_more(self.upheld, self.overturned))
        if Mark(mark) in IDLE:
            return self
        missed, overturned = _COSTS[Mark(mark)]
        if self.caught or self.upheld:
            return Record(0, min(WINDOW, self.missed + missed), 0, min(WINDOW, self.overturned + overturned))
        # One closed tab can leave many verdicts unrevealed, so faults with no success between them do not add up.
        return Record(0, max(self.missed, missed), 0, max(self.overturned, overturned))

    @property
    def is_possible(self) -> bool:
        is_counted = all(type(count) is int and count >= 0 for count in self)
        return is_counted and max(self.caught + self.missed, self.upheld + self.overturned) <= WINDOW

    @property
    def sensitivity(self) -> int:
        """How often they reject a job that fails, at the least."""
        return cautious(_SENSITIVITY[0] + self.caught, _SENSITIVITY[1] + self.missed)

    @property
    def specificity(self) -> int:
        return cautious(_SPECIFICITY[0] + self.upheld, _SPECIFICITY[1] + self.overturned)

    @property
    def weight(self) -> int:
        return min(PROVEN, ln_below(self.specificity, UNIT - self.sensitivity))

    @property
    def is_proven(self) -> bool:
        return self.weight == PROVEN

    @property
    def is_benched(self) -> bool:
        """They get only traps, until they have caught enough."""
        return self.weight <= 0

    @property
    def trap_rate(self) -> int:
        return UNIT if self.is_benched else PROVEN_RATE if self.is_proven else UNPROVEN_RATE


NEWCOMER = Record()


def enough_verdicts(terms: Terms) -> int:
    """After this many without a conclusion, the owner may arbitrate."""
    return terms.guards_of(NEWCOMER.weight) + 2
