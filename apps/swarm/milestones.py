from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile

from django.utils.translation import gettext as _

from apps.cells.models import Cell

Kind = Cell.Kind


@dataclass(frozen=True)
class Milestone:
    name: str
    state: str
    """`done`, `current` or `ahead`."""
    done: int
    cells: int


def milestones(cells: Counter[str], done: Counter[str], code: str, *, fits_together: bool) -> list[Milestone]:
    """The counts are by kind of cell, and `code` is the next step's. Parts fit together once a review opens."""

    def of(name: str, *kinds: str, is_reached: bool = True) -> Milestone:
        counts = sum(done[kind] for kind in kinds), sum(cells[kind] for kind in kinds)
        return Milestone(name, "done" if is_reached and counts[0] == counts[1] else "ahead", *counts)

    every = [
        of(_("Plan"), Kind.PLAN),
        of(_("Approve"), is_reached=code != "approve"),
        of(_("Design"), Kind.DESIGN),
        of(_("Test"), Kind.TESTS),
        of(_("Build"), Kind.BEE, Kind.SCREEN, Kind.REPAIR, is_reached=fits_together),
        of(_("Review"), Kind.REVIEW),
        of(_("Publish"), is_reached=code == "live"),
    ]
    reached = list(takewhile(lambda milestone: milestone.state == "done", every))
    rest = enumerate(every[len(reached) :])
    return reached + [replace(milestone, state="ahead" if index else "current") for index, milestone in rest]
