"""Who has been shown which cell. Call what writes inside `changing`."""

from collections.abc import Collection, Iterator

from django.db.models import QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.cells.models import Cell, Deal
from apps.projects.scope import prepared


def is_current(deal: Deal, cell: Cell) -> bool:
    return cell.opened is None or deal.since >= cell.opened


@prepared
def _deal(cell: int, person: int | None) -> QuerySet[Deal]:
    return Deal.objects.filter(person=person, cell=cell)


def current_deals(cells: Collection[Cell], person_id: int | None) -> dict[int, Deal]:
    """By cell, those made since it last opened."""
    return {cell.id: deal for cell in cells for deal in _deal(cell.id, person_id) if is_current(deal, cell)}


def _bees_reviewed_in(cell: Cell) -> Iterator[str]:
    """None in an app, whose review covers every Bee that it will ever have."""
    if cell.kind in (Cell.Kind.REVIEW, Cell.Kind.TRY_REVIEW):
        yield from (path.split("/")[1] for path in cell.reads or () if path.startswith("bees/"))


def _with_earlier(cells: Collection[Cell], to: User) -> Iterator[tuple[Deal, Deal | None]]:
    """For each cell, a fresh deal that replaces any other when saved, and the current one."""
    for cell in cells:
        before = next(iter(_deal(cell.id, to.pk)), None)
        fresh = Deal(id=before.id if before else None, project_id=cell.project_id, cell_id=cell.id, person_id=to.pk)
        fresh.since, fresh.is_remembered = timezone.now(), bool(before and before.is_remembered)
        fresh.bees = sorted({*_bees_reviewed_in(cell), *(before.bees if before else ())})
        yield fresh, before if before and is_current(before, cell) else None


def note_shown(cells: Collection[Cell], to: User) -> None:
    """For those who choose their own cards."""
    for fresh, current in _with_earlier(cells, to):
        if current is None:
            fresh.save()


def note_remembered(cells: Collection[Cell], by: User) -> None:
    """It lasts, since a conversation can be taken up again."""
    Deal.objects.filter(person=by, cell__in=cells).update(is_remembered=True)


def note_dealt(cells: Collection[Cell], to: User) -> None:
    """Their draft and their failures stay theirs."""
    for fresh, current in _with_earlier(cells, to):
        if current:
            fresh.failures, fresh.attempt, fresh.has_objected = current.failures, current.attempt, current.has_objected
        fresh.save()
