"""Everything that a project's dashboard shows to one kind of reader, as plain data of a bounded size."""

import gc
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Q
from django.http import Http404
from django.utils import timezone
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from apps.cells.models import ROLES, TRIALS, Cell, Role
from apps.dashboard.branches import Branch, branches_of, tree
from apps.dashboard.credits import Contributor, Credit, contributors, credits_for
from apps.dashboard.estimate import Estimate, Finished, estimate
from apps.dashboard.feed import Event, project_feed
from apps.dashboard.standings import with_standings
from apps.dashboard.states import ALWAYS_TO_COME, FOLLOWS, State, Tally, state_of
from apps.dashboard.workers import Worker, held_cells, workers_on
from apps.formats.sentences import spoken
from apps.goals.models import Feature
from apps.guards.access import Summary, summary_of
from apps.hives import access
from apps.hives.models import Hive
from apps.projects.access import Person, app_role, part_in
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.swarm.milestones import Milestone, library_milestones, milestones, repository_milestones
from apps.swarm.steps import Next, next_step

Kind = Cell.Kind

MOST_HEXAGONS = 240
MOST_WORKERS = 5
_MOST_CREDITS, _MOST_NAMED_WAITS = 6, 2
_EVENTS, _MOST_MEASURED = 15, 300
_ORDER = [Kind.PLAN, Kind.SPLIT, Kind.SKILL, Kind.DESIGN, Kind.SCREEN, Kind.BEE, Kind.RULING, Kind.REPAIR, Kind.REVIEW]
_ORDER += [*TRIALS.values(), Kind.REPO_TESTS, Kind.REPO_CODE, Kind.REPO_REVIEW]
_PLACES: dict[str, int] = {kind: place for place, kind in enumerate(_ORDER)} | {Kind.TESTS: _ORDER.index(Kind.BEE)}


@dataclass(frozen=True)
class Hexagon:
    """One cell or, in a project with too many to draw, several of one kind and state."""

    key: str
    name: str
    kind: str
    subject: str
    """The Bee that it concerns, in plain words."""
    state: str
    cells: int


@dataclass(frozen=True)
class Wait:
    who: str
    """`owner` or `contributor`."""
    sentence: str


@dataclass(frozen=True)
class Overview:
    project: Project
    part: str
    """The reader's role in the project, or nothing."""
    next: Next
    is_live: bool
    has_preview: bool
    may_open: bool
    """Whether the reader may open the live app."""
    tally: Tally
    is_designed: bool
    """Until then, nobody knows how many cells there will be."""
    comb: list[Hexagon]
    milestones: list[Milestone]
    branches: list[Branch]
    guards: Summary
    workers: list[Worker]
    worker_count: int
    waits: list[Wait]
    answers: int
    contributors: list[Contributor]
    contributor_count: int
    models: list[Credit]
    estimate: Estimate
    feed: list[Event]


class _Row(NamedTuple):
    """Thousands of model instances would take longer to make than all the rest of the page."""

    kind: str
    subject: str
    status: str
    branch: str
    worker: int | None
    model: str
    is_held: bool


class _Spot(NamedTuple):
    kind: str
    subject: str
    state: str
    branch: str


def may_open(project: Project, part: str, viewer: Person) -> bool:
    """The project's app, if it has one."""
    role = app_role(part) if viewer.is_authenticated else "visitor"
    return access.may_open({"role": role}, project, Hive.Kind.LIVE)


def overview(project: Project, viewer: Person) -> Overview:
    """The viewer must be allowed to see the project. It takes the same number of queries for any size."""
    if not with_standings([project]):
        raise Http404
    return _overview(project, viewer)


