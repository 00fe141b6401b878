"""How strong a model a cell wants. It only steers the draw: no cell pays more for its tier."""

from django.db.models import Sum

from apps.cells.models import Cell, Deal, Role
from apps.intake.paths import work_of
from apps.projects.changes import record

Tier = Cell.Tier

FAILURES_A_TIER = 2


def first_tier(cell: Cell) -> int:
    if cell.role in (Role.SCOUT, Role.ARCHITECT):
        return Tier.FRONTIER
    return Tier.ECONOMY if work_of(cell) in (Cell.Kind.TESTS, Cell.Kind.BEE) else Tier.STANDARD


def escalate(cell: Cell) -> None:
    """Call it inside `changing`, after counting a failure that the gate confirmed. Anyone's two raise the tier."""
    deals = Deal.objects.filter(cell=cell, **({"since__gte": cell.opened} if cell.opened else {}))
    if cell.tier < Tier.FRONTIER and deals.aggregate(all=Sum("failures", default=0))["all"] % FAILURES_A_TIER == 0:
        cell.tier += 1
        cell.save(update_fields=["tier"])
        record(cell.project, "cell.escalated", cell=cell.label, tier=cell.tier)
