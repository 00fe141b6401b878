"""Runs queued inspections, and acts on what the gate found. Each kind of failure has one way forward."""

import logging
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from apps.beehub.artifacts import Provenance, digest
from apps.cells.lifecycle import fail, finish, move, reopen
from apps.cells.models import Answer, Cell
from apps.cells.parts import adopt, working_files, writes
from apps.formats.app import App
from apps.formats.files import Files, Json
from apps.formats.stored import migration_problems
from apps.llm.reader import read_answer
from apps.projects.access import listed
from apps.projects.changes import Gone, changing, record
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.projects.text import legible
from apps.releases.history import live_hive, stored_by
from apps.review.disputes import open_dispute, pending_disputes, settle
from apps.review.memory import keep_verdicts, known_verdicts
from apps.review.models import Inspection, Review
from apps.review.queue import claim_next, has_platform_fault, platform_fault, run_gate
from apps.review.suites import code_hash
from apps.swarm.pipeline import advance, failures_to_repair
from apps.swarm.ways import messages_for
from apps.wording import english, in_english

logger = logging.getLogger(__name__)

Kind, Status = Cell.Kind, Cell.Status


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
        if (cell.status, cell.basis) != (Status.CHECKING, job["basis"]):
            problems.append(english("The project changed while this was being checked. Use the current card."))
            continue
        draft = cell.draft
        found = _judge_cell(answer, cell, job, checks)
        credit = _credit(answer, cell, job, draft, is_wrong=bool(found))
        record(answer.project, "cell.checked", cell=cell.label, status=str(cell.status), setting=setting, **credit)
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


def _judge_cell(answer: Answer, cell: Cell, job: Json, checks: list[Json]) -> list[str]:
    """Returns what is wrong, to be pasted back."""
    # Weak tests are no fault of a Builder's, and the questions about them are not for a Builder's eyes.
    menders = [Kind.REPAIR, Kind.TESTS if cell.kind == Kind.TESTS else Kind.BEE]
    failed = messages_for([check for check in checks if check["kind"] != "objection"], *menders)
    if problems := [*job["problems"], *failed] or _stranded_records(cell, job):
        played = any(check["kind"] == "example" for check in checks)
        # The first line says what failed. The evidence under it varies from one try to the next.
        fail(cell, problems if played else problems + _to_mend(cell), [re.sub(r"\n.*", "", each) for each in problems])
        return problems
    if "statement" in job:
        _hear(cell, job["statement"]["kind"], job["statement"]["content"], checks)
        return []
    for source, files in _sources(answer, cell):
        adopt(answer.project, files, Provenance(source.by, source.card.skill, source.model))
        record(answer.project, "files.accepted", actor=source.by, paths=sorted(files), hash=digest(files))
    finish(cell)
    return []


def _stranded_records(cell: Cell, job: Json) -> list[str]:
    """The gate judges files alone, and knows nothing of the live app's types."""
    if cell.kind not in (Kind.DESIGN, Kind.REPAIR) or "statement" in job:
        return []
    return [legible(str(each)) for each in migration_problems(stored_by(live_hive()), App.parse(job["files"]))]


def _to_mend(cell: Cell) -> list[str]:
    """Until a repair's own answer has been played, its card needs the trace and the page that opened it."""
    return failures_to_repair() if cell.kind == Kind.REPAIR else []


def _sources(last: Answer, cell: Cell) -> Iterator[tuple[Answer, Files]]:
    """The answers that brought the draft's files, which may be several people's, or several models'."""
    untraced = dict(cell.draft)
    for answer in (
        Answer.objects.filter(card__role=cell.role).select_related("card", "by").defer("text").order_by("-id")
    ):
        if untraced and str(cell.id) in answer.card.bases:
            brought = read_answer(answer.text).files
            if files := {path: untraced.pop(path) for path in brought if untraced.get(path) == brought[path]}:
                yield answer, files
    if untraced:
        yield last, untraced


def _hear(cell: Cell, kind: str, content: Json, checks: list[Json]) -> None:
    if kind == "need":
        cell.wanted = [*cell.wanted, *content["files"]]
        fail(cell, cell.feedback, content)
    elif kind == "objection":
        cell.feedback = [content["reason"], *_to_mend(cell)]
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
        else:
            cell.feedback = [*cell.feedback, f"“{content['test']}”: {content['reason']}"]
            cell.save()
    elif kind == "ruling":
        for dispute in (each for each in pending_disputes() if each.cell.subject == cell.subject):
            settle(dispute, test_is_wrong=content["testIsWrong"], reason=content["reason"])
        finish(cell)
    else:
        _hear_review(cell, content, checks)


def _hear_review(cell: Cell, content: Json, objections: list[Json]) -> None:
    """Only a case that failed when it was run reopens anything."""
    said = {"summary": content["summary"], "remarks": content.get("remarks", [])}
    Review.objects.create(project=cell.project, of_code=code_hash(working_files()), **said)
    for objection in objections:
        case = dict(content["cases"][int(objection["target"])])
        bee = Cell.objects.get(kind=Kind.BEE, subject=case.pop("bee"))
        bee.extra_tests, bee.feedback = [*bee.extra_tests, case], [*bee.feedback, objection["message"]]
        reopen(bee)
    finish(cell)
