"""Why there is no work for someone. Of the reasons that are true, they are told the one nearest to getting some."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from apps.cells.leases import free_at
from apps.cells.models import ROLES, Cell
from apps.chance.rules import GUARD
from apps.dispatch.askers import Asker, covered, is_chosen
from apps.guards.models import Result
from apps.projects.models import Project
from apps.projects.scope import prepared
from apps.review.models import Inspection
from apps.swarm.progress import Progress
from apps.swarm.steps import FOR_THE_OWNER, next_step
from apps.swarm.volunteers import is_piloted

Status = Cell.Status

# For each code: after how many seconds to ask again, and what is said.
REASONS: dict[str, tuple[int, Promise]] = {
    "wait": (60, _("Several cards from you or your network were given back, left or failed lately. Wait a little.")),
    "cap": (5, _("You have as much work in hand as you may for now. More comes when it is finished and checked.")),
    "crowded": (
        30,
        _("Many newcomers on your network have cards just now. Ask again when some have finished."),
    ),
    "busy": (15, _("Waggle has many answers to check, and deals no more cards until it has caught up.")),
    "unrevealed": (5, _("You have sealed verdicts to reveal. Reveal them, and you can guard again.")),
    "checking_yours": (2, _("Your last answer is being checked. Ask again in a moment.")),
    "holding": (30, _("You already have other work that is in the way. Finish it or give it back first.")),
    "other_role": (
        60,
        _("You already had another role on the parts that are free. Someone else must take these, so ask again later."),
    ),
    "tried": (300, _("You have had your turn at the cards that are free, so others get them first. Ask again later.")),
    "autopilot": (300, _("Autopilot is answering the cards that are left. You can still guard what it finishes.")),
    "removed": (3600, _("The owner removed you from the project that has work. You can help another.")),
    "watching": (3600, _("You are an observer of the project that has work. Ask its owner to make you a member.")),
    "stronger_model": (
        60,
        _("The free cards in your roles need a stronger AI than yours. Use one, or ask later."),
    ),
    "other_roles": (30, _("The only free work is in roles that you did not ask for. Allow more, or ask again later.")),
    "guarded": (
        30,
        _("The Bees that still need guards need people other than you. Ask again later."),
    ),
    "taken": (10, _("Others have taken all the work that is ready. More comes as they finish.")),
    "checking": (3, _("The last answers are being checked, which may open new cards. Ask again in a moment.")),
    "paused": (300, _("The work that is left is paused. Ask again later.")),
    "owner": (120, _("The work that is left is waiting for its owner to decide something. Ask again later.")),
    "finished": (600, _("Everything that was asked for is finished. Ask again later, in case there is more.")),
    "nothing_public": (600, _("This site has no public project yet. Start one of your own, or ask again later.")),
}


@dataclass(frozen=True)
class NoWork:
    code: str
    sentence: str
    retry_after: int
    """Seconds."""


def no_work(code: str, retry_after: int | None = None) -> NoWork:
    usual, sentence = REASONS[code]
    return NoWork(code, str(sentence), retry_after or usual)


def why_not(asker: Asker, obstacles: set[str]) -> NoWork:
    """Call it across projects, with the obstacles that were met in looking for work."""
    code = next(_reasons(asker, obstacles))
    wait = math.ceil((asker.leeway.resumes - timezone.now()).total_seconds())
    return no_work(code, max(1, wait) if code == "wait" else None)


def _reasons(asker: Asker, obstacles: set[str]) -> Iterator[str]:
    """Each is true if it is the first. A limit is a reason only if there is work that it keeps them from."""
    request, now, guards = (asker.person.pk, asker.only), timezone.now(), GUARD in asker.roles
    if asker.card_limit and _free(*request, True, now, asker.kinds, None):
        yield asker.card_limit
    if guards and asker.seat_limit and _unguarded(*request, True):
        yield asker.seat_limit
    needs_guards = bool(_unguarded(*request, False))
    if guards and needs_guards and not asker.wants_a_seat:
        yield "holding" if asker.seat else "unrevealed"
    yield from (code for code in REASONS if code in obstacles)
    if asker.tier < Cell.Tier.FRONTIER and _free(*request, False, now, asker.kinds, asker.tier):
        yield "stronger_model"
    others = [str(kind) for kind in ROLES if kind not in asker.kinds]
    if (needs_guards and not guards) or (others and _free(*request, False, now, others, None)):
        yield "other_roles"
    if needs_guards:
        yield "guarded"
    yield from _of_the_projects(asker)


def _of_the_projects(asker: Asker) -> Iterator[str]:
    request = asker.person.pk, asker.only
    if _open(*request, False):
        yield "taken"
    if _open(*request, True):
        yield "autopilot"
    if _at_the_gate(*request):
        theirs = (each for each in asker.holdings if asker.only in (None, each.project_id))
        yield "checking_yours" if any(each.status == Status.CHECKING for each in theirs) else "checking"
    going = _one_project(*request, False)
    if going and _waits_for_an_owner(asker, going[0]):
        yield "owner"
    yield "paused" if _one_project(*request, True) else "finished" if going else "nothing_public"


def _waits_for_an_owner(asker: Asker, any_project: Project) -> bool:
    """A standing is at most a few seconds old, so only a few need working out afresh."""
    request = asker.person.pk, asker.only
    blocking = [each for each in FOR_THE_OWNER if next_step(each, any_project, "").needs_owner]
    return bool(_standing_at(*request, blocking)) or any(Progress(each).next.needs_owner for each in _stale(*request))


def _going(person: int, only: UUID | None) -> QuerySet[Project]:
    return covered(person, only).filter(is_paused=False)


def _one_of(rows: QuerySet[Any], projects: QuerySet[Project], only: UUID | None) -> QuerySet[Any, Any]:
    """It starts from the rows, which a partial index holds, and stops at the first."""
    within = Q() if only is None else Q(project=only)
    return rows.filter(within, Exists(projects.filter(id=OuterRef("project")))).order_by().values_list("id")[:1]


@prepared
def _free(
    person: int, only: UUID | None, for_strangers: bool, now: datetime, kinds: list[str], above: int | None
) -> QuerySet[Any, Any]:
    cells = Cell.objects.filter(free_at(now), Q() if above is None else Q(tier__gt=above), kind__in=kinds)
    return _one_of(
        cells, _going(person, only).filter(~is_piloted(), ~is_chosen(person) if for_strangers else Q()), only
    )


@prepared
def _unguarded(person: int, only: UUID | None, for_strangers: bool) -> QuerySet[Any, Any]:
    projects = _going(person, only).filter(~is_chosen(person) if for_strangers else Q())
    return _one_of(Result.objects.filter(wants_seats=True), projects, only)


@prepared
def _open(person: int, only: UUID | None, piloted: bool) -> QuerySet[Any, Any]:
    projects = _going(person, only).filter(is_piloted() if piloted else ~is_piloted())
    return _one_of(Cell.objects.filter(status=Status.OPEN), projects, only)


@prepared
def _at_the_gate(person: int, only: UUID | None) -> QuerySet[Any, Any]:
    return _one_of(Inspection.objects.filter(results__isnull=True), _going(person, only), only)


@prepared
def _one_project(person: int, only: UUID | None, is_paused: bool) -> QuerySet[Project]:
    return covered(person, only).filter(is_paused=is_paused)[:1]


@prepared
def _standing_at(person: int, only: UUID | None, situations: list[str]) -> QuerySet[Project, UUID]:
    found = _going(person, only).filter(is_stale=False, standing__situation__in=situations)
    return found.values_list("id", flat=True)[:1]


@prepared
def _stale(person: int, only: UUID | None) -> QuerySet[Project]:
    return _going(person, only).filter(is_stale=True)[:3]
