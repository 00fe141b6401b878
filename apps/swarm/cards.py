"""Hands out the next card: every ready cell of one role that fits."""

from collections.abc import Iterator, Sequence

from apps.beehub.artifacts import digest
from apps.cells.models import Card, Cell, Role
from apps.cells.parts import working_files
from apps.formats.app import QUEEN, App
from apps.formats.files import Files
from apps.projects.changes import changing
from apps.projects.models import Project
from apps.skills.cards import lay_out, listing, quoted
from apps.skills.library import skill_for
from apps.swarm.briefs import brief_for, history_of

Kind = Cell.Kind

# What one chat reply can hold, in shares. A ruling is alone on its card because it has only one path to write.
_CAPACITY = 6
_SHARES: dict[str, int] = {Kind.TESTS: 1, Kind.BEE: 1, Kind.SCREEN: 2}
_HEAR_THE_OWNER = (Kind.PLAN, Kind.DESIGN, Kind.SCREEN, Kind.REPAIR, Kind.REVIEW)


def _next_cells() -> list[Cell]:
    ready = sorted(Cell.objects.filter(status=Cell.Status.OPEN), key=lambda cell: list(Role).index(cell.role))
    chosen, room = [], _CAPACITY
    for cell in ready:
        if cell.role == ready[0].role and (share := _SHARES.get(cell.kind, _CAPACITY)) <= room:
            chosen.append(cell)
            room -= share
    return chosen


def _owners_words(project: Project) -> list[str]:
    corrections = Cell.objects.get(kind=Kind.PLAN).notes
    said = [quoted("The owner asked for:", project.goal)]
    return said + [quoted("Later the owner said:", words) for words in corrections[-10:]]


def _called_for(app: App, cells: list[Cell]) -> Iterator[str]:
    """The parts of the format that most apps do without."""
    needs = {*app.plan.get("uses", []), *app.plan.get("permissions", [])}
    if any(cell.kind in (Kind.DESIGN, Kind.REPAIR) for cell in cells):
        yield from ("Long workflows", "Suspended Bees") if needs & {"workflows", QUEEN} else ()
        yield from ("The QueenBee",) if QUEEN in needs else ()
    if any("receives" in app.contracts.get(cell.subject, {}) for cell in cells):
        yield "Suspended Bees"
    if "languages" in needs and any(cell.role == Role.BUILDER for cell in cells):
        yield "Languages"


def card_text(cells: list[Cell], files: Files, owners_words: Sequence[str] = ()) -> str:
    app = App.parse(files)
    briefs = [brief_for(cell, app, files) for cell in cells]
    given = listing("Files to work from:", {path: text for each in briefs for path, text in each.given.items()})
    tasks = [part for cell, brief in zip(cells, briefs, strict=True) for part in (brief.task, *history_of(cell, files))]
    sections = [*(section for brief in briefs for section in brief.sections), *_called_for(app, cells)]
    return lay_out(skill_for(cells[0].role), sections, [*owners_words, given], tasks)


def next_card(project: Project) -> Card | None:
    """The same card for as long as nothing changes."""
    with changing(project):
        if not (cells := _next_cells()):
            return None
        words = _owners_words(project) if any(cell.kind in _HEAR_THE_OWNER for cell in cells) else []
        text, role = card_text(cells, working_files(), words), cells[0].role
        bases = {str(cell.id): cell.basis for cell in cells}
        fields = {"project": project, "role": role, "skill": str(skill_for(role)), "bases": bases, "text": text}
        return Card.objects.get_or_create(digest=digest([text, bases]), defaults=fields)[0]
