"""Turns the gate's verdicts and releases into experiences. Call everything here inside `changing`.

- No card quotes a failure until it has been cured, or has left its cell stuck.
- It is then heard only by cells of its own kind, so that code never reaches a Tester, nor a test's words a Builder.
- What a repair cured is heard too by whoever writes the files that it changed.
"""

from collections.abc import Iterable, Sequence

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from apps.beehub.artifacts import digest
from apps.beehub.models import Artifact
from apps.cells.models import Answer, Cell
from apps.formats.files import Files, Json, of_kinds
from apps.memory.cures import changed, cure_in
from apps.memory.failures import fault_in, line
from apps.memory.models import Experience
from apps.memory.shelf import discard, shelve
from apps.memory.situations import Work
from apps.projects.models import Project
from apps.projects.scope import prepared
from apps.skills.provenance import mentions

Kind, Result = Cell.Kind, Experience.Result

_FROM_ONE_VERDICT, _UNCURED_IN_A_CELL, _BEES_OF_A_RELEASE = 3, 9, 20
_UNCURED = [Result.FAILED.value, Result.STUCK.value]


@prepared
def uncured(kind: str, subject: str) -> QuerySet[Experience]:
    return Experience.objects.filter(kind=kind, subject=subject, result__in=_UNCURED).order_by("id")


def _still_open(kind: str, subject: str, basis: str) -> list[Experience]:
    """A failure from before the cell's inputs changed was not cured, and is no longer a fault."""
    found = uncured(str(kind), subject)
    current = [each for each in found if not basis or each.case["basis"] in ("", basis)]
    discard(*(each.pk for each in found if each not in current and each.result == Result.FAILED))
    return current


def learn_failure(work: Work, checks: Iterable[Json], cell: Cell | None = None) -> None:
    """`cell` has just been given a wrong answer. With none, the checks are of the whole app."""
    case = {"basis": cell.basis if cell else "", "draft": cell.draft if cell and work.kind != Kind.TESTS else {}}
    known = {each.gist: each for each in _still_open(work.kind, work.subject, case["basis"])}
    faults = {fault.gist: fault for check in checks if (fault := fault_in(check, work.kind))}
    mistakes: dict[str, str] = {}
    for gist, fault in faults.items():
        mistakes.setdefault(fault.mistake, gist)
    met = []
    for gist in [*mistakes.values()][:_FROM_ONE_VERDICT]:
        if gist not in known and len(known) < _UNCURED_IN_A_CELL:
            failure, problem, target = faults[gist]
            known[gist] = work.experience(result=Result.FAILED, failure=failure, problem=problem, gist=gist)
            known[gist].case, known[gist].metrics = case | {"target": target}, {"tries": 0}
        if each := known.get(gist):
            each.metrics["tries"] += 1
            if cell and cell.status == Cell.Status.STUCK:
                each.result, each.heard_by = Result.STUCK, [work.kind]
            each.save()
            met.append(each)
    shelve(*met)
    if cell is None:
        # The whole gate has stopped finding these, and no repair is to thank for that.
        discard(*(each.pk for gist, each in known.items() if gist not in faults and each.result == Result.FAILED))


def _as_they_were(each: Experience, paths: Iterable[str]) -> Files:
    versions = Artifact.objects.filter(path__in=list(paths), created__lt=each.at).order_by("version")
    return {**dict(versions.values_list("path", "text")), **each.case["draft"]}


def _hearers(kind: str, cured: Files) -> list[str]:
    if kind != Kind.REPAIR:
        return [kind, Kind.REPAIR] if kind == Kind.SCREEN else [kind]
    if of_kinds(cured, "app", "honey", "dance") == cured:
        return [kind, Kind.DESIGN]
    return [kind, Kind.SCREEN]


def learn_cure(cell: Cell, passed: Files, skills: Sequence[str]) -> None:
    """The cell has just been finished, with these files."""
    now, cured, idle = timezone.now(), [], []
    for each in _still_open(cell.kind, cell.subject, cell.basis):
        before = _as_they_were(each, passed)
        if not (paths := changed(before, passed, each.case["target"])):
            # The same files have passed, so the fault was elsewhere, such as in a test.
            idle.append(each.pk)
            continue
        each.cure = "" if cell.kind == Kind.TESTS else cure_in(paths, before, passed)
        each.heard_by = _hearers(cell.kind, {path: passed[path] for path in paths})
        each.skills = list(dict.fromkeys([*each.skills, *skills]))
        each.metrics["seconds"] = round((now - each.at).total_seconds())
        each.result, each.case, each.at = Result.CURED, {}, now
        each.save()
        cured.append(each)
    discard(*idle)
    shelve(*cured)


def learn_release(project: Project, files: Files) -> None:
    """A project remembers only its latest. What is still uncured then has gone away by itself."""
    if not settings.MEMORY:
        return
    discard(*Experience.objects.filter(result=Result.FAILED).values_list("id", flat=True))
    answers = list(Answer.objects.values_list("status", "card__skill"))
    bees = [path.split("/")[1] for path in of_kinds(files, "contract")][:_BEES_OF_A_RELEASE]
    facts = {
        "goal": line(project.goal),
        "skills": sorted({str(skill) for _status, named in answers for skill in mentions(named)}),
        "bees": bees,
        "heard_by": [Kind.PLAN, Kind.SPLIT, Kind.DESIGN],
        "metrics": {"answers": len(answers), "rejected": [each[0] for each in answers].count(Answer.Status.REJECTED)},
        "gist": digest([project.goal, bees]),
        "at": timezone.now(),
    }
    shelve(Experience.objects.update_or_create(project=project, kind="", result=Result.RELEASED, defaults=facts)[0])
