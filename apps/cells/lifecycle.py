"""How a cell moves between its states, as `apps.audit.cells` allows. Call everything here inside `changing`."""

from django.utils import timezone

from apps.audit.cells import may_move
from apps.beehub.artifacts import digest
from apps.cells.models import Cell
from apps.cells.tiers import first_tier
from apps.formats.files import Json
from apps.projects.changes import record_move

Status = Cell.Status

SAME_FAILURES = 3
MOST_FAILURES = 6


def move(cell: Cell, status: str) -> None:
    pass_through(cell, status)
    cell.save()


def pass_through(cell: Cell, status: str) -> None:
    """A move that is recorded, and saved only with the next."""
    if not may_move(cell.status, status):
        raise ValueError(f"A cell cannot go from {cell.status} to {status}.")
    if status != cell.status or cell.pk is None:
        record_move(cell.project_id, cell.label, str(status))
    if (cell.status, status) == (Status.WAITING, Status.OPEN):
        cell.opened, cell.worker, cell.model = timezone.now(), None, ""
        cell.tier = max(cell.tier, first_tier(cell))
    if status not in (Status.OPEN, Status.CHECKING):
        cell.held_until = None
    if cell.kind == Cell.Kind.BEE and (status == Status.DONE) != (cell.status == Status.DONE):
        cell.is_unwatched = True
    cell.finished = (cell.finished or timezone.now()) if status == Status.DONE else None
    cell.status = status


def reopen(cell: Cell, note: str = "") -> None:
    """Start the cell again, keeping any draft. The pipeline opens it once its inputs are ready."""
    cell.failures = []
    if note:
        cell.notes = [*cell.notes, note]
    move(cell, Status.WAITING)


def rebase(cell: Cell, basis: str) -> None:
    """Its inputs changed, so what was tried before no longer applies."""
    if cell.basis:
        cell.tier = first_tier(cell)
    cell.basis, cell.draft, cell.feedback, cell.wanted, cell.rival = basis, {}, [], [], None
    reopen(cell)


def finish(cell: Cell) -> None:
    cell.draft, cell.feedback, cell.failures, cell.wanted = {}, [], [], []
    if cell.kind == Cell.Kind.REPAIR:
        cell.notes = []
    move(cell, Status.DONE)


def fail(cell: Cell, feedback: list[str], fingerprint: Json, *, then: str = Status.OPEN) -> None:
    """The same failure three times, or six of any kind, and the owner is asked."""
    cell.feedback = feedback
    cell.failures = [*cell.failures, digest(fingerprint)]
    stuck = cell.failures.count(cell.failures[-1]) >= SAME_FAILURES or len(cell.failures) >= MOST_FAILURES
    move(cell, Status.STUCK if stuck else then)
