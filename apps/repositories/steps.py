"""The ordinary cells that a repository cell is done by: what each works from, and where its work is kept."""

import json
from collections.abc import Iterable

from django.db.models import QuerySet

from apps.accounts.models import User
from apps.cells.lifecycle import move, reopen
from apps.cells.models import Cell
from apps.formats import pins
from apps.intake.jobs import Slot
from apps.intake.paths import REMOVAL, with_draft
from apps.projects.models import Project
from apps.repositories.models import RepositoryCell
from apps.review.independence import require_apart

_OPPOSITE = {pins.TESTS: "builder", pins.CODE: "tester"}


def is_step(cell: Cell) -> bool:
    return cell.kind in pins.KINDS


def whole_of(step: Cell) -> RepositoryCell:
    return RepositoryCell.objects.defer("pins").get(number=int(step.subject))


def steps_of(cell: RepositoryCell) -> QuerySet[Cell]:
    return Cell.objects.filter(kind__in=pins.KINDS, subject=str(cell.number))


def make_steps(cell: RepositoryCell) -> None:
    """A scope that can hold no JavaScript has no Tester."""
    is_testable = any(entry.endswith("/") or pins.is_module(entry) for entry in cell.scope)
    scopes = {pins.TESTS: [pins.SHOWN, pins.HIDDEN], pins.CODE: cell.scope, pins.REVIEW: [pins.REVIEWERS]}
    name = str(cell.number)
    for kind in pins.KINDS if is_testable else pins.KINDS[1:]:
        step = Cell(project_id=cell.project_id, kind=kind, subject=name, feature=name, reads=[], scope=scopes[kind])
        step.basis = cell.hash
        move(step, Cell.Status.WAITING)


def as_draft(cell: RepositoryCell) -> dict[str, str]:
    """The Builder's accepted files, as an answer would bring them."""
    removal = json.dumps(REMOVAL) + "\n"
    return {path: removal if text is None else text.replace("\r\n", "\n") for path, text in cell.files.items()}


def rebuild(cell: RepositoryCell, *, note: str = "", feedback: Iterable[str] = ()) -> None:
    """The Builder goes on from what was accepted. Call it inside `changing`."""
    code = steps_of(cell).get(kind=pins.CODE)
    code.draft, code.feedback = as_draft(cell), list(feedback)
    reopen(code, note)


def slot_for(step: Cell) -> Slot:
    """It holds the hidden tests, which only the gate and a Tester may see."""
    cell = whole_of(step)
    files = with_draft(cell.given, as_draft(cell)) if step.kind == pins.REVIEW else dict(cell.given)
    # A Reviewer's tests may quote the code, and a Tester never sees that.
    files |= {path: text for path, text in cell.tests.items() if step.kind != pins.TESTS or path in step.scope}
    return Slot(str(step.kind), step.subject, [], dict(step.draft), files, fixed=cell.scope, scope=step.scope)


def shown_in(slot: Slot) -> dict[str, str]:
    return {path: text for path, text in slot.files.items() if path != pins.HIDDEN or slot.kind == pins.TESTS}


def require_independent(project: Project, cells: Iterable[Cell], by: User, model: str) -> None:
    """Refuses tests from whoever wrote the code, and the reverse, where the project requires that."""
    for step in (each for each in cells if each.kind in _OPPOSITE):
        credits = RepositoryCell.objects.values_list("credits", flat=True).get(number=int(step.subject))
        require_apart(project, credits.get(_OPPOSITE[step.kind], []), by, model)
