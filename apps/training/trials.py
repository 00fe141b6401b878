"""Runs a new version of a Skill on its golden cases. Call everything here inside `changing`.

Each case is a cell like any other, so any door can answer it. What it writes is judged, and never joins the app. The
version does no worse if every case passes in as few answers as it took the first time.
"""

from copy import copy

from django.db.models import Max

from apps.cells.lifecycle import finish, move, rebase
from apps.cells.models import TRIALS, Cell
from apps.formats.files import digest
from apps.intake.paths import work_of
from apps.projects.changes import record
from apps.skills.models import SkillVersion
from apps.training.golden import Golden
from apps.training.models import Case
from apps.wording import english

State, Status = SkillVersion.State, Cell.Status


def is_trial(cell: Cell) -> bool:
    return cell.kind in TRIALS.values()


def case_of(cell: Cell) -> Case:
    return Case.objects.select_related("version").filter(cell=cell).latest("id")


def stand_in(cell: Cell) -> Cell:
    """The trial's cell as the kind that it repeats, for writing its card and reading its answer. Never save it."""
    double = copy(cell)
    double.kind = work_of(cell)
    return double


def begin_trial(version: SkillVersion, goldens: list[Golden]) -> None:
    Case.objects.filter(version=version).delete()
    for passed, files, answers in goldens:
        job = {"kind": TRIALS[passed.kind], "subject": passed.subject}
        cell = Cell.objects.filter(**job).first() or Cell(project=version.project, **job)
        cell.feature, cell.reads, cell.extra_tests = passed.feature, passed.reads, passed.extra_tests
        move(cell, Status.WAITING)
        case = Case.objects.create(project=version.project, version=version, cell=cell, files=files, allowed=answers)
        rebase(cell, digest(case.id))
        move(cell, Status.OPEN)
    record(version.project, "skill.trial_begun", skill=str(version), cells=[each.cell.label for each in goldens])


def end_trial(version: SkillVersion) -> None:
    """Drops its cells, except those that a later trial has taken over."""
    latest = Case.objects.values("cell").annotate(latest=Max("id")).order_by().values("latest")
    for case in Case.objects.filter(version=version, id__in=latest).select_related("cell").defer("files"):
        move(case.cell, Status.DROPPED)


def hear_trial(cell: Cell, problems: list[str]) -> list[str]:
    """Counts one answer. Returns what its author is told."""
    case = case_of(cell)
    case.answers, case.problems = case.answers + 1, problems
    case.has_passed = None if problems and case.answers < case.allowed else not problems
    case.save(update_fields=["answers", "problems", "has_passed"])
    if case.has_passed is None:
        cell.feedback = problems
        move(cell, Status.OPEN)
    elif case.has_passed:
        finish(cell)
        if not Case.objects.filter(version=case.version).exclude(has_passed=True).exists():
            _conclude(case.version, State.OFFERED)
    else:
        move(cell, Status.DROPPED)
        end_trial(case.version)
        _conclude(case.version, State.WORSE)
        return [*problems, english("This card was a trial of a Skill, and the trial is over. The app is unchanged.")]
    return problems


def _conclude(version: SkillVersion, state: str) -> None:
    version.state = state
    version.save(update_fields=["state"])
    cases = Case.objects.filter(version=version).values_list("answers", "allowed", "has_passed")
    record(version.project, "skill.tried", skill=str(version), is_worse=state == State.WORSE, cases=[*map(list, cases)])
