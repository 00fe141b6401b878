"""A library's dropped cell keeps its basis only if it was finished, so that finished work is never asked for twice."""

from apps.cells.lifecycle import finish, move, pass_through
from apps.cells.models import Cell

Kind, Status = Cell.Kind, Cell.Status


def shelve(cell: Cell) -> None:
    if cell.status == Status.DROPPED:
        return
    if cell.status != Status.DONE or cell.kind not in (Kind.TESTS, Kind.BEE):
        cell.basis, cell.notes = "", []
    move(cell, Status.DROPPED)


def count_as_done(cell: Cell) -> None:
    """For a cell whose files are there already. Nobody worked on it now, so it says nothing about anyone's pace."""
    worker, model = cell.worker_id, cell.model
    pass_through(cell, Status.WAITING)
    pass_through(cell, Status.OPEN)
    cell.worker_id, cell.model, cell.opened = worker, model, None
    finish(cell)
