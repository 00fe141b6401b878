"""Who has a cell's card just now. A lease steers others to other cells; whoever answers first is still heard.

Call these inside `changing`.
"""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from apps.accounts.models import User
from apps.cells.models import Cell
from apps.projects.access import worked_on_by
from apps.projects.changes import touch
from apps.projects.models import Project

LEASE = timedelta(minutes=30)


def hold(project: Project, cells: Iterable[Cell], by: User, model: str) -> None:
    """In place of whatever else they held here."""
    let_go(project, by)
    for cell in cells:
        cell.worker, cell.model, cell.held_until = by, model, timezone.now() + LEASE
        cell.save(update_fields=["worker", "model", "held_until"])
    touch(project.id)


def let_go(project: Project, by: User) -> None:
    if Cell.objects.filter(worker=by, status=Cell.Status.OPEN, held_until__isnull=False).update(held_until=None):
        touch(project.id)


def end_leases_of_outsiders(project: Project) -> None:
    for holder in User.objects.filter(id__in=Cell.objects.filter(held_until__gt=timezone.now()).values("worker")):
        if not worked_on_by(holder).filter(id=project.id).exists():
            Cell.objects.filter(worker=holder).update(held_until=None)
