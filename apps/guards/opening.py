"""Puts finished Bees before the guards. Traps are made first, so that even the first guard may meet one."""

import json
import logging
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from apps.cells.models import Cell, Part
from apps.cells.parts import files_for, paths_of_bee
from apps.formats.app import App
from apps.formats.files import Json
from apps.gate.jobs import material_of
from apps.guards import randomness
from apps.guards.gate import facts_of
from apps.guards.models import STANDING, Result, Seat, Watch
from apps.guards.panels import Panel, newer_parts, up_to_date
from apps.projects.access import LISTED
from apps.projects.changes import Gone, changing, record
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects, in_projects, prepared, prepared_update
from apps.registry.models import Entry
from apps.review.suites import visible_tests
from apps.trust.lots import digest_of, promise_of, seed_of_traps
from apps.trust.wald import PATIENCE
from config.prepared import Update

logger = logging.getLogger(__name__)

# Answers wait for the same child process.
_MOST_AT_ONCE = 12
_PAST_EVERY_ENTRY = 2**31 - 1


@dataclass
class _Finished:
    cell: Cell
    last_part: int
    authors: set[int]
    material: Json
    secret: str


def guarded() -> QuerySet[Project]:
    """Those with someone besides their owner who could guard."""
    with across_projects():
        has_team = Exists(Membership.objects.filter(project=OuterRef("id"), role=Membership.Role.MEMBER))
    return Project.objects.filter(LISTED | Q(has_team))


def wake() -> None:
    """A project that has gained people, or gone public, has its earlier Bees guarded too."""
    for project in guarded().filter(watch__is_dormant=True).only("id"):
        with suppress(Gone), changing(project):
            watched = Result.objects.filter(cell=OuterRef("id"), is_latest=True, standing__in=STANDING)
            Cell.objects.filter(~Exists(watched), kind=Cell.Kind.BEE, status=Cell.Status.DONE).update(is_unwatched=True)
            Watch.objects.update(is_dormant=False)


@prepared
def _unwatched_projects() -> QuerySet[Cell, UUID]:
    # Without the subquery, SQLite reads every cell in the order of its project.
    unwatched = Cell.objects.filter(is_unwatched=True).values("id")
    return Cell.objects.filter(id__in=unwatched).order_by().values_list("project", flat=True).distinct()


def open_some() -> bool:
    """Whether there was anything to do. Projects come in no order, so that a vast one keeps no other waiting."""
    with across_projects():
        ids = sorted(_unwatched_projects())
    if not (ids := randomness.source.sample(ids, min(len(ids), _MOST_AT_ONCE))):
        return False
    projects, wanted = Project.objects.in_bulk(ids), set(guarded().filter(id__in=ids).values_list("id", flat=True))
    batches: list[tuple[Project, list[_Finished]]] = []
    for project in (projects[each] for each in ids if each in projects):
        with suppress(Gone):
            if project.id not in wanted:
                _pass_over(project)
            elif (room := _MOST_AT_ONCE - sum(len(bees) for _project, bees in batches)) > 0:
                batches.append((project, _gather(project, room)))
    every = [bee for _project, bees in batches for bee in bees]
    jobs = [{"stage": "traps", "material": bee.material, "seed": seed_of_traps(bee.secret)} for bee in every]
    traps: dict[int, list[Json]] = {
        bee.cell.id: facts["traps"] if facts else [] for bee, facts in zip(every, facts_of(jobs), strict=True)
    }
    for project, bees in batches:
        with suppress(Gone), changing(project):
            for bee in bees:
                _open(project, bee, traps[bee.cell.id])
    return True


@prepared
def _unwatched() -> QuerySet[Cell]:
    return Cell.objects.filter(is_unwatched=True)[:_MOST_AT_ONCE]


@prepared
def _latest(cell: int) -> QuerySet[Result]:
    return Result.objects.filter(cell=cell, is_latest=True).only("project", "round", "standing")


@prepared_update
def _heed(cell: int, finished: datetime | None) -> Update:
    return Cell.objects.filter(id=cell, is_unwatched=True, finished=finished), {"is_unwatched": False}


def _let_go(cell: Cell) -> None:
    """It gets no new result, and its last one is void if it has changed since."""
    for result in _latest(cell.id):
        up_to_date(result.id)
    _heed(cell.id, cell.finished)


