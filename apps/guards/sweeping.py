"""Finds due work in the database. `keep_time` uses no sandbox, and so is never held up by `run_checks`."""

import time
from collections.abc import Iterable
from contextlib import suppress
from uuid import UUID

from django.core.cache import cache
from django.db.models import Max, QuerySet
from django.utils import timezone

from apps.cells.models import Cell, Part
from apps.guards import checking, opening, tallies
from apps.guards.models import STANDING, Result
from apps.guards.panels import up_to_date
from apps.projects.changes import Gone, changing
from apps.projects.models import Project
from apps.projects.scope import across_projects, prepared

_MOST_DUE = 200
_SECONDS_OF_CHECKS = 10
_LOOKED = "guards:parts"


def keep_time() -> None:
    """Ends the seats that have lapsed, and enters marks in guards' records."""
    with across_projects():
        due = Result.objects.filter(due__lte=timezone.now()).order_by("due").values_list("project", "id")
    while rows := list(due[:_MOST_DUE]):
        _recount(rows)
    tallies.enter_all()


def look_for_changes() -> None:
    """Voids the results whose files have changed. Nothing concludes on one meanwhile: a panel looks for itself."""
    # Ids are not committed in their order, so each look starts where the one before the last ended.
    since, last = cache.get(_LOOKED, (0, 0))
    with across_projects():
        newest = Part.objects.aggregate(id=Max("id"))["id"] or 0
        written = Part.objects.filter(id__gt=min(since, newest), path__startswith="bees/")
        parts = {
            (project, path.split("/")[1]): part
            for project, path, part in written.order_by("id").values_list("project", "path", "id").iterator()
        }
        changed = [(project, each) for (project, bee), part in parts.items() for each in _older(project, bee, part)]
    _recount(changed)
    opening.wake()
    cache.set(_LOOKED, (last, newest), None)


@prepared
def _older(project: UUID, bee: str, part: int) -> QuerySet[Result, int]:
    found = Result.objects.filter(cell__project=project, cell__kind=Cell.Kind.BEE, cell__subject=bee, is_latest=True)
    return found.filter(standing__in=STANDING, last_part__lt=part).values_list("id", flat=True)


def _recount(results: Iterable[tuple[UUID, int]]) -> None:
    for project_id, result_id in results:
        with suppress(Gone), changing(Project(id=project_id)):
            up_to_date(result_id)


def run_checks(seconds: float = _SECONDS_OF_CHECKS) -> None:
    deadline = time.monotonic() + seconds
    while (checking.check_some() | opening.open_some()) and time.monotonic() < deadline:
        pass


def sweep() -> None:
    """Everything that is due, for a test or a simulation."""
    look_for_changes()
    run_checks(seconds=float("inf"))
    keep_time()
