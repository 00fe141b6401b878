"""Hands out the next card: every ready cell of one role that fits."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.beehub.artifacts import digest
from apps.cells.leases import hold, let_go
from apps.cells.models import Card, Cell, Role
from apps.cells.parts import working_files
from apps.hives.models import Hive
from apps.projects.access import access_work, part_in
from apps.projects.changes import Refused, changing
from apps.projects.models import Membership, Project
from apps.skills.library import skill_for
from apps.swarm.pipeline import files_of
from apps.swarm.volunteers import must_stand_by
from apps.swarm.writing import written

Kind = Cell.Kind

# What one chat reply can hold, in shares. A ruling is alone on its card because it has only one path to write.
_CAPACITY = 6
_SHARES: dict[str, int] = {Kind.TESTS: 1, Kind.BEE: 1, Kind.SCREEN: 3}


def _kept(project: Project, cells: list[Cell], text: str) -> Card:
    bases, role = {str(cell.id): cell.basis for cell in cells}, cells[0].role
    fields = {"project": project, "role": role, "skill": str(skill_for(role)), "bases": bases, "text": text}
    return Card.objects.get_or_create(digest=digest([text, bases]), defaults=fields)[0]


def _ready_for(project: Project, person: User | None) -> list[Cell]:
    """Those that they hold, or else those that nobody does. Nobody can keep an owner from their own project's work."""
    ready = sorted(Cell.objects.filter(status=Cell.Status.OPEN), key=lambda cell: list(Role).index(cell.role))
    if person is None:
        return ready
    if must_stand_by(project, person):
        return []
    theirs, free = ([cell for cell in ready if cell.holder_id == holder] for holder in (person.pk, None))
    return theirs or free or (ready if part_in(person, project) == Membership.Role.OWNER else [])


def open_cells_of(card: Card) -> list[Cell]:
    offered = Cell.objects.filter(id__in=card.bases, status=Cell.Status.OPEN)
    if cells := [cell for cell in offered if cell.basis == card.bases[str(cell.id)]]:
        return cells
    raise Refused(_("That card has been answered or is out of date. Copy the current card, shown here."))


def take_card(*, card: Card, by: User, model: str = "") -> None:
    """Lease its cells, so that others are given other work and the dashboard shows who has it."""
    with changing(card.project):
        project = access_work(by, card.project.slug)
        cells = open_cells_of(card)
        if any(cell.holder_id not in (None, by.pk) for cell in cells) and part_in(by, project) != Membership.Role.OWNER:
            raise Refused(_("Someone else has just taken that card. You can still answer it, or wait for the next."))
        hold(project, cells, by, model)


def give_back(*, project: Project, by: User) -> None:
    with changing(project):
        let_go(project, by)


def next_card(project: Project, person: User | None = None) -> Card | None:
    """As many ready cells of one role as a chat can take in, and answer. It is the same until something changes."""
    with changing(project):
        ready = _ready_for(project, person)
        cells, room = [], _CAPACITY
        for cell in ready:
            if cell.role == ready[0].role and (share := _SHARES.get(cell.kind, _CAPACITY)) <= room:
                cells.append(cell)
                room -= share
        if not cells:
            return None
        files, released = working_files(), files_of(Hive.Kind.PREVIEW)
        while True:
            text, is_roomy = written(project, cells, files, released)
            if is_roomy or len(cells) == 1:
                return _kept(project, cells, text)
            cells.pop()


def card_holding(project: Project, labels: Collection[str]) -> Card | None:
    """For a recorded answer, which is to certain cells however many of them would fit on a card today."""
    with changing(project):
        cells = [cell for cell in Cell.objects.filter(status=Cell.Status.OPEN) if cell.label in labels]
        if not cells:
            return None
        text, _is_roomy = written(project, cells, working_files(), files_of(Hive.Kind.PREVIEW))
        return _kept(project, cells, text)