def _pass_over(project: Project) -> None:
    with changing(project):
        for cell in Cell.objects.filter(Exists(Result.objects.filter(cell=OuterRef("id"))), is_unwatched=True):
            _let_go(cell)
        Cell.objects.filter(is_unwatched=True).update(is_unwatched=False)
        Watch.objects.update_or_create(project=project, defaults={"is_dormant": True})


def _gather(project: Project, most: int) -> list[_Finished]:
    found = []
    with in_projects(project.id):
        cells = _unwatched()[:most]
        credited = _credited(project, {cell.label for cell in cells if cell.finished})
        for cell in cells:
            if cell.finished and (bee := _read(cell, credited[cell.label])):
                found.append(bee)
            else:
                with changing(project):
                    _let_go(cell)
    return found


@prepared
def _stamps(paths: list[str]) -> QuerySet[Part, tuple[str, int, int | None]]:
    return Part.objects.filter(path__in=paths).values_list("path", "id", "artifact__contributor")


def _read(cell: Cell, credited: Collection[int]) -> _Finished | None:
    """None while the design is being changed. If the Bee is still wanted, it will be finished again."""
    # Before the files, so that a change in between is seen as one.
    stamps = {path: (part, writer) for path, part, writer in _stamps(paths_of_bee(cell.subject))}
    app = App.parse(files_for([cell]))
    try:
        _part, writer = stamps[f"bees/{cell.subject}/bee.js"]
        material = material_of(app, cell.subject, visible_tests(app, cell))
    except LookupError:
        logger.info("%s of project %s cannot be guarded as its files are", cell.label, cell.project_id)
        return None
    authors = {person for person in (writer, cell.worker_id, *credited) if person}
    return _Finished(cell, max(part for part, _writer in stamps.values()), authors, material, randomness.hex_digits(64))


@prepared
def _checks_before(chain: UUID, number: int) -> QuerySet[Entry, tuple[int, str]]:
    checked = Entry.objects.filter(chain=chain, number__lt=number, kind="cell.checked", body__isnull=False)
    return checked.order_by("-number").values_list("number", "body__text")[:20]


def _credited(project: Project, labels: Collection[str]) -> dict[str, list[int]]:
    """Whom the registry last named as each cell's authors. Someone may finish a cell with another's draft."""
    found: dict[str, list[int]] = defaultdict(list)
    before = _PAST_EVERY_ENTRY
    while len(found) < len(labels) and (rows := _checks_before(project.id, before)):
        for facts in (json.loads(text) for _number, text in rows):
            if facts.get("cell") in labels and "authors" in facts:
                found.setdefault(facts["cell"], facts["authors"])
        before = rows[-1][0]
    return found


@prepared
def _last_number() -> QuerySet[Result, int]:
    return Result.objects.order_by("-number").values_list("number", flat=True)[:1]


def _open(project: Project, bee: _Finished, traps: list[Json]) -> None:
    """Unless the cell or its files changed while its traps were being made."""
    cell, rounds = bee.cell, 0
    if newer_parts(paths_of_bee(cell.subject), bee.last_part) or not _heed(cell.id, cell.finished):
        return
    for earlier in _latest(cell.id):
        if earlier.stands:
            panel = Panel(earlier.id)
            panel.settle(Result.Standing.VOID)
            panel.recount()
        earlier.is_latest, rounds = False, earlier.round
        earlier.save(update_fields=["is_latest"])
    number, digest, authors = max(_last_number(), default=0) + 1, digest_of(bee.material, traps), sorted(bee.authors)
    promise = promise_of(bee.secret, len(traps), digest)
    record(project, "result.opened", result=number, cell=cell.label, authors=authors, promise=promise)
    assert cell.finished
    result = Result.objects.create(
        project=project,
        number=number,
        cell=cell,
        round=rounds + 1,
        finished=cell.finished,
        last_part=bee.last_part,
        opened=(now := timezone.now()),
        stalls=now + PATIENCE,
        trap_count=len(traps),
        secret=bee.secret,
        digest=digest,
        traps=traps,
        material=bee.material,
    )
    for author in authors:
        Seat.objects.create(project=project, result=result, person=author, state=Seat.State.AUTHOR)
