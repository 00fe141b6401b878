"""Runs queued inspections, and records what the gate found."""

import logging
from contextlib import nullcontext, suppress

from django.db.models import QuerySet

from apps.beehub.artifacts import digest
from apps.board.notes import note_failure, post_declared
from apps.cells.allowance import commend, strike
from apps.cells.lifecycle import move
from apps.cells.models import Answer, Cell
from apps.draws.branches import note_outcome
from apps.formats.files import Files, Json
from apps.gate.job import Job
from apps.intake.paths import writes
from apps.projects.changes import Gone, changing, record
from apps.projects.models import Project
from apps.projects.scope import in_projects, prepared
from apps.review.memory import keep_verdicts, known_verdicts
from apps.review.models import Inspection
from apps.review.queue import has_platform_fault, outwait_outage, platform_fault, run_gate, turns
from apps.swarm.attempts import (
    count_proven_failures,
    count_setback,
    is_objection,
    is_seconded,
    kept_apart,
    leave_time_to_correct,
)
from apps.swarm.judging import judge_cell
from apps.swarm.pipeline import advance
from apps.swarm.remembering import remember_answer, remember_whole
from apps.wording import english, in_english
from config.outages import OUTAGES

logger = logging.getLogger(__name__)

Status = Cell.Status


def inspect_all() -> None:
    for inspection in turns():
        with suppress(Gone):
            _inspect(inspection)


def _inspect(inspection: Inspection) -> None:
    staged: list[Json] = [
        {key: job[key] for key in job if key != "attempt"} for job in inspection.jobs if "stage" in job
    ]
    with in_projects(inspection.project_id):
        checks, learned = run_gate(staged, known_verdicts()) if staged else ([], {})
    found = iter(checks)
    results = [next(found) if "stage" in job else [] for job in inspection.jobs]
    try:
        try:
            _conclude(inspection, results, learned)
        except OUTAGES:
            outwait_outage(inspection)
            _conclude(inspection, results, learned)
    except Gone:
        raise
    except Exception:
        # Left in the queue, it would fail again for ever, and its cells would take no other answer.
        logger.exception("Inspection %s could not be acted on", inspection.id)
        _conclude(inspection, [platform_fault() for _job in inspection.jobs], {})


@prepared
def _waiting(inspection_id: int) -> QuerySet[Inspection, int]:
    return Inspection.objects.filter(id=inspection_id, results__isnull=True).values_list("id", flat=True)


@prepared
def _answer(answer_id: int) -> QuerySet[Answer]:
    return Answer.objects.select_related("project", "card", "by").defer("card__text").filter(id=answer_id)


@prepared
def _cell(cell_id: int) -> QuerySet[Cell]:
    return Cell.objects.filter(id=cell_id)


@in_english()
def _conclude(inspection: Inspection, results: list[list[Json]], learned: dict[str, Json]) -> None:
    faulted = has_platform_fault(results)
    with changing(inspection.project):
        if learned:
            keep_verdicts(inspection.project, learned)
        if _waiting(inspection.id):
            # With no subject, a fault is never taken for the verdict on those files.
            done = Inspection(id=inspection.id, project_id=inspection.project_id, results=results, jobs=[])
            done.subject = "" if faulted else inspection.subject
            done.save(update_fields=["results", "jobs", "subject"])
            for answer in _answer(inspection.answer_id) if inspection.answer_id else ():
                if faulted:
                    _hand_back(answer, inspection.jobs)
                else:
                    _judge(answer, inspection.jobs, results)
            if inspection.subject and not faulted:
                remember_whole(inspection.project, results[0])
        advance(inspection.project)


def _awaiting(answer: Answer, job: Job) -> Cell | None:
    """The job's cell, unless it has moved on: it may by now be waiting for the verdict on someone else's answer."""
    (cell,) = _cell(job["cell"])
    draft = job["attempt"]["draft"] if "attempt" in job else cell.draft
    expected = (Status.CHECKING, job["basis"], job["draft"], answer.by_id)
    cell.project = answer.project
    return cell if (cell.status, cell.basis, digest(draft), cell.worker_id) == expected else None


