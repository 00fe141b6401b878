from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

from django.utils.translation import gettext as _

from apps.cells.models import Cell
from apps.goals.models import Feature

Kind = Cell.Kind


@dataclass(frozen=True)
class Milestone:
    name: str
    state: str
    """`done`, `current` or `ahead`."""
    done: int
    cells: int


def _of(cells: Counter[str], done: Counter[str], name: str, *kinds: str, is_reached: bool = True) -> Milestone:
    counts = sum(done[kind] for kind in kinds), sum(cells[kind] for kind in kinds)
    return Milestone(name, "done" if is_reached and counts[0] == counts[1] else "ahead", *counts)


def _in_turn(*every: Milestone) -> list[Milestone]:
    reached = list(takewhile(lambda milestone: milestone.state == "done", every))
    rest = enumerate(every[len(reached) :])
    return reached + [replace(milestone, state="ahead" if index else "current") for index, milestone in rest]


def milestones(cells: Counter[str], done: Counter[str], code: str, *, fits_together: bool) -> list[Milestone]:
    """The counts are by kind of cell, and `code` is the next step's. Parts fit together once a review opens."""
    of = partial(_of, cells, done)
    return _in_turn(
        of(_("Plan"), Kind.PLAN),
        of(_("Approve"), is_reached=code != "approve"),
        of(_("Design"), Kind.DESIGN, Kind.SKILL, is_reached=bool(cells[Kind.DESIGN])),
        of(_("Test"), Kind.TESTS),
        of(_("Build"), Kind.BEE, Kind.SCREEN, Kind.REPAIR, is_reached=fits_together),
        of(_("Review"), Kind.REVIEW),
        of(_("Publish"), is_reached=code == "live"),
    )


def library_milestones(cells: Counter[str], done: Counter[str], features: Counter[str], code: str) -> list[Milestone]:
    """`features` are counted by state. Each goes at its own pace, so the current stage is that of the slowest."""
    of = partial(_of, cells, done)
    return _in_turn(
        of(_("Split"), Kind.SPLIT, is_reached=not features[Feature.State.PROPOSED]),
        of(_("Design"), Kind.DESIGN),
        of(_("Test"), Kind.TESTS),
        of(_("Build"), Kind.BEE, is_reached=cells[Kind.REVIEW] == cells[Kind.DESIGN]),
        of(_("Review"), Kind.REVIEW),
        of(_("Publish"), is_reached=code == "live"),
    )


def repository_milestones(cells: Counter[str], done: Counter[str]) -> list[Milestone]:
    of = partial(_of, cells, done)
    return _in_turn(of(_("Test"), Kind.REPO_TESTS), of(_("Build"), Kind.REPO_CODE), of(_("Review"), Kind.REPO_REVIEW))
