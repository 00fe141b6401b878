"""Finds the projects that have something for an asker, and what each has. It only reads, and across projects."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from apps.cells.models import Cell, Deal, Role
from apps.dispatch.askers import Asker, Part
from apps.guards.models import Result
from apps.guards.seats import open_results
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.review.independence import APART, Seen
from apps.swarm.cards import Opening, openings
from apps.swarm.volunteers import piloted
from apps.teams.members import removals_of

_FEW, _AT_A_TIME = 5, 50


@dataclass
class Offer:
    project: Project
    cells: list[Opening] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    """Those on which they could take a seat."""
    obstacles: set[str] = field(default_factory=set)
    """What keeps the asker from its other free cells of their roles and tier."""

    def __bool__(self) -> bool:
        return bool(self.cells or self.results)


def free_cells() -> QuerySet[Cell]:
    return Cell.objects.filter(Q(held_until=None) | Q(held_until__lte=timezone.now()), status=Cell.Status.OPEN)


def offers_for(asker: Asker) -> Iterator[Offer]:
    """In a uniformly random order, with an empty one for a project whose work turns out not to be for them."""
    projects = _promising(asker).order_by("?")
    # The first nearly always has something, so the rest are not even listed until a few are known not to.
    few = list(projects[:_FEW])
    for some in filter(None, (few[:1], few[1:])):
        yield from _look(asker, some)
    if len(few) == _FEW:
        others = list(projects.exclude(id__in=[each.id for each in few]))
        for start in range(0, len(others), _AT_A_TIME):
            yield from _look(asker, others[start : start + _AT_A_TIME])


def _promising(asker: Asker) -> QuerySet[Project]:
    """An index finds one free cell in each."""
    cells = Cell.objects.filter(status=Cell.Status.OPEN) if asker.may_overtake else free_cells()
    has_work = Q(Exists(cells.filter(project=OuterRef("id"), kind__in=asker.kinds, tier__lte=asker.tier)))
    if asker.card_limit:
        has_work &= Q(id__in=asker.own)
    if asker.wants_a_seat:
        has_work |= Exists(open_results(asker.person, asker.network).filter(project=OuterRef("id")))
    return asker.projects(public=not asker.limit).filter(has_work, is_paused=False).defer("goal", "notice")


def _look(asker: Asker, projects: Sequence[Project]) -> list[Offer]:
    offers = {project.id: Offer(project) for project in projects}
    if asker.wants_a_seat:
        results = open_results(asker.person, asker.network).filter(project__in=offers)
        for result in results.annotate(branch=F("cell__branch")).only("project").order_by("id"):
            offers[result.project_id].results.append(result)
    with in_projects(*(offers.keys() & asker.own if asker.card_limit else offers)):
        if wanted := [each for each in openings() if each.kind in asker.kinds and each.tier <= asker.tier]:
            _add_cells(asker, offers, wanted)
    return list(offers.values())


def _add_cells(asker: Asker, offers: dict[UUID, Offer], wanted: list[Opening]) -> None:
    shut, shown, barred = _shut_to(asker, offers), defaultdict(list), set()
    deals = Deal.objects.filter(person=asker.person)
    for project, cell, until, *job in deals.values_list(
        "project", "cell", "barred_until", "cell__kind", "cell__subject"
    ):
        shown[project].append(job)
        barred |= {cell} if until and until > timezone.now() else set()
    seen = {project: Seen(shown[project]) for project in offers}
    apart = {project: _kept_apart(asker, offer.project) for project, offer in offers.items()}
    free = [each for each in wanted if each.holder_id is None]
    for cell in free or (wanted if asker.may_overtake else ()):
        offer, roles = offers[cell.project_id], apart[cell.project_id]
        if cell.project_id in shut:
            offer.obstacles.add(shut[cell.project_id])
        elif cell.role in roles and seen[cell.project_id].other_roles(cell.kind, cell.subject) & roles:
            offer.obstacles.add("other_role")
        elif cell.id in barred:
            offer.obstacles.add("tried")
        else:
            offer.cells.append(cell)


def _kept_apart(asker: Asker, project: Project) -> frozenset[Role]:
    """The roles of which they may have only one on a Bee."""
    if project.is_listed and asker.parts.get(project.id) != Part.OWNER:
        return APART
    return APART - {Role.REVIEWER} if project.independence == Project.Independence.PEOPLE else frozenset()


def _shut_to(asker: Asker, offers: dict[UUID, Offer]) -> dict[UUID, str]:
    """Those of the projects in which they get no card at all, and why."""
    shut = {
        each.project_id: "checking_yours" if each.status == Cell.Status.CHECKING else "holding"
        for each in asker.holdings
    }
    # Someone who asks their own project for a card means to work beside its Autopilot.
    if not (asker.project and asker.project.id in asker.own):
        shut |= dict.fromkeys(piloted().filter(id__in=offers).order_by().values_list("id", flat=True), "autopilot")
    if offers.keys() - asker.own:
        removed = set(removals_of(asker.person).values_list("project", flat=True))
        shut |= {project: "removed" for project in removed if project not in asker.parts}
    return shut | dict.fromkeys(asker.parts.keys() - asker.own, "watching")
