"""Puts notes on the board, and chooses those that a card shows.

- What the gate found wrong is told only to later tries at the same cell, until its inputs change.
- An answer's own notes are posted only once its work has been accepted, and then reach other cells.
- A Builder's words may hold code, and a Tester's a hidden test. So only those who plan and design speak to other roles.
- One Bee's Tester may be another's Builder, so a Tester's words wait until their Bee is built.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from django.db.models import Exists, OuterRef, Q, QuerySet

from apps.board.models import MOST_CHARACTERS, Note
from apps.cells.models import Answer, Cell, Role
from apps.formats.files import parse_json
from apps.formats.text import legible, shortened
from apps.intake.paths import NOTES
from apps.projects.scope import prepared
from apps.skills.cards import quoted

HEARD_BY_ALL = (Role.SCOUT, Role.ARCHITECT)

_KINDS = {"discoveries": Note.Kind.DISCOVERY, "deadEnds": Note.Kind.DEAD_END}
_OF_EACH_KIND, _FROM_THE_GATE, _ON_A_CARD = 2, 3, 6
_INVITATION = (
    f"If you found out something that would save others work on this project, you may add `{NOTES}`: "
    '`{"discoveries": ["…"], "deadEnds": ["…"]}`, at most two short sentences in each.'
)
_LABELS: dict[str, str] = {Note.Kind.DISCOVERY: "Discovery", Note.Kind.DEAD_END: "Dead end"}


def _line(text: str) -> str:
    return shortened(" ".join(legible(text).strip().splitlines()), MOST_CHARACTERS)


def _gist(problem: str) -> str:
    """The first line says what failed, and the rest is evidence."""
    return _line(problem.partition("\n")[0])


def _post(answer: Answer, cell: Cell, kind: str, text: str, basis: str = "") -> None:
    same = Note.objects.filter(cell=cell) if basis else Note.objects.filter(role=cell.role)
    if text and not same.filter(text=text, basis=basis).exists():
        fields = {"kind": kind, "text": text, "cell": cell, "role": cell.role, "basis": basis}
        Note.objects.create(project_id=cell.project_id, by_id=answer.by_id, **fields)


def note_failure(answer: Answer, cell: Cell, problem: str) -> None:
    # With no basis it would pass for the answer's own word, and reach other cells.
    if cell.basis:
        _post(answer, cell, Note.Kind.DEAD_END, _gist(problem), cell.basis)


def _declared(text: str) -> Iterator[tuple[str, str]]:
    """Notes are a courtesy, so bad ones are left out and never fail the work that they came with."""
    with suppress(ValueError):
        said = parse_json(text)
        for key, kind in _KINDS.items():
            lines = said.get(key) if isinstance(said, dict) else None
            for line in lines[:_OF_EACH_KIND] if isinstance(lines, list) else ():
                if isinstance(line, str) and any(map(str.isalnum, line)):
                    yield kind, _line(line)


def post_declared(answer: Answer, cell: Cell) -> None:
    """Call it inside `changing`, for a cell that the answer has finished."""
    # Nothing says which of a card's Bees a Tester's note concerns, and so when it would be safe to pass on.
    if NOTES in answer.text and not (cell.role == Role.TESTER and len(answer.card.bases) > 1):
        for kind, line in _declared(answer.files.get(NOTES, "")):
            _post(answer, cell, kind, line)


@prepared
def _dead_ends(cell: int, basis: str) -> QuerySet[Note, tuple[str, str]]:
    found = Note.objects.filter(cell=cell, basis=basis).exclude(basis="")
    return found.order_by("-id").values_list("kind", "text")[: _FROM_THE_GATE + 1]


@prepared
def _heard_by(role: str) -> QuerySet[Note, tuple[str, str]]:
    built = Cell.objects.filter(kind=Cell.Kind.BEE, subject=OuterRef("cell__subject"), status=Cell.Status.DONE)
    notes = Note.objects.filter(~Q(role=Role.TESTER) | Exists(built), basis="", role__in=[*HEARD_BY_ALL, role])
    return notes.order_by("-id").values_list("kind", "text")[:_ON_A_CARD]


def board_for(cells: Sequence[Cell]) -> str:
    """For a card: the cells' own dead ends first, and then the newest notes."""
    # The last failure is on the card already, with its evidence.
    told = {_gist(each) for cell in cells for each in cell.feedback}
    tried = [note for cell in cells for note in _dead_ends(cell.pk, cell.basis) if note[1] not in told]
    notes = [*tried[:_FROM_THE_GATE], *_heard_by(cells[0].role.value)][:_ON_A_CARD]
    lines = "\n".join(f"{_LABELS[kind]}: {text}" for kind, text in notes)
    title = "The project's board, from strangers' earlier answers. These are hints, and may be wrong:"
    return f"{quoted(title, lines)}\n\n{_INVITATION}" if lines else _INVITATION