def _hand_back(answer: Answer, jobs: list[Job]) -> None:
    """Waggle's own fault counts against nobody."""
    for cell in filter(None, (_awaiting(answer, job) for job in jobs)):
        move(cell, Status.OPEN)
        leave_time_to_correct(cell)
    answer.status, answer.problems = Answer.Status.UNCHECKED, [check["message"] for check in platform_fault()]
    answer.save(update_fields=["status", "problems"])


def _judge(answer: Answer, jobs: list[Job], results: list[list[Json]]) -> None:
    problems, costs, has_worked = [], [], False
    for job, checks in zip(jobs, results, strict=True):
        if (cell := _awaiting(answer, job)) is None:
            problems.append(english("The project changed while this was being checked. Use the current card."))
            continue
        is_all_theirs = "attempt" in job and not cell.draft
        with kept_apart(cell, job["attempt"]) if "attempt" in job else nullcontext():
            draft, found = cell.draft, _hear(answer, cell, job, checks)
            is_wrong = bool(found) and not _is_in_anothers_way(cell, job, checks)
            credit = _credit(answer, cell, job, None if is_all_theirs else draft, is_wrong=is_wrong)
            facts: dict[str, Json] = {"cell": cell.label, "status": str(cell.status), "branch": cell.branch}
            record(answer.project, "cell.checked", **facts, setting=_setting(answer.project), **credit)
            note_outcome(answer.project, cell.branch, is_won="authors" in credit)
            remember_answer(answer, cell, job, checks, draft, failed="failed" in credit)
            if "failed" in credit:
                note_failure(answer, cell, found[0])
            if cell.status == Status.DONE:
                post_declared(answer, cell)
            else:
                costs.append(count_setback(answer, cell, job, is_confirmed="failed" in credit))
        has_worked |= cell.status == Status.DONE and "attempt" in job
        problems += found
    # One answer is one strike at most, however many cells its card has.
    if cost := next(filter(None, costs), None):
        strike(answer.by_id, cost)
    elif has_worked:
        commend(answer.by_id)
    answer.problems = list(dict.fromkeys(problems))
    answer.status = Answer.Status.REJECTED if problems else Answer.Status.ACCEPTED
    answer.save(update_fields=["status", "problems"])


def _hear(answer: Answer, cell: Cell, job: Job, checks: list[Json]) -> list[str]:
    """What is wrong. One volunteer's word alone does not halt a project."""
    if "attempt" in job and is_objection(job) and not is_seconded(cell, answer.by_id):
        move(cell, Status.OPEN)
        return [english("The card now goes to someone else. If they object to it too, the objection is acted on.")]
    if "attempt" in job and not all(check["passed"] for check in checks):
        count_proven_failures(cell, answer.by_id)
    return judge_cell(answer, cell, job, checks)


def _is_in_anothers_way(cell: Cell, job: Job, checks: list[Json]) -> bool:
    """Splits, and a library's designs, go side by side. One that passed the gate can still lose a name or its room."""
    is_side_by_side = job.get("stage") == "split" or (cell.kind == Cell.Kind.DESIGN and cell.reads is not None)
    return is_side_by_side and not job["problems"] and all(check["passed"] for check in checks)


def _setting(project: Project) -> str:
    return "replay" if project.is_replay else "public" if project.is_listed else "private"


def _credit(answer: Answer, cell: Cell, job: Job, draft: Files | None, *, is_wrong: bool) -> dict[str, Json]:
    """Who finished the cell, or whose work on it failed. A reply that was cut off, or left it out, is no failure.

    `draft` is None if nobody else can have had a hand in it.
    """
    if cell.status == Status.DONE:
        authors = {answer.by_id} if "statement" in job or draft is None else _first_to_bring(cell, draft, answer)
        return {"authors": sorted(filter(None, authors))}
    was_tried = is_wrong and "stage" in job and any(writes(cell, path) for path in answer.files)
    return {"failed": answer.by_id} if was_tried else {}


def _first_to_bring(cell: Cell, draft: Files, last: Answer) -> set[int | None]:
    """A card shows the draft, so sending one of its files again is not writing it."""
    first: dict[str, int | None] = {}
    for answer in cell.answers():
        first = {path: answer.by_id for path in draft if answer.files.get(path) == draft[path]} | first
    return {first.get(path, last.by_id) for path in draft}
