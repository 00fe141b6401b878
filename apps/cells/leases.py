"""Who has a cell's card just now.

For a project's chosen people a lease only steers others to other cells. A volunteer's is bounded, and costs a strike
if it lapses or is given back. Call these inside `changing`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.cells.allowance import Strike, strike
from apps.cells.models import Cell, Deal
from apps.projects.access import listed, part_in
from apps.projects.changes import record, touch
from apps.projects.models import Membership, Project
from apps.projects.scope import prepared_update
from config.prepared import Update

Part = Membership.Role

LEASE = timedelta(minutes=30)
LONGEST = timedelta(hours=2)
"""How long after the deal a volunteer's renewals stop."""
TO_CORRECT = timedelta(minutes=10)
"""The least that is left of a lease when a verdict comes, however long the gate took."""
# The sweep comes every few seconds. If it is this late Waggle was down, and nobody could have handed anything in.
_OUTAGE = timedelta(minutes=2)
_A_GLANCE = timedelta(minutes=5)


def _leased() -> QuerySet[Cell]:
    return Cell.objects.filter(status=Cell.Status.OPEN, held_until__isnull=False)


def free_at(now: datetime) -> Q:
    """Of a cell: it needs an answer, and nobody has it."""
    return Q(status=Cell.Status.OPEN) & (Q(held_until=None) | Q(held_until__lte=now))


def overdue() -> QuerySet[Cell]:
    return _leased().filter(held_until__lte=timezone.now())


def renewed_until(deals: Iterable[Deal]) -> datetime:
    return min(timezone.now() + LEASE, *(deal.since + LONGEST for deal in deals))


def lease(project: Project, cells: Collection[Cell], by: User, model: str, until: datetime) -> None:
    """The caller records or touches. A lease that ran out before the sweep came still counts as lapsed."""
    expire(project, [cell for cell in cells if cell.held_until and cell.held_until <= timezone.now()])
    for cell in cells:
        cell.worker, cell.model, cell.held_until = by, model, until
        cell.save(update_fields=["worker", "model", "held_until"])


def hold(project: Project, cells: Collection[Cell], by: User, model: str) -> None:
    """For a chosen person, in place of whatever else they held here."""
    lease(project, cells, by, model, timezone.now() + LEASE)
    _leased().filter(worker=by).exclude(id__in=[cell.id for cell in cells]).update(held_until=None)
    touch(project.id)


def let_go(project: Project, by: User) -> None:
    """It counts against nobody."""
    if _leased().filter(worker=by).update(held_until=None):
        touch(project.id)


def hand_back(project: Project, by: User, *, is_leaving: bool = False) -> None:
    """Whoever leaves also gives up a card whose answer is at the gate, since they will not be there to correct it."""
    expire(project, overdue().filter(worker=by))
    leased = Cell.objects.filter(held_until__isnull=False) if is_leaving else _leased()
    if held := list(leased.filter(worker=by)):
        _end(project, held, by, "lease.returned", Strike.RETURNED)


def expire(project: Project, cells: Iterable[Cell]) -> None:
    """One entry, and one strike, for each person's card."""
    cards: dict[User | None, list[Cell]] = defaultdict(list)
    for cell in cells:
        cards[cell.worker].append(cell)
    for holder, its in cards.items():
        was_heard = any(cell.held_until and cell.held_until > timezone.now() - _OUTAGE for cell in its)
        _end(project, its, holder if was_heard else None, "lease.expired", Strike.LAPSED)


def _end(project: Project, cells: list[Cell], holder: User | None, kind: str, cost: Strike) -> None:
    """With no holder, it is nobody's fault."""
    Cell.objects.filter(id__in=[cell.id for cell in cells]).update(held_until=None)
    is_at_fault = holder is not None and project.is_listed and part_in(holder, project) == Part.VOLUNTEER
    record(project, kind, actor=holder, cells=[cell.label for cell in cells], volunteer=is_at_fault)
    if holder and is_at_fault:
        strike(holder.pk, cost)
        now = timezone.now()
        # Others have it for as long as they did, so that nobody can sit on a cell by claiming it again.
        for deal in Deal.objects.filter(person=holder, cell__in=cells, since__lt=now - _A_GLANCE):
            deal.barred_until = now + min(now - deal.since, LONGEST)
            deal.save(update_fields=["barred_until"])


@prepared_update
def _end_leases_of_outsiders(project_id: UUID) -> Update:
    chosen = Q(role__in=[Part.OWNER, Part.MEMBER], project__is_taken_down=False)
    welcome = Q(Exists(listed().filter(id=project_id)), role=Part.VOLUNTEER)
    belongs = Exists(Membership.objects.filter(chosen | welcome, user=OuterRef("worker")))
    return Cell.objects.filter(~belongs, held_until__isnull=False), {"held_until": None}


def end_leases_of_outsiders(project: Project) -> None:
    _end_leases_of_outsiders(project.id)


def end_leases_of_volunteers() -> None:
    """When their answers would no longer be heard, which is no fault of theirs."""
    volunteers = Membership.objects.filter(role=Part.VOLUNTEER).values("user")
    Cell.objects.filter(held_until__isnull=False, worker__in=volunteers).update(held_until=None)
