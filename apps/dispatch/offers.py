"""Finds the projects that have something for an asker, and what each has. It only reads, and across projects."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from apps.cells.leases import free_at
from apps.cells.models import Cell, Deal, Role
from apps.dispatch.askers import Asker, Part, covered, is_chosen
from apps.guards.models import Result
from apps.guards.seats import results_open_to
from apps.projects.models import Project
from apps.projects.scope import in_projects, prepared
from apps.review.independence import APART, JOB_OF_A_DEAL, Job, Seen
from apps.swarm.cards import Opening, openings
from apps.swarm.volunteers import is_piloted
from apps.teams.members import removals_of

WINDOW = 16
"""A project is picked among this many, so that a claim costs the same however many have work."""
OLDEST_RESULTS = 3
"""Guards who spread over every result would finish none."""
_AT_A_TIME = 50

_chance = random.SystemRandom()


@dataclass
class Offer:
    project_id: UUID
    cells: list[Opening] = field(default_factory=list)
    results: list[tuple[int, str]] = field(default_factory=list)
    """The id and branch of each on which they could take a seat."""
    obstacles: set[str] = field(default_factory=set)
    """What keeps the asker from its other free cells of their roles and tier."""

    def __bool__(self) -> bool:
        return bool(self.cells or self.results)


def offers_for(asker: Asker) -> Iterator[Offer]:
    """In a random order, with an empty one for a project whose work turns out not to be for them."""
    if asker.only:
        yield from _look(asker, [asker.only])
        return
    # Ids are random, so those that follow a random one are a sample.
    start = UUID(int=_chance.getrandbits(128))
    near = _promising(asker, start, None, is_window=True)
    if len(near) < WINDOW:
        near += _promising(asker, None, start, is_window=True)[: WINDOW - len(near)]
    _chance.shuffle(near)
    for project_id in near:
        yield from _look(asker, [project_id])
    if len(near) == WINDOW:
        others = list(set(_promising(asker, None, None, is_window=False)) - set(near))
        _chance.shuffle(others)
        for first in range(0, len(others), _AT_A_TIME):
            yield from _look(asker, others[first : first + _AT_A_TIME])


def _promising(asker: Asker, start: UUID | None, end: UUID | None, *, is_window: bool) -> list[UUID]:
    cards = asker.kinds, asker.tier, timezone.now(), bool(asker.card_limit)
    seats = asker.neighbourhood if asker.wants_a_seat else None, bool(asker.seat_limit)
    if not asker.own and (not asker.kinds or asker.card_limit) and (not asker.wants_a_seat or asker.seat_limit):
        return []
    return _with_work(asker.person.pk, start, end, is_window, *cards, *seats)


@prepared
def _with_work(
    person: int,
    start: UUID | None,
    end: UUID | None,
    is_window: bool,
    kinds: list[str],
    tier: int,
    now: datetime,
    only_own_cards: bool,
    neighbourhood: str | None,
    only_own_seats: bool,
) -> QuerySet[Project, UUID]:
    """An index finds one free cell, or one open result, in each. With no neighbourhood, no seat is wanted."""
    here, own = Q(project=OuterRef("id")), Q(is_chosen(person))
    has_work = Q(id__in=[])
    if kinds:
        cells = Cell.objects.filter(here, free_at(now), kind__in=kinds, tier__lte=tier)
        has_work |= (own if only_own_cards else Q()) & Q(Exists(cells))
    if neighbourhood is not None:
        has_work |= (own if only_own_seats else Q()) & Q(Exists(results_open_to(person, neighbourhood).filter(here)))
    span = {name: bound for name, bound in (("id__gte", start), ("id__lt", end)) if bound is not None}
    found = covered(person, None).filter(has_work, is_paused=False, **span).order_by("id").values_list("id", flat=True)
    return found[:WINDOW] if is_window else found


@prepared
def at_work(person: int, only: UUID | None, ids: list[UUID]) -> QuerySet[Project, Any]:
    """Those of them that deal, with `is_piloted` and `has_removed_them`."""
    found = covered(person, only).filter(id__in=ids, is_paused=False)
    removed = Exists(removals_of(person).filter(project=OuterRef("id")))
    return found.annotate(is_piloted=is_piloted(), has_removed_them=removed)


@prepared
def _oldest_results(person: int, neighbourhood: str) -> QuerySet[Result, tuple[int, str]]:
    return results_open_to(person, neighbourhood).order_by("id").values_list("id", "cell__branch")[:OLDEST_RESULTS]


@prepared
def _shown(person: int) -> QuerySet[Deal, tuple[Any, ...]]:
    return Deal.objects.filter(person=person).values_list("project", "cell", "barred_until", *JOB_OF_A_DEAL)


def _look(asker: Asker, ids: list[UUID]) -> Iterator[Offer]:
    projects = at_work(asker.person.pk, asker.only, ids)
    offers = {project.id: Offer(project.id) for project in projects}
    if asker.kinds and (dealing := [each for each in projects if each.id in asker.own or not asker.card_limit]):
        with in_projects(*(project.id for project in dealing)):
            _add_cells(asker, offers, dealing)
    for offer in (offers[each] for each in ids if each in offers):
        if asker.wants_a_seat and (offer.project_id in asker.own or not asker.seat_limit):
            with in_projects(offer.project_id):
                offer.results = _oldest_results(asker.person.pk, asker.neighbourhood)
        yield offer


def _add_cells(asker: Asker, offers: dict[UUID, Offer], projects: Sequence[Project]) -> None:
    if not (wanted := [each for each in openings() if each.kind in asker.kinds and each.tier <= asker.tier]):
        return
    shown, barred = defaultdict(list), set()
    for project_id, cell_id, until, *job in _shown(asker.person.pk):
        shown[project_id].append(Job(*job))
        if until and until > timezone.now():
            barred.add(cell_id)
    terms = {each.id: (shut_by(asker, each), _kept_apart(asker, each), Seen(shown[each.id])) for each in projects}
    free = [each for each in wanted if each.holder_id is None]
    for cell in free or (wanted if asker.may_overtake else ()):
        offer, (shut, roles, seen) = offers[cell.project_id], terms[cell.project_id]
        if shut:
            offer.obstacles.add(shut)
        elif cell.role in roles and seen.other_roles(cell) & roles:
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


def shut_by(asker: Asker, project: Any) -> str | None:
    """Why they get no card at all in a project from `at_work`."""
    part = asker.parts.get(project.id)
    if part == Part.OBSERVER:
        return "watching"
    if project.has_removed_them and not part:
        return "removed"
    # Someone who asks their own project for a card means to work beside its Autopilot.
    if project.is_piloted and not (asker.only and part):
        return "autopilot"
    held = {each.status for each in asker.holdings if each.project_id == project.id}
    return "checking_yours" if Cell.Status.CHECKING in held else "holding" if held else None
