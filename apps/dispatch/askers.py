"""Someone who asks for work: what they want, what they hold, and what they are allowed."""

from collections.abc import Collection
from datetime import datetime
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.cells.allowance import NEWCOMERS_CAP, leeway_of, newcomers_of
from apps.cells.models import ROLES, Cell, Role
from apps.chance.rules import GUARD
from apps.guards.seats import held_seat
from apps.projects.access import LISTED, TEAM
from apps.projects.models import Membership, Project
from apps.review.models import Inspection

Part = Membership.Role

ALL = (*Role.values, GUARD)
MOST_WAITING = 300
"""With this many answers waiting for the gate, volunteers are dealt no more cards. Answers are always taken."""


class Holding(NamedTuple):
    cell_id: int
    project_id: UUID
    kind: str
    status: str
    until: datetime


class Asker:
    """Make and use it across projects. Each fact is read once, and only if it is needed."""

    def __init__(
        self, person: User, network: str, project: Project | None, roles: Collection[str], tier: int | None
    ) -> None:
        self.person, self.network, self.project, self.roles = person, network, project, roles
        self.kinds = [kind for kind, role in ROLES.items() if role in roles]
        self.tier = Cell.Tier.FRONTIER if tier is None else tier
        # Before what they hold, so that whatever they are dealt in between spoils this turn.
        self.leeway = leeway_of(person.pk, network)
        leases = Cell.objects.filter(worker=person, held_until__isnull=False).order_by()
        rows = map(Holding._make, leases.values_list("id", "project", "kind", "status", "held_until"))
        self.holdings = sorted(row for row in rows if row.status == Cell.Status.CHECKING or row.until > timezone.now())
        self.seat = held_seat(person)

    @cached_property
    def parts(self) -> dict[UUID, str]:
        """Their role wherever they were chosen."""
        return dict(Membership.objects.filter(user=self.person, role__in=TEAM).values_list("project", "role"))

    @cached_property
    def own(self) -> set[UUID]:
        """Where they are the owner or a member, and so are held to no cap."""
        return {project for project, part in self.parts.items() if part != Part.OBSERVER}

    @property
    def wants_a_seat(self) -> bool:
        """Nobody holds two."""
        return GUARD in self.roles and self.seat is None

    @property
    def may_overtake(self) -> bool:
        """Nobody can keep an owner from their own project's work."""
        return self.project is not None and self.parts.get(self.project.id) == Part.OWNER

    def projects(self, *, public: bool = True) -> QuerySet[Project]:
        """Those that the request covers."""
        reach = Q(id__in=self.own, is_taken_down=False) if self.own else Q(id__in=[])
        within = {"id": self.project.id} if self.project else {"is_replay": False}
        return Project.objects.filter(reach | LISTED if public else reach, **within).order_by()

    @cached_property
    def limit(self) -> str | None:
        """What keeps them from all work for strangers."""
        if self.leeway.resumes > timezone.now():
            return "wait"
        held = len({each.project_id for each in self.holdings} - self.own)
        held += bool(self.seat and self.seat.project_id not in self.own)
        return "cap" if held >= self.leeway.cap else None

    @cached_property
    def card_limit(self) -> str | None:
        """What keeps them from strangers' cards."""
        if self.limit or not self.kinds:
            return self.limit
        if network := self.leeway.network:
            theirs = Cell.objects.filter(held_until__gt=timezone.now(), worker__in=newcomers_of(network))
            if theirs.exclude(worker=self.person).values("worker").distinct().count() >= NEWCOMERS_CAP:
                return "crowded"
        return "busy" if Inspection.objects.filter(results__isnull=True)[MOST_WAITING - 1 :].exists() else None
