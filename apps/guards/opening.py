"""Puts finished Bees before the guards. Traps are made first, so that even the first guard may meet one."""

import json
import logging
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from apps.cells.models import Cell, Part
from apps.formats.app import App
from apps.formats.files import Json
from apps.gate.jobs import material_of
from apps.guards import randomness
from apps.guards.gate import facts_of
from apps.guards.models import STANDING, Result, Seat, Watch
from apps.guards.panels import Panel, paths_of
from apps.projects.access import LISTED
from apps.projects.changes import Gone, changing, record
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects, in_projects
from apps.registry.models import Entry
from apps.review.suites import visible_tests
from apps.trust.lots import promise_of, seed_of_traps
from apps.trust.wald import PATIENCE

logger = logging.getLogger(__name__)

# Answers wait for the same child process.
_MOST_AT_ONCE = 12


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
    return Project.objects.filter(LISTED | Q(has_team), is_replay=False)


def wake() -> None:
    """A project that has gained people, or gone public, has its earlier Bees guarded too."""
    for project in guarded().filter(watch__is_dormant=True).only("id"):
        with suppress(Gone), changing(project):
            watched = Result.objects.filter(cell=OuterRef("id"), is_latest=True, standing__in=STANDING)
            Cell.objects.filter(~Exists(watched), kind=Cell.Kind.BEE, status=Cell.Status.DONE).update(is_unwatched=True)
            Watch.objects.update(is_dormant=False)


def open_some() -> bool:
    """Whether there was anything to do. Projects come in no order, so that a vast one keeps no other waiting."""
    with across_projects():
        ids = sorted(
            set(Cell.objects.filter(is_unwatched=True).order_by().values_list("project", flat=True).distinct())
        )
    ids = randomness.source.sample(ids, min(len(ids), _MOST_AT_ONCE))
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
    traps = {bee.cell.id: facts["traps"] if facts else [] for bee, facts in zip(every, facts_of(jobs), strict=True)}
    for project, bees in batches:
        with suppress(Gone), changing(project):
            for bee in bees:
                _open(project, bee, traps[bee.cell.id])
    return bool(ids)


def _pass_over(project: Project) -> None:
    with changing(project):
        Cell.objects.filter(is_unwatched=True).update(is_unwatched=False)
        if not project.is_replay:
            Watch.objects.update_or_create(project=project, defaults={"is_dormant": True})


def _gather(project: Project, most: int) -> list[_Finished]:
    with in_projects(project.id):
        cells = list(Cell.objects.filter(is_unwatched=True)[:most])
        own = [path for cell in cells for path in paths_of(cell.subject)]
        shared = Q(path__startswith="honey/") | Q(path__startswith="languages/")
        rows = Part.objects.filter(Q(path__in=own) | shared)
        parts = {row[0]: row[1:] for row in rows.values_list("path", "id", "artifact__contributor", "artifact__text")}
        app = App.parse({path: text for path, (_id, _writer, text) in parts.items()})
        credited, found = _credited(project, {cell.label for cell in cells}), []
        for cell in cells:
            paths = [path for path in paths_of(cell.subject) if path in parts]
            try:
                writer = parts[paths_of(cell.subject)[0]][1]
                material = material_of(app, cell.subject, visible_tests(app, cell))
            except LookupError:
                # The design is being changed. If the Bee is still wanted, it will be finished again.
                logger.info("%s of project %s cannot be guarded as its files are", cell.label, project.id)
                Cell.objects.filter(id=cell.id, finished=cell.finished).update(is_unwatched=False)
                continue
            authors = {person for person in (writer, cell.worker_id, *credited[cell.label]) if person}
            last_part = max(parts[path][0] for path in paths)
            found.append(_Finished(cell, last_part, authors, material, randomness.hex_digits(64)))
    return found


def _credited(project: Project, labels: Collection[str]) -> dict[str, list[int]]:
    """Whom the registry last named as each cell's authors. Someone may finish a cell with another's draft."""
    found: dict[str, list[int]] = defaultdict(list)
    checked = Entry.objects.filter(chain=project.id, kind="cell.checked", body__isnull=False).order_by("-number")
    for text in checked.values_list("body__text", flat=True).iterator(50):
        if (facts := json.loads(text)).get("cell") in labels and "authors" in facts:
            found.setdefault(facts["cell"], facts["authors"])
        if len(found) == len(labels):
            break
    return found


def _open(project: Project, bee: _Finished, traps: list[Json]) -> None:
    """Unless the cell or its files changed while its traps were being made."""
    cell = bee.cell
    if Part.objects.filter(path__in=paths_of(cell.subject), id__gt=bee.last_part).exists():
        return
    if not Cell.objects.filter(id=cell.id, is_unwatched=True, finished=cell.finished).update(is_unwatched=False):
        return
    earlier = Result.objects.filter(cell=cell, is_latest=True).only("round", "standing").first()
    if earlier:
        if earlier.stands:
            panel = Panel(earlier.id)
            panel.settle(Result.Standing.VOID)
            panel.recount()
        Result.objects.filter(id=earlier.id).update(is_latest=False)
    assert cell.finished
    result = Result.objects.create(
        project=project,
        number=(Result.objects.aggregate(last=Max("number"))["last"] or 0) + 1,
        cell=cell,
        round=earlier.round + 1 if earlier else 1,
        finished=cell.finished,
        last_part=bee.last_part,
        stalls=timezone.now() + PATIENCE,
        trap_count=len(traps),
        secret=bee.secret,
        traps=traps,
        material=bee.material,
    )
    authors = sorted(bee.authors)
    Seat.objects.bulk_create(
        Seat(project=project, result=result, person=each, state=Seat.State.AUTHOR) for each in authors
    )
    facts = {"result": result.number, "cell": cell.label, "authors": authors, "traps": len(traps)}
    record(project, "result.opened", **facts, promise=promise_of(bee.secret))
