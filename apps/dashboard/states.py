"""The states in which a cell is shown, and how many of a project's cells are in each."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from uuid import UUID

from django.db import models
from django.db.models import Count, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.cells.models import Cell
from apps.projects.scope import in_projects

Kind, Status = Cell.Kind, Cell.Status

ALWAYS_TO_COME = (Kind.DESIGN, Kind.SCREEN, Kind.REVIEW)
"""The pipeline makes a cell only when its turn has come. In an app, these are sure to."""
FOLLOWS: dict[str, str] = {Kind.TESTS: Kind.BEE, Kind.DESIGN: Kind.REVIEW}
"""In a library too, each cell of the first kind will have one of the second."""


class State(models.TextChoices):
    DONE = "done", _("Done")
    CHECKING = "checking", _("Being checked")
    WORKING = "working", _("Being answered")
    STUCK = "stuck", _("Needs a decision")
    OPEN = "open", _("Needs an answer")
    WAITING = "waiting", _("Waiting its turn")


def state_of(status: str, is_held: bool) -> str:
    if status == Status.OPEN and is_held:
        return State.WORKING.value
    return State.STUCK.value if status == Status.DISPUTED else status


@dataclass(frozen=True)
class Tally:
    """It counts the cells that are sure to come too, so that a finished plan does not look like a finished app."""

    done: int = 0
    checking: int = 0
    working: int = 0
    stuck: int = 0
    open: int = 0
    waiting: int = 0

    @property
    def counts(self) -> list[tuple[State, int]]:
        return [(state, getattr(self, state)) for state in State]

    @property
    def total(self) -> int:
        return sum(count for _state, count in self.counts)

    @property
    def percent(self) -> int:
        return 100 * self.done // self.total if self.total else 0


def _to_come(kinds: Mapping[str, int]) -> int:
    if not kinds[Kind.PLAN]:
        return sum(max(0, kinds[first] - kinds[then]) for first, then in FOLLOWS.items())
    return sum(not kinds[kind] for kind in ALWAYS_TO_COME) + max(0, kinds[Kind.TESTS] - kinds[Kind.BEE])


def tallies(projects: Collection[UUID]) -> dict[UUID, Tally]:
    """In one query."""
    states: dict[UUID, Counter[str]] = defaultdict(Counter)
    kinds: dict[UUID, Counter[str]] = defaultdict(Counter)
    with in_projects(*projects):
        groups = Cell.objects.exclude(status=Status.DROPPED).order_by().values_list("project", "kind", "status")
    counted = groups.annotate(cells=Count("id"), held=Count("id", filter=Q(held_until__gt=timezone.now())))
    for project, kind, status, cells, held in counted:
        kinds[project][kind] += cells
        states[project][state_of(status, True)] += held
        states[project][state_of(status, False)] += cells - held
    return {each: Tally(**states[each] + Counter(waiting=_to_come(kinds[each]))) for each in projects}
