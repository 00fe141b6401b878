"""Finds due work in the database. `keep_time` uses no sandbox, and so is never held up by `run_checks`."""

import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.core.cache import cache
from django.db.models import CharField, Exists, F, OuterRef, Q, Value
from django.db.models.functions import Concat
from django.utils import timezone

from apps.cells.models import Part
from apps.guards import checking, opening, tallies
from apps.guards.models import STANDING, Result
from apps.guards.panels import LEAVES, Panel
from apps.projects.changes import Gone, changing
from apps.projects.models import Project
from apps.projects.scope import across_projects

_MOST_DUE = 200
_SECONDS_OF_CHECKS = 10
_LOOKED = "guards:looked"
# A change is dated before it is committed.
_OVERLAP = timedelta(seconds=30)


def keep_time() -> None:
    """Ends the seats that have lapsed, and enters marks in guards' records."""
    with across_projects():
        due = Result.objects.filter(due__lte=timezone.now()).order_by("due").values_list("project", "id")
    _recount(due[:_MOST_DUE])
    tallies.enter_all()


def look_for_changes() -> None:
    """Voids the results whose Bees have changed. Nothing concludes on one meanwhile, since a panel looks for itself."""
    began, since = timezone.now(), cache.get(_LOOKED)
    paths = [
        Concat(Value("bees/"), OuterRef("cell__subject"), Value(f"/{leaf}"), output_field=CharField())
        for leaf in LEAVES
    ]
    with across_projects():
        newer = Part.objects.filter(project=OuterRef("project"), path__in=paths, id__gt=OuterRef("last_part"))
        projects = Project.objects.filter(Q(changed__gt=since - _OVERLAP) if since else Q())
        standing = Result.objects.filter(project__in=projects.values("id"), is_latest=True, standing__in=STANDING)
        changed = standing.filter(Q(cell__finished=None) | ~Q(cell__finished=F("finished")) | Exists(newer))
    _recount(changed.values_list("project", "id"))
    opening.wake()
    cache.set(_LOOKED, began, None)


def _recount(results: Iterable[tuple[UUID, int]]) -> None:
    for project_id, result_id in results:
        with suppress(Gone), changing(Project(id=project_id)):
            panel = Panel(result_id)
            panel.void_if_changed()
            panel.recount()


def run_checks(seconds: float = _SECONDS_OF_CHECKS) -> None:
    deadline = time.monotonic() + seconds
    while (checking.check_some() | opening.open_some()) and time.monotonic() < deadline:
        pass


def sweep() -> None:
    """Everything that is due, for a test or a simulation."""
    look_for_changes()
    run_checks(seconds=float("inf"))
    keep_time()
