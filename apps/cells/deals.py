"""Who has been shown which cell. Call what writes inside `changing`."""

from collections.abc import Collection

from django.utils import timezone

from apps.accounts.models import User
from apps.cells.models import Cell, Deal

_AFRESH = ["since", "tries", "failures", "has_objected", "is_spent", "barred_until", "attempt"]


def is_current(deal: Deal, cell: Cell) -> bool:
    return cell.opened is None or deal.since >= cell.opened


def current_deals(cells: Collection[Cell], person_id: int | None) -> dict[int, Deal]:
    """By cell, those made since it last opened."""
    by_id = {cell.id: cell for cell in cells}
    found = Deal.objects.filter(person=person_id, cell__in=by_id)
    return {deal.cell_id: deal for deal in found if is_current(deal, by_id[deal.cell_id])}


def _keep(deals: list[Deal]) -> None:
    unique = ["person", "project", "cell"]
    Deal.objects.bulk_create(deals, update_conflicts=True, update_fields=_AFRESH, unique_fields=unique)


def note_shown(cells: Collection[Cell], to: User) -> None:
    """For those who choose their own cards."""
    known, now = current_deals(cells, to.pk), timezone.now()
    _keep([Deal(project_id=cell.project_id, cell=cell, person=to, since=now) for cell in cells if cell.id not in known])


def note_dealt(cells: Collection[Cell], to: User, earlier: dict[int, Deal]) -> None:
    """`earlier` is their `current_deals`. Their draft and their failures stay theirs."""
    deals = [Deal(project_id=cell.project_id, cell=cell, person=to, since=timezone.now()) for cell in cells]
    for deal in deals:
        if before := earlier.get(deal.cell_id):
            deal.failures, deal.attempt, deal.has_objected = before.failures, before.attempt, before.has_objected
    _keep(deals)
