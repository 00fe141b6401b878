"""Runs queued inspections, and acts on what the gate found. Each kind of failure has one way forward."""

import re

from django.utils.translation import gettext as _

from apps.beehub.artifacts import Provenance, digest
from apps.cells.lifecycle import fail, finish, move, reopen
from apps.cells.models import Answer, Cell
from apps.cells.parts import adopt, working_files
from apps.formats.app import App
from apps.formats.files import Json
from apps.projects.changes import changing, record
from apps.review.disputes import open_dispute, pending_disputes, settle
from apps.review.models import Inspection, Review
from apps.review.queue import PLATFORM, claim_next, run_gate
from apps.swarm.pipeline import advance

Kind, Status = Cell.Kind, Cell.Status


def inspect_all() -> None:
    while inspection := claim_next():
        staged = [job for job in inspection.jobs if "stage" in job]
        found = iter(run_gate(staged) if staged else [])
        results = [next(found) if "stage" in job else [] for job in inspection.jobs]
        with changing(inspection.project):
            waiting = Inspection.objects.filter(id=inspection.id, results__isnull=True)
            if waiting.update(results=results, jobs=[]) and inspection.answer:
                _judge(inspection.answer, inspection.jobs, results)
            advance(inspection.project)


def _judge(answer: Answer, jobs: list[Json], results: list[list[Json]]) -> None:
    problems = []
    for job, checks in zip(jobs, results, strict=True):
        cell = Cell.objects.get(id=job["cell"])
        if (cell.status, cell.basis) != (Status.CHECKING, job["basis"]):
            problems.append(_("The project changed while this was being checked. Use the current card."))
            continue
        problems += _judge_cell(answer, cell, job, checks)
        record(answer.project, "cell.checked", cell=f"{cell.kind} {cell.subject}".strip(), status=str(cell.status))
    answer.problems = list(dict.fromkeys(problems))
    answer.status = Answer.Status.REJECTED if problems else Answer.Status.ACCEPTED
    answer.save()


def _judge_cell(answer: Answer, cell: Cell, job: Json, checks: list[Json]) -> list[str]:
    """Returns what is wrong, to be pasted back."""
    failed = [check for check in checks if not check["passed"] and check["kind"] != "objection"]
    if problems := [*job["problems"], *(check["message"] for check in failed)]:
        if any(check["kind"] == PLATFORM for check in failed):
            move(cell, Status.OPEN)
        else:
            # The first line says what failed. The evidence under it varies from one try to the next.
            fail(cell, problems, [re.sub(r"\n.*", "", each) for each in problems])
        return problems
    if "statement" in job:
        _hear(cell, job["statement"]["kind"], job["statement"]["content"], checks)
        return []
    adopt(answer.project, cell.draft, Provenance(answer.by, answer.card.skill, answer.model))
    record(answer.project, "files.accepted", actor=answer.by, paths=sorted(cell.draft), hash=digest(cell.draft))
    finish(cell)
    return []


def _hear(cell: Cell, kind: str, content: Json, checks: list[Json]) -> None:
    if kind == "objection":
        cell.feedback = [content["reason"]]
        move(cell, Status.STUCK)
    elif kind == "return":
        fail(cell, [content["reason"]], kind, then=Status.WAITING)
        if cell.status == Status.WAITING:
            cell.feedback = []
            cell.save()
            reopen(Cell.objects.get(kind=Kind.DESIGN), f"{cell.subject} was returned to you: {content['reason']}")
    elif kind == "dispute":
        fail(cell, [*cell.feedback], kind, then=Status.DISPUTED)
        if cell.status == Status.DISPUTED:
            open_dispute(cell, App.parse(working_files()), content)
    elif kind == "ruling":
        for dispute in (each for each in pending_disputes() if each.cell.subject == cell.subject):
            settle(dispute, test_is_wrong=content["testIsWrong"], reason=content["reason"])
        finish(cell)
    else:
        _hear_review(cell, content, checks)


def _hear_review(cell: Cell, content: Json, objections: list[Json]) -> None:
    """Only a case that failed when it was run reopens anything."""
    Review.objects.create(project=cell.project, summary=content["summary"], remarks=content.get("remarks", []))
    for objection in objections:
        case = dict(content["cases"][int(objection["target"])])
        bee = Cell.objects.get(kind=Kind.BEE, subject=case.pop("bee"))
        bee.extra_tests, bee.feedback = [*bee.extra_tests, case], [*bee.feedback, objection["message"]]
        reopen(bee)
    finish(cell)
