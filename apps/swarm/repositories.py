"""The pipeline of a project on a repository. Each cell goes its own way, and all that do not overlap go at once.

    approval → its turn → tests → code → review → (the owner's yes to unchecked files) → verified

Call everything here inside `changing`.
"""

from collections import defaultdict
from collections.abc import Iterable

from apps.beehub.artifacts import digest
from apps.cells.lifecycle import fail, finish, move, rebase
from apps.cells.models import Answer, Cell
from apps.formats import pins
from apps.formats.files import Files, Json
from apps.gate.job import Job
from apps.intake.changes import changes_in
from apps.intake.paths import with_draft
from apps.projects.models import Project
from apps.repositories.models import RepositoryCell, outlines
from apps.repositories.steps import rebuild, steps_of, whole_of
from apps.repositories.turns import open_the_next
from apps.repositories.verified import verify
from apps.swarm.needs import Needs

State, Status = RepositoryCell.State, Cell.Status


def advance_repository(project: Project) -> None:
    _advance(project, list(outlines().filter(state=State.OPEN)))
    _advance(project, list(open_the_next()))


def _advance(project: Project, cells: list[RepositoryCell]) -> None:
    steps = defaultdict(list)
    for step in Cell.objects.filter(kind__in=pins.KINDS, subject__in=[str(cell.number) for cell in cells]):
        steps[step.subject].append(step)
    for cell in cells:
        needs = Needs(project, its := steps[str(cell.number)])
        is_done = all(needs.need(step.kind, step.subject, step.basis).status == Status.DONE for step in its)
        needs.set_the_rest_aside()
        if is_done and cell.unchecked:
            cell.state = State.UNCHECKED
            cell.save(update_fields=["state"])
        elif is_done:
            verify(RepositoryCell.objects.get(id=cell.id), [])


def judge_step(step: Cell, job: Job, checks: list[Json], sources: Iterable[tuple[Answer, Files]]) -> list[str]:
    """Returns what is wrong. `sources` are the answers that brought the draft's files."""
    failed = [check["message"] for check in checks if not check["passed"] and check["kind"] != "objection"]
    if problems := [*job["problems"], *failed]:
        fail(step, problems, problems)
        return problems
    cell = whole_of(step)
    said: Json = job.get("statement", {"kind": ""})
    if said["kind"] == "objection":
        step.feedback = [said["content"]["reason"]]
        move(step, Status.STUCK)
        return []
    if step.kind == pins.REVIEW:
        _hear_review(cell, step, said["content"], [check["message"] for check in checks])
    elif step.kind == pins.CODE:
        _keep_code(cell, step, checks[0]["facts"], sources)
    elif said["kind"] == "untestable":
        cell.tests = {}
    else:
        # Any that Reviewers have added go, since this is also the way out of a wrong one.
        cell.tests = {path: text for path, text in with_draft(cell.tests, step.draft).items() if path in step.scope}
        _credit(cell, step, [answer for answer, _files in sources])
    cell.save(update_fields=["tests", "files", "credits", "unchecked", "tests_passed", "review"])
    finish(step)
    return []


def _credit(cell: RepositoryCell, step: Cell, answers: list[Answer]) -> None:
    earlier = cell.credits.get("tester", []) if step.kind == pins.TESTS else []
    credits = [*map(tuple, earlier), *((answer.by_id, answer.model) for answer in reversed(answers))]
    cell.credits[step.role.value] = list(map(list, dict.fromkeys(credits)))


def _keep_code(cell: RepositoryCell, step: Cell, facts: Json, sources: Iterable[tuple[Answer, Files]]) -> None:
    cell.files, cell.review = changes_in(step.draft, cell.given), None
    cell.unchecked, cell.tests_passed = sorted(cell.files.keys() - set(facts["ran"])), facts["tests"]
    _credit(cell, step, [answer for answer, files in sources if files.keys() & cell.files.keys()])
    rebase(steps_of(cell).get(kind=pins.REVIEW), digest([cell.files, cell.tests]))


def _hear_review(cell: RepositoryCell, step: Cell, said: Json, objections: list[str]) -> None:
    """Only a test that failed when it was run sends the code back. Its suite then binds the Builder."""
    cell.review = {"summary": said["summary"], "remarks": said.get("remarks", [])}
    if objections:
        cell.tests[pins.REVIEWERS.replace(".js", f"-{len(cell.tests)}.js")] = step.draft[pins.REVIEWERS]
        rebuild(cell, feedback=objections)
