"""Causes and trophies, in words."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from apps.cells.models import Cell
from apps.merit.earning import BONUS, OWNERS_PART
from apps.merit.trophies import TROPHIES

_CAUSES = {BONUS: _("Bonus for the first publication"), OWNERS_PART: _("The owner's part at the first publication")}
_TROPHIES = {
    "pioneer": (_("Pioneer"), _("Be among the first 1,000 people here to have a cell accepted.")),
    "first_drop": (_("First Drop"), _("Have a cell accepted.")),
    "busy_bee": (_("Busy Bee"), _("Have ten cells accepted.")),
    "scout": (_("Scout"), _("Write a plan that its owner approves.")),
    "builder": (_("Builder"), _("Make a design or a screen, which holds other parts together.")),
    "founding_bee": (_("Founding Bee"), _("Be among the first ten to earn nectar in a project.")),
    "heart_of_the_hive": (_("Heart of the Hive"), _("Help to build an app that is then published.")),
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
    subject = label.partition(" ")[2]
    return str(Cell(kind=cause, subject=subject) if subject else Cell.Kind(cause).label)
