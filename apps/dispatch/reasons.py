"""Why there is no work for someone. Of the reasons that are true, they are told the one nearest to getting some."""

import math
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from apps.cells.models import Cell
from apps.chance.rules import GUARD
from apps.dispatch.askers import Asker
from apps.dispatch.offers import free_cells
from apps.guards.models import Result
from apps.guards.seats import owes_reveals
from apps.projects.models import Project
from apps.review.models import Inspection
from apps.swarm.progress import Progress
from apps.swarm.steps import FOR_THE_OWNER, next_step
from apps.swarm.volunteers import piloted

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
        _("The Bees that still need guards need people other than you, and on other networks. Ask again later."),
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
    going = asker.projects().filter(is_paused=False)
    unguarded = Result.objects.filter(wants_seats=True, project__in=going)
    if GUARD in asker.roles and unguarded.exists():
        obstacles |= {"holding" if asker.seat else "unrevealed" if owes_reveals(asker.person) else "guarded"}
        if asker.limit and unguarded.exclude(project__in=asker.own).exists():
            obstacles.add(asker.limit)
    if asker.card_limit and free_cells().filter(project__in=going.exclude(id__in=asker.own)).exists():
        obstacles.add(asker.card_limit)
    if GUARD not in asker.roles and unguarded.exists():
        obstacles.add("other_roles")
    obstacles.add(_of_the_work(asker))
    code = next(code for code in REASONS if code in obstacles)
    wait = math.ceil((asker.leeway.resumes - timezone.now()).total_seconds())
    return no_work(code, max(1, wait) if code == "wait" else None)


def _of_the_work(asker: Asker) -> str:
    projects = asker.projects()
    if not projects.exists():
        return "nothing_public"
    going = projects.filter(is_paused=False)
    free = free_cells().filter(project__in=going).exclude(project__in=piloted())
    if free.filter(kind__in=asker.kinds, tier__gt=asker.tier).exists():
        return "stronger_model"
    if free.exclude(kind__in=asker.kinds).exists():
        return "other_roles"
    if (open_cells := Cell.objects.filter(project__in=going, status=Status.OPEN)).exists():
        return "taken" if open_cells.exclude(project__in=piloted()).exists() else "autopilot"
    checking = Inspection.objects.filter(project__in=going, results__isnull=True)
    if checking.exists():
        return "checking_yours" if checking.filter(answer__by=asker.person).exists() else "checking"
    if _waits_for_an_owner(going):
        return "owner"
    return "paused" if projects.filter(is_paused=True).exists() else "finished"


def _waits_for_an_owner(projects: QuerySet[Project]) -> bool:
    """A standing is at most a few seconds old, so only a few need working out afresh."""
    if not (some := projects.first()):
        return False
    blocking = [each for each in FOR_THE_OWNER if next_step(each, some, "").needs_owner]
    if projects.filter(is_stale=False, standing__situation__in=blocking).exists():
        return True
    return any(Progress(project).next.needs_owner for project in projects.filter(is_stale=True)[:3])
