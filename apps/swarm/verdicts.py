"""Runs queued inspections, and records what the gate found."""

import logging
import time
from collections import defaultdict
from contextlib import suppress

from apps.beehub.artifacts import digest
from apps.cells.lifecycle import move
from apps.cells.models import Answer, Cell
from apps.cells.parts import writes
from apps.formats.files import Files, Json
from apps.llm.reader import read_answer
from apps.projects.access import listed
from apps.projects.changes import Gone, changing, record
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.review.memory import keep_verdicts, known_verdicts
from apps.review.models import Inspection
from apps.review.queue import claim_next, has_platform_fault, platform_fault, run_gate
from apps.swarm.judging import judge_cell
from apps.swarm.pipeline import advance
from apps.wording import english, in_english

logger = logging.getLogger(__name__)

Status = Cell.Status


def inspect_all() -> None:
    """Time is counted for each person until the queue is empty, so that having many projects buys no more of it."""
    spent: dict[int, float] = defaultdict(float)
    while turn := claim_next(spent):
        (inspection, person), began = turn, time.perf_counter()
        with suppress(Gone):
            _inspect(inspection)
        spent[person] += time.perf_counter() - began


def _inspect(inspection: Inspection) -> None:
    staged = [job for job in inspection.jobs if "stage" in job]
    found = iter(_run(inspection.project, staged) if staged else [])
    results = [next(found) if "stage" in job else [] for job in inspection.jobs]
    try:
        _conclude(inspection, results)
    except Gone:
        raise
    except Exception:
        # Left in the queue, it would fail again for ever, and its project would take no other answer.
        logger.exception("Inspection %s could not be acted on", inspection.id)
        _conclude(inspection, [platform_fault() for _job in inspection.jobs])


def _run(project: Project, jobs: list[Json]) -> list[list[Json]]:
    with in_projects(project.id):
        known = known_verdicts()
    results, learned = run_gate(jobs, known)
    with changing(project):
        keep_verdicts(project, learned)
    return results


@in_english()
def _conclude(inspection: Inspection, results: list[list[Json]]) -> None:
    faulted = has_platform_fault(results)
    with changing(inspection.project):
        waiting = Inspection.objects.filter(id=inspection.id, results__isnull=True)
        # With no subject, a fault is never taken for the verdict on those files.
        if (
            waiting.update(results=results, jobs=[], subject="" if faulted else inspection.subject)
            and inspection.answer
        ):
            if faulted:
                _hand_back(inspection.answer, inspection.jobs)
            else:
                _judge(inspection.answer, inspection.jobs, results)
        advance(inspection.project)


def _hand_back(answer: Answer, jobs: list[Json]) -> None:
    """Waggle's own fault counts against nobody."""
    for cell in Cell.objects.filter(id__in=[job["cell"] for job in jobs], status=Status.CHECKING):
        move(cell, Status.OPEN)
    answer.status, answer.problems = Answer.Status.UNCHECKED, [check["message"] for check in platform_fault()]
    answer.save()


def _judge(answer: Answer, jobs: list[Json], results: list[list[Json]]) -> None:
    problems, setting = [], _setting(answer.project)
    for job, checks in zip(jobs, results, strict=True):
        cell = Cell.objects.get(id=job["cell"])
        if (cell.status, cell.basis, digest(cell.draft)) != (Status.CHECKING, job["basis"], job["draft"]):
            problems.append(english("The project changed while this was being checked. Use the current card."))
            continue
        draft = cell.draft
        found = judge_cell(answer, cell, job, checks)
        credit = _credit(answer, cell, job, draft, is_wrong=bool(found))
        facts = {"cell": cell.label, "status": str(cell.status), "branch": cell.branch, "setting": setting}
        record(answer.project, "cell.checked", **facts, **credit)
        problems += found
    answer.problems = list(dict.fromkeys(problems))
    answer.status = Answer.Status.REJECTED if problems else Answer.Status.ACCEPTED
    answer.save()


def _setting(project: Project) -> str:
    """As it is now, which may not be as it was when the gate began."""
    return "replay" if project.is_replay else "public" if listed().filter(id=project.id).exists() else "private"


def _credit(answer: Answer, cell: Cell, job: Json, draft: Files, *, is_wrong: bool) -> dict[str, Json]:
    """Who finished the cell, or whose work on it failed. A reply that was cut off, or left it out, is no failure."""
    if cell.status == Status.DONE:
        authors = {answer.by_id} if "statement" in job else _first_to_bring(cell, draft, answer)
        return {"authors": sorted(filter(None, authors))}
    was_tried = is_wrong and "stage" in job and any(writes(cell, path) for path in read_answer(answer.text).files)
    return {"failed": answer.by_id} if was_tried else {}


def _first_to_bring(cell: Cell, draft: Files, last: Answer) -> set[int | None]:
    """A card shows the draft, so sending one of its files again is not writing it."""
    first: dict[str, int | None] = {}
    for answer in Answer.objects.filter(card__role=cell.role, card__bases__contains=f'"{cell.id}":').order_by("id"):
        brought = read_answer(answer.text).files
        first = {path: answer.by_id for path in draft if brought.get(path) == draft[path]} | first
    return {first.get(path, last.by_id) for path in draft}
