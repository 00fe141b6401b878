"""Someone who asks for work: what they want, what they hold, and what they are allowed."""

from collections.abc import Collection, Iterable
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Exists, Func, IntegerField, OuterRef, Q, QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.cells.allowance import NEWCOMERS_CAP, leeway_of, newcomers_of
from apps.cells.models import ROLES, Cell, Role
from apps.chance.rules import GUARD
from apps.guards.networks import neighbourhood_of
from apps.guards.seats import held_seat, owes_reveals
from apps.projects.access import LISTED, TEAM
from apps.projects.models import Membership, Project
from apps.projects.scope import prepared
from apps.review.models import Inspection

Part = Membership.Role

ALL = (*Role.values, GUARD)
MOST_WAITING = 300
"""With this many answers waiting for the gate, volunteers are dealt no more cards. Answers are still taken."""


class Holding(NamedTuple):
    project_id: UUID
    kind: str
    status: str


def is_chosen(person: int) -> Exists:
    """Of a project: they are its owner or a member."""
    return Exists(Membership.objects.filter(project=OuterRef("id"), user=person, role__in=[Part.OWNER, Part.MEMBER]))


def covered(person: int, only: UUID | None) -> QuerySet[Project]:
    """The projects that a request covers. A public replay is among them unasked only if the site has nothing else."""
    has_nothing_else = ~Exists(Project.objects.filter(LISTED, is_replay=False))
    within = Q(is_replay=False) | LISTED & has_nothing_else if only is None else Q(id=only)
    return Project.objects.filter(LISTED | Q(is_taken_down=False) & is_chosen(person), within).order_by()


@prepared
def _holdings(person: int, now: datetime) -> QuerySet[Cell, tuple[Any, ...]]:
    running = Q(held_until__gt=now) | Q(status=Cell.Status.CHECKING)
    leases = Cell.objects.filter(running, worker=person, held_until__isnull=False)
    return leases.order_by().values_list("project", "kind", "status")


@prepared
def _parts(person: int) -> QuerySet[Membership, tuple[UUID, str]]:
    return Membership.objects.filter(user=person, role__in=TEAM).values_list("project", "role")


@prepared
def _neighbours_at_work(person: int, network: str, now: datetime) -> QuerySet[Any, Any]:
    holds = Exists(Cell.objects.filter(worker=OuterRef("person"), held_until__gt=now))
    return newcomers_of(network).filter(holds).exclude(person=person)


@prepared
def _queue() -> QuerySet[Inspection, int]:
    waiting = Inspection.objects.filter(results__isnull=True)
    return waiting.values_list(Func(template="COUNT(*)", output_field=IntegerField()), flat=True)


class Asker:
    """Make and use it across projects. Each fact is read once, and only if it is needed."""

    def __init__(
        self, person: User, network: str, project: Project | None, roles: Collection[str], tier: int | None
    ) -> None:
        self.person, self.network, self.roles = person, network, roles
        # Empty for the server's own machine, whose people are not strangers.
        self.neighbourhood = neighbourhood_of(network)
        self.only = project.id if project else None
        self.kinds = [str(kind) for kind, role in ROLES.items() if role in roles]
        self.tier = int(Cell.Tier.FRONTIER if tier is None else tier)
        # Before what they hold, so that whatever they are dealt in between spoils this turn.
        self.leeway = leeway_of(person.pk, network if self.neighbourhood else "")
        self.holdings = sorted(map(Holding._make, _holdings(person.pk, timezone.now())))
        self.seat = held_seat(person)

    @cached_property
    def parts(self) -> dict[UUID, str]:
        """Their role wherever they were chosen."""
        return dict(_parts(self.person.pk))

    @cached_property
    def own(self) -> set[UUID]:
        """Where they are the owner or a member, and so are held to no cap."""
        return {project for project, part in self.parts.items() if part != Part.OBSERVER}

    @cached_property
    def wants_a_seat(self) -> bool:
        """And could take one. Nobody holds two."""
        return GUARD in self.roles and self.seat is None and not owes_reveals(self.person)

    @property
    def may_overtake(self) -> bool:
        """Nobody can keep an owner from their own project's work."""
        return self.only is not None and self.parts.get(self.only) == Part.OWNER

    def _limit(self, holdings: Iterable[Holding]) -> str | None:
        if self.leeway.resumes > timezone.now():
            return "wait"
        held = len({each.project_id for each in holdings} - self.own)
        held += bool(self.seat and self.seat.project_id not in self.own)
        return "cap" if held >= self.leeway.cap else None

    @cached_property
    def seat_limit(self) -> str | None:
        """What keeps them from guarding for strangers. They may guard while their answers wait for the gate."""
        return self._limit(each for each in self.holdings if each.status == Cell.Status.OPEN)

    @cached_property
    def card_limit(self) -> str | None:
        """What keeps them from strangers' cards."""
        if not self.kinds:
            return None
        if limit := self._limit(self.holdings):
            return limit
        network = self.leeway.network
        if network and len(_neighbours_at_work(self.person.pk, network, timezone.now())) >= NEWCOMERS_CAP:
            return "crowded"
        return "busy" if _queue()[0] >= MOST_WAITING else None