@contextmanager
def _uncollected() -> Iterator[None]:
    """The collector would take thousands of rows for long-lived, and so walk the whole heap at every sixth dashboard.

    A higher threshold for the whole process would keep the bodies of finished requests, which only the collector frees.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_uncollected()
def _overview(project: Project, viewer: Person) -> Overview:
    part, standing = part_in(viewer, project), project.standing
    with in_projects(project.id):
        cells, finished, nodes = _rows(), _finished(), tree()
        spots = _spots(cells)
        workers = workers_on(held_cells(), MOST_WORKERS)
        people, models = credits_for([(cell.worker, cell.model) for cell in cells if cell.status == Cell.Status.DONE])
        branches = branches_of(project, nodes, ((spot.branch, spot.state == State.DONE) for spot in spots))
        guards = summary_of(project)
        has_preview = Hive.objects.filter(kind=Hive.Kind.PREVIEW).exists()
    tally, features = Tally(**Counter(spot.state for spot in spots)), Counter(node.state for node in nodes)
    is_open = standing.is_live and may_open(project, part, viewer)
    step = _step(project, part, tally, is_open)
    left = [(spot.kind, spot.subject) for spot in spots if spot.state != State.DONE]
    return Overview(
        project=project,
        part=part,
        next=step,
        is_live=standing.is_live,
        has_preview=has_preview,
        may_open=is_open,
        tally=tally,
        is_designed=all(kind not in (Kind.SPLIT, Kind.DESIGN) for kind, _subject in left),
        comb=_comb(spots),
        milestones=_milestones(spots, step, features if project.is_library else None) if spots else [],
        branches=branches,
        guards=guards,
        workers=workers,
        worker_count=len({cell.worker for cell in cells if cell.is_held}),
        waits=[] if project.is_taken_down else _waits(step, spots, features),
        answers=standing.answers,
        contributors=contributors(project, people[:_MOST_CREDITS]),
        contributor_count=len(people),
        models=[Credit(*each) for each in models[:_MOST_CREDITS]],
        estimate=estimate(finished, left, is_library=project.is_library),
        feed=project_feed(project, part, most=_EVENTS),
    )


def _rows() -> list[_Row]:
    is_held = Q(worker__isnull=False, held_until__isnull=False, held_until__gt=timezone.now())
    cells = Cell.objects.exclude(status=Cell.Status.DROPPED).annotate(is_held=is_held)
    return list(map(_Row._make, cells.values_list(*_Row._fields)))


def _finished() -> list[Finished]:
    """The latest, which set the pace."""
    cells = Cell.objects.filter(finished__isnull=False, opened__isnull=False, worker__isnull=False)
    latest = cells.exclude(status=Cell.Status.DROPPED).order_by("-finished", "id")[:_MOST_MEASURED]
    return list(map(Finished._make, latest.values_list("finished", "opened", "worker", "kind")))


def _step(project: Project, part: str, tally: Tally, is_open: bool) -> Next:
    step = next_step(project.standing.situation, project, part)
    if step.code == "live" and not is_open and not project.is_library:
        return replace(step, button="", url="")
    if step == next_step("card", project, part) and tally.working and not tally.open:
        return replace(step, text=_("Every card that is ready is being answered."), button=_("See the cards"))
    return step


def _spots(cells: list[_Row]) -> list[_Spot]:
    """With the cells that are sure to come, in an order that keeps one in its place when its turn arrives."""
    spots = [_Spot(cell.kind, cell.subject, state_of(cell.status, cell.is_held), cell.branch) for cell in cells]
    kinds, made = {spot.kind for spot in spots}, {spot[:2] for spot in spots}
    coming: dict[tuple[str, str], str] = {
        (kind, ""): "" for kind in ALWAYS_TO_COME if Kind.PLAN in kinds and kind not in kinds
    }
    coming |= {(FOLLOWS[spot.kind], spot.subject): spot.branch for spot in spots if spot.kind in FOLLOWS}
    spots += [
        _Spot(str(kind), subject, State.WAITING.value, branch)
        for (kind, subject), branch in coming.items()
        if (kind, subject) not in made
    ]
    first = {spot.subject: index for index, spot in reversed(list(enumerate(spots)))}
    return sorted(spots, key=lambda spot: (_PLACES[spot.kind], first[spot.subject]))


def _comb(spots: list[_Spot]) -> list[Hexagon]:
    size, bundles = math.ceil(len(spots) / MOST_HEXAGONS), []
    filling: dict[tuple[str, str], list[_Spot]] = {}
    for spot in spots:
        bundle = filling.get((spot.kind, spot.state))
        if bundle is None or len(bundle) == size:
            bundle = filling[spot.kind, spot.state] = []
            bundles.append(bundle)
        bundle.append(spot)
    if size > 1:
        # A bundle has no lasting place to keep, so the comb may as well fill from its middle.
        bundles.sort(key=lambda bundle: State.values.index(bundle[0].state))
    language = get_language()
    return [_hexagon(bundle[0], len(bundle), language) for bundle in bundles]


@lru_cache(maxsize=10 * MOST_HEXAGONS)
def _hexagon(spot: _Spot, cells: int, _language: str | None) -> Hexagon:
    """A live page is drawn again after each change, and nearly all of its hexagons stay as they were."""
    name = _name(spot)
    if cells > 1:
        wording = ngettext("%(cell)s, and %(count)s more", "%(cell)s, and %(count)s more", cells - 1)
        name = wording % {"cell": name, "count": cells - 1}
    bee = "" if spot.kind == Kind.SCREEN else spot.subject
    subject = spoken(bee.removesuffix("Bee")) if bee else ""
    return Hexagon(f"{spot.kind}-{bee}".rstrip("-"), name, spot.kind, subject, spot.state, cells)


def _name(spot: _Spot) -> str:
    return str(Cell(kind=spot.kind, subject=spot.subject))


def _milestones(spots: list[_Spot], step: Next, features: Counter[str] | None) -> list[Milestone]:
    """`features` are a library's, by state."""
    cells = Counter(spot.kind for spot in spots)
    done = Counter(spot.kind for spot in spots if spot.state == State.DONE)
    if cells[Kind.REPO_CODE]:
        return repository_milestones(cells, done)
    if features is not None:
        cells[Kind.REVIEW] -= sum(spot.kind == Kind.REVIEW and spot.state == State.WAITING for spot in spots)
        return library_milestones(cells, done, features, step.code)
    fits_together = all(spot[:3] != (Kind.REVIEW, "", State.WAITING) for spot in spots)
    return milestones(cells, done, step.code, fits_together=fits_together)


