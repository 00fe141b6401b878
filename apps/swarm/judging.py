"""Acts on what the gate found of one cell. Each kind of failure has one way forward."""

import re
from collections.abc import Iterator

from apps.beehub.artifacts import Provenance, digest
from apps.cells.lifecycle import fail, finish, move, reopen
from apps.cells.models import Answer, Cell
from apps.cells.parts import adopt, files_for
from apps.formats.app import App
from apps.formats.files import Files, Json
from apps.formats.stored import migration_problems
from apps.formats.text import legible
from apps.gate.job import Job
from apps.goals.designs import drafted_design, settle_design, trespasses
from apps.goals.splits import clashes, propose
from apps.intake.paths import work_of
from apps.projects.changes import record
from apps.releases.history import live_hive, stored_by
from apps.repositories.steps import is_step
from apps.review.disputes import open_dispute, pending_disputes, settle
from apps.review.models import Review
from apps.review.suites import code_hash
from apps.swarm.repositories import judge_step
from apps.swarm.reusing import bring, make_own, take_out, untakeable
from apps.swarm.ways import held_against, messages_for
from apps.swarm.whole import failures_to_repair
from apps.training.gaps import offer_written
from apps.training.trials import hear_trial, is_trial
from apps.wording import english

Kind, Status = Cell.Kind, Cell.Status


def judge_cell(answer: Answer, cell: Cell, job: Job, checks: list[Json]) -> list[str]:
    """Returns what is wrong, to be pasted back."""
    if is_step(cell):
        return judge_step(cell, job, checks, _sources(answer, cell))
    if is_trial(cell):
        return hear_trial(cell, _faults_of_trial(cell, job, checks))
    failed = messages_for([check for check in checks if check["kind"] != "objection"], *held_against(cell.kind))
    if problems := [*job["problems"], *failed] or _beyond_the_gate(cell, job):
        played = any(check["kind"] == "example" for check in checks)
        # The first line says what failed. The evidence under it varies from one try to the next.
        fail(cell, problems if played else problems + _to_mend(cell), [re.sub(r"\n.*", "", each) for each in problems])
        return problems
    if job.get("statement", {}).get("kind") == "skill":
        if problems := offer_written(answer, cell, job["statement"]["content"]):
            fail(cell, problems, "unusable")
        else:
            finish(cell)
        return problems
    if "statement" in job:
        _hear(cell, job["statement"]["kind"], job["statement"]["content"], checks)
        return []
    if job["stage"] == "split":
        propose(cell, Provenance(answer.by, answer.card.skill, answer.model))
        finish(cell)
        return []
    if cell.kind == Kind.DESIGN and cell.reads is not None:
        settle_design(cell)
    taken = take_out(cell) if cell.kind == Kind.DESIGN else {}
    for source, files in _sources(answer, cell):
        adopt(answer.project, files, Provenance(source.by, source.card.skill, source.model))
        record(answer.project, "files.accepted", actor=source.by, paths=sorted(files), hash=digest(files))
    for bee, version in taken.items():
        bring(answer.project, bee, version)
    finish(cell)
    return []


def _faults_of_trial(cell: Cell, job: Job, checks: list[Json]) -> list[str]:
    # The Bee is known to be right, so tests that it fails are their Tester's fault.
    menders = [Kind.BEE, *held_against(work_of(cell))]
    failed = messages_for([check for check in checks if check["kind"] != "objection"], *menders)
    said: Json = job.get("statement", {"kind": "review"})
    if said["kind"] == "review" or job["problems"]:
        return [*job["problems"], *failed]
    cell.wanted = [*cell.wanted, *said["content"].get("files", [])]
    return [english("This work has been done before, and can be done as it stands. Write its files.")]


def _beyond_the_gate(cell: Cell, job: Job) -> list[str]:
    """The gate judges files alone. It knows nothing of the live app's types, or of what was accepted meanwhile."""
    if "statement" in job:
        return []
    if job["stage"] == "split":
        return list(clashes(cell))
    if cell.kind not in (Kind.DESIGN, Kind.REPAIR):
        return []
    if cell.reads is not None:
        is_as_checked = drafted_design(cell) == job["files"]
        changed = english("A type that this design uses changed while it was being checked. Hand it in again.")
        return list(trespasses(cell)) or ([] if is_as_checked else [changed])
    losses = migration_problems(stored_by(live_hive()), App.parse(job["files"]))
    return untakeable(cell.draft) + [legible(str(each)) for each in losses]


def _to_mend(cell: Cell) -> list[str]:
    """Until a repair's own answer has been played, its card needs the trace and the page that opened it."""
    return failures_to_repair() if cell.kind == Kind.REPAIR else []


def _answers_to(cell: Cell, last: Answer) -> Iterator[Answer]:
    """The newest first. Usually the last has brought everything, and no other is read."""
    yield last
    yield from cell.answers().filter(id__lt=last.id).select_related("card", "by").reverse()


def _sources(last: Answer, cell: Cell) -> Iterator[tuple[Answer, Files]]:
    """The answers that brought the draft's files, which may be several people's, or several models'."""
    untraced = dict(cell.draft)
    for answer in _answers_to(cell, last):
        if files := {path: untraced.pop(path) for path, text in answer.files.items() if untraced.get(path) == text}:
            yield answer, files
        if not untraced:
            return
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
            reopen(
                Cell.objects.get(kind=Kind.DESIGN, subject=cell.feature),
                f"{cell.subject} was returned to you: {content['reason']}",
            )
    elif kind == "unfit":
        _hear_unfit(cell, **content)
    elif kind == "dispute":
        fail(cell, [*cell.feedback], kind, then=Status.DISPUTED)
        if cell.status == Status.DISPUTED:
            open_dispute(cell, App.parse(files_for([cell])), content)
        else:
            cell.feedback = [*cell.feedback, f"“{content['test']}”: {content['reason']}"]
            cell.save()
    elif kind == "ruling":
        for dispute in (each for each in pending_disputes() if each.cell.subject == cell.subject):
            settle(dispute, test_is_wrong=content["testIsWrong"], reason=content["reason"])
        finish(cell)
    else:
        _hear_review(cell, content, checks)


def _hear_unfit(repair: Cell, bee: str, reason: str) -> None:
    """Only while the Bee is from BeeHub, so that no two roles can pass it back and forth for ever."""
    if make_own(repair.project, bee):
        reopen(repair)
        said = f"{bee} came from BeeHub, and does not suit this app. Change its contract, or do without it: {reason}"
        reopen(Cell.objects.get(kind=Kind.DESIGN), said)
    else:
        fail(repair, [english("return.json is only for a Bee from BeeHub."), *_to_mend(repair)], "unfit")


def _hear_review(cell: Cell, content: Json, objections: list[Json]) -> None:
    """Only a case that failed when it was run reopens anything."""
    said = {"summary": content["summary"], "remarks": content.get("remarks", [])}
    Review.objects.create(project=cell.project, feature=cell.feature, of_code=code_hash(files_for([cell])), **said)
    for objection in objections:
        case = dict(content["cases"][int(objection["target"])])
        make_own(cell.project, case["bee"])
        bee = Cell.objects.get(kind=Kind.BEE, subject=case.pop("bee"))
        bee.extra_tests, bee.feedback = [*bee.extra_tests, case], [*bee.feedback, objection["message"]]
        reopen(bee)
    finish(cell)
