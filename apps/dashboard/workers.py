"""Who is doing what just now, as the leases on cells tell it."""

from dataclasses import dataclass

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from apps.cells.models import ROLES, Cell


@dataclass(frozen=True)
class Worker:
    """One person with one card."""

    who: str
    model: str
    """As they named it, if they did."""
    role: str
    cell: str
    """The name of one of the card's cells."""
    cells: int
    is_being_checked: bool
    slug: str
    project_name: str


def held_cells() -> QuerySet[Cell]:
    """Of the projects in scope."""
    return Cell.objects.filter(held_until__gt=timezone.now(), worker__isnull=False).order_by()


def workers_on(held: QuerySet[Cell], most: int) -> list[Worker]:
    """Whoever took a card last comes first."""
    cards = held.values("project", "worker").annotate(
        first=Min("id"), cells=Count("id"), checking=Count("id", filter=Q(status="checking")), until=Min("held_until")
    )
    found = list(cards.order_by("-until")[:most])
    fields = ("kind", "subject", "model", "worker__username", "project__slug", "project__name")
    firsts = held.select_related("worker", "project").only(*fields).in_bulk([card["first"] for card in found])
    return [
        Worker(
            who=cell.worker.username,
            model=cell.model,
            role=str(ROLES[cell.kind].label),
            cell=str(cell),
            cells=card["cells"],
            is_being_checked=bool(card["checking"]),
            slug=cell.project.slug,
            project_name=cell.project.name,
        )
        for card in found
        if (cell := firsts.get(card["first"])) and cell.worker
    ]
