"""Causes and trophies, in words."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from apps.cells.models import Cell
from apps.merit.amounts import BONUS, FINDING, GUARD, HEIGHT, OWNERS_PART, TRAP
from apps.merit.trophies import TROPHIES

_CAUSES = {
    GUARD: _("A guard's verdict"),
    TRAP: _("A trap caught"),
    FINDING: _("A mistake found in a finished Bee"),
    HEIGHT: _("The levels that were built under a split"),
    BONUS: _("Bonus for the first publication"),
    OWNERS_PART: _("The owner's part at the first publication"),
}
_TROPHIES = {
    "pioneer": (_("Pioneer"), _("Be among the first 1,000 people here to have a cell or a verdict count.")),
    "first_drop": (_("First Drop"), _("Have a cell accepted.")),
    "busy_bee": (_("Busy Bee"), _("Have ten cells accepted.")),
    "trap_hunter": (_("Trap Hunter"), _("Catch a trap while you guard.")),
    "guardian": (_("Guardian"), _("Have ten approvals count toward verifying a Bee.")),
    "scout": (_("Scout"), _("Write a plan or a split that is adopted.")),
    "builder": (_("Builder"), _("Make a design or a screen, which holds other parts together.")),
    "founding_bee": (_("Founding Bee"), _("Be among the first ten to earn nectar in a project.")),
    "heart_of_the_hive": (_("Heart of the Hive"), _("Help to build an app or a library that is then published.")),
    "hive_owner": (_("Hive Owner"), _("Own a public project in which someone else earns nectar.")),
}


@dataclass(frozen=True)
class Trophy:
    code: str
    name: str
    how: str
    count: int
    """How many are held, which may be none."""
    done: int
    needed: int


def shelf_of(held: Mapping[str, int], deeds: Mapping[str, int]) -> list[Trophy]:
    return [
        Trophy(
            code, str(_TROPHIES[code][0]), str(_TROPHIES[code][1]), held[code], min(deeds.get(kind, 0), needed), needed
        )
        for code, (kind, needed) in TROPHIES.items()
    ]


def cause_of(cause: str, label: str) -> str:
    """`label` is the cell's, if the reader may know it."""
    if cause in _CAUSES:
        return str(_CAUSES[cause])
    kind, _space, subject = label.partition(" ")
    return str(Cell(kind=cause, subject=subject) if subject and kind == cause else Cell.Kind(cause).label)
