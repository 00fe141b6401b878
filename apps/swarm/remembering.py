"""Hands the gate's verdicts to memory, each to the cell that has to mend it. Call everything here inside `changing`."""

from collections import defaultdict

from django.conf import settings

from apps.cells.models import Answer, Cell
from apps.cells.parts import files_at, working_files
from apps.formats.files import Files, Json
from apps.gate.job import Job
from apps.memory.learning import learn_cure, learn_failure
from apps.memory.situations import work_on
from apps.projects.models import Project
from apps.repositories.steps import is_step
from apps.skills.provenance import mentions
from apps.swarm.ways import held_against, mender_of
from apps.training.trials import is_trial

Kind = Cell.Kind


def remember_answer(answer: Answer, cell: Cell, job: Job, checks: list[Json], draft: Files, *, failed: bool) -> None:
    """After the cell has been judged. `failed` is whether the gate ran the answer's work, and found it wrong."""
    if not settings.MEMORY or is_trial(cell) or is_step(cell) or cell.kind in (Kind.RULING, Kind.SKILL):
        return
    skills = [*map(str, mentions(answer.card.skill))]
    if cell.kind == Kind.REVIEW:
        upheld = checks if cell.status == Cell.Status.DONE else []
        remember_whole(answer.project, [each | {"target": job["cases"][int(each["target"])]["bee"]} for each in upheld])
    elif failed:
        own = [each for each in checks if mender_of(each) in held_against(cell.kind)]
        learn_failure(work_on(answer.project, cell.kind, cell.subject, job["files"], skills), own, cell)
    elif cell.status == Cell.Status.DONE:
        learn_cure(cell, draft, skills)


def remember_whole(project: Project, checks: list[Json]) -> None:
    """For checks of finished work, which no one answer is to blame for."""
    failures = defaultdict(list)
    for check in checks if settings.MEMORY else ():
        kind = Kind.BEE if check["kind"] == "objection" else mender_of(check)
        if kind and not (kind == Kind.REPAIR and project.is_library):
            failures[str(kind), "" if kind == Kind.REPAIR else check["target"]].append(check)
    for (kind, bee), failed in failures.items():
        files = files_at([f"bees/{bee}/contract.json"]) if bee else working_files()
        learn_failure(work_on(project, kind, bee, files), failed)
