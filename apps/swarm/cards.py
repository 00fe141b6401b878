"""Hands out the next card: every ready cell of one role that fits."""

from collections.abc import Iterator

from apps.beehub.artifacts import digest
from apps.cells.models import Card, Cell, Role
from apps.cells.parts import working_files
from apps.formats.app import QUEEN, App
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


def next_card(project: Project) -> Card | None:
    """The same card for as long as nothing changes."""
    with changing(project):
        if not (cells := _next_cells()):
            return None
        files = working_files()
        app, skill = App.parse(files), skill_for(cells[0].role)
        briefs = [brief_for(cell, app, files) for cell in cells]
        material = _owners_words(project) if any(cell.kind in _HEAR_THE_OWNER for cell in cells) else []
        material.append(
            listing("Files to work from:", {path: text for each in briefs for path, text in each.given.items()})
        )
        tasks = [
            part for cell, brief in zip(cells, briefs, strict=True) for part in (brief.task, *history_of(cell, files))
        ]
        sections = [*(section for brief in briefs for section in brief.sections), *_called_for(app, cells)]
        text = lay_out(skill, sections, material, tasks)
        bases = {str(cell.id): cell.basis for cell in cells}
        fields = {"project": project, "role": cells[0].role, "skill": str(skill), "bases": bases, "text": text}
        return Card.objects.get_or_create(digest=digest([text, bases]), defaults=fields)[0]