def _waits(step: Next, spots: list[_Spot], features: Counter[str]) -> list[Wait]:
    stuck = [spot for spot in spots if spot.state == State.STUCK]
    waits = [
        Wait("owner", _("%(cell)s: needs a decision.") % {"cell": _name(spot)}) for spot in stuck[:_MOST_NAMED_WAITS]
    ]
    if more := len(stuck) - len(waits):
        wording = ngettext("%(count)s more cell needs a decision.", "%(count)s more cells need a decision.", more)
        waits.append(Wait("owner", wording % {"count": more}))
    decisions = {
        "approve": _("The plan waits for the owner to approve it."),
        "pinned": _("A repository cell waits for the owner to decide."),
        "skill": _("A Skill waits for the owner to adopt it."),
        "publish": _("A checked version waits for the owner to publish it."),
        "interrupted": _("The work waits for the owner to have it checked again."),
    }
    if step.code in decisions:
        waits.append(Wait("owner", decisions[step.code]))
    if count := features[Feature.State.PROPOSED]:
        wording = ngettext(
            "%(count)s split waits for the owner to approve it.",
            "%(count)s splits wait for the owner to approve them.",
            count,
        )
        waits.append(Wait("owner", wording % {"count": count}))
    if step.code == "paused":
        return waits
    wanted = Counter(ROLES[spot.kind] for spot in spots if spot.state == State.OPEN)
    for role in Role:
        if count := wanted[role]:
            wording = ngettext(
                "%(count)s cell waits for someone to take the %(role)s's card.",
                "%(count)s cells wait for someone to take the %(role)s's card.",
                count,
            )
            waits.append(Wait("contributor", wording % {"count": count, "role": role.label}))
    return waits
