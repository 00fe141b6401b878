"""Two open cells never overlap. Call these inside `changing`, whose lock is what makes that so.

On a branch, a cell waits while an open or earlier one writes what it reads or writes, or reads what it writes. It then
starts from what the branch's verified cells have left. Cells of different branches never write the same file.
"""

from collections.abc import Iterable, Iterator

from apps.formats.pins import in_scope, overlap
from apps.gate.modules.parsing import reached
from apps.repositories.models import RepositoryCell, outlines

State = RepositoryCell.State

UNDER_WAY = (State.WAITING, State.OPEN, State.UNCHECKED)


def ahead_of(cell: RepositoryCell, others: Iterable[RepositoryCell]) -> list[RepositoryCell]:
    """Those that it must wait for."""
    return [
        other
        for other in others
        if other.branch == cell.branch
        and other.state in UNDER_WAY
        and (other.state != State.WAITING or other.number < cell.number)
        and (overlap(other.scope, [*cell.scope, *cell.reads]) or overlap(other.reads, cell.scope))
    ]


def _given_to(cell: RepositoryCell) -> dict[str, str]:
    """Its pins and its scope as the branch now has them, with whatever those have come to import."""
    known = dict(cell.pins)
    earlier = RepositoryCell.objects.filter(branch=cell.branch, state=State.VERIFIED).order_by("entry")
    for given, files in earlier.values_list("given", "files").iterator(10):
        known |= given | files
    present = {path: text for path, text in known.items() if text is not None}
    roots = [path for path in present if path in cell.pins or in_scope(path, cell.scope)]
    return {path: present[path] for path in sorted(reached(roots, present))}


def open_the_next() -> Iterator[RepositoryCell]:
    cells = list(outlines().filter(state__in=UNDER_WAY))
    for cell in (cell for cell in cells if cell.state == State.WAITING and not ahead_of(cell, cells)):
        given = _given_to(cell)
        cell.reads = sorted({*cell.reads, *given})
        if not ahead_of(cell, cells):
            cell.given, cell.state = given, State.OPEN
        cell.save(update_fields=["reads", "given", "state"] if cell.state == State.OPEN else ["reads"])
        if cell.state == State.OPEN:
            yield cell
