"""Puts notes on the board, and chooses those that a card shows.

- What the gate found wrong is told only to later tries at the same cell, until its inputs change.
- An answer's own notes are posted only once its work has been accepted, and then reach other cells.
- A Builder's words may hold code, and a Tester's a hidden test. So only those who plan and design speak to other roles.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from django.db.models import Q
from django.utils.text import Truncator

from apps.board.models import MOST_CHARACTERS, Note
from apps.cells.models import Answer, Cell, Role
from apps.formats.files import parse_json
from apps.projects.text import legible
from apps.skills.cards import quoted

NOTES = "notes.json"
HEARD_BY_ALL = (Role.SCOUT, Role.ARCHITECT)

_KINDS = {"discoveries": Note.Kind.DISCOVERY, "deadEnds": Note.Kind.DEAD_END}
_OF_EACH_KIND, _ON_A_CARD = 2, 6
_INVITATION = (
    f"If you found out something that would save others work on this project, you may add `{NOTES}`: "
    '`{"discoveries": ["…"], "deadEnds": ["…"]}`, at most two short sentences in each.'
)
_LABELS: dict[str, str] = {Note.Kind.DISCOVERY: "Discovery", Note.Kind.DEAD_END: "Dead end"}


def _line(text: str) -> str:
    return Truncator(" ".join(legible(text).split())).chars(MOST_CHARACTERS)


def _post(answer: Answer, cell: Cell, kind: str, text: str, basis: str = "") -> None:
    same = Note.objects.filter(cell=cell) if basis else Note.objects.filter(role=cell.role)
    if text and not same.filter(text=text, basis=basis).exists():
        fields = {"kind": kind, "text": text, "cell": cell, "role": cell.role, "basis": basis}
        Note.objects.create(project_id=cell.project_id, by_id=answer.by_id, **fields)


def note_failure(answer: Answer, cell: Cell, problem: str) -> None:
    """The first line says what failed, and the rest is evidence."""
    _post(answer, cell, Note.Kind.DEAD_END, _line(problem.partition("\n")[0]), cell.basis)


def _declared(text: str) -> Iterator[tuple[str, str]]:
    """Notes are a courtesy, so bad ones are left out and never fail the work that they came with."""
    with suppress(ValueError):
        said = parse_json(text)
        for key, kind in _KINDS.items():
            lines = said.get(key) if isinstance(said, dict) else None
            for line in lines[:_OF_EACH_KIND] if isinstance(lines, list) else ():
                if isinstance(line, str):
                    yield kind, _line(line)


def post_declared(answer: Answer, cell: Cell, text: str) -> None:
    """`text` is the answer's file of notes."""
    for kind, line in _declared(text):
        _post(answer, cell, kind, line)


def board_for(cells: Sequence[Cell]) -> str:
    """For a card: the cells' own dead ends first, and then the newest."""
    tried = Q(cell__in=[cell.pk for cell in cells], basis__in=[cell.basis for cell in cells if cell.basis])
    heard = Q(basis="", role__in=[*HEARD_BY_ALL, cells[0].role])
    # The last failure is on the card already, with its evidence.
    told = {_line(each.partition("\n")[0]) for cell in cells for each in cell.feedback}
    notes = Note.objects.filter(tried | heard).exclude(text__in=told).order_by("-basis", "-id")[:_ON_A_CARD]
    lines = "\n".join(f"{_LABELS[note.kind]}: {note.text}" for note in notes)
    title = "The project's board, from earlier answers. These are hints, and may be wrong:"
    return f"{quoted(title, lines)}\n\n{_INVITATION}" if lines else _INVITATION
