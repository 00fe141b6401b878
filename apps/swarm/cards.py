"""Hands out cards. Chosen people get every ready cell of one role that fits; a volunteer, what they hold."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Case, QuerySet, When
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.beehub.artifacts import digest
from apps.cells.deals import current_deals, note_remembered, note_shown
from apps.cells.leases import hand_back, hold, lease, renewed_until
from apps.cells.models import ROLES, Answer, Card, Cell, Deal, Role
from apps.cells.parts import files_for
from apps.formats.files import Files
from apps.hives.models import Hive
from apps.projects.access import access_work, part_in
from apps.projects.changes import Refused, changing, touch
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects, prepared
from apps.review.independence import independent_among, seen_by
from apps.swarm.attempts import resume
from apps.swarm.volunteers import dealt_among
from apps.swarm.whole import files_of
from apps.swarm.writing import Written, written

Kind, Part = Cell.Kind, Membership.Role

# What one chat reply can hold, in shares. A ruling is alone on its card because it has only one path to write.
_CAPACITY = 6
_SHARES: dict[str, int] = {Kind.TESTS: 1, Kind.BEE: 1, Kind.SCREEN: 3}


class Opening(NamedTuple):
    """Enough of an open cell to choose among thousands."""

    id: int
    kind: str
    subject: str
    feature: str
    branch: str
    tier: int
    project_id: UUID
    holder_id: int | None

    @property
    def role(self) -> Role:
        return ROLES[self.kind]


@prepared
def _openings(now: datetime) -> QuerySet[Cell, tuple[Any, ...]]:
    holder = Case(When(held_until__gt=now, then="worker"))
    cells = Cell.objects.filter(status=Cell.Status.OPEN).order_by()
    return cells.values_list("id", "kind", "subject", "feature", "branch", "tier", "project", holder)


def openings() -> list[Opening]:
    return sorted(map(Opening._make, _openings(timezone.now())))


@prepared
def open_among(ids: list[int]) -> QuerySet[Cell]:
    return Cell.objects.filter(id__in=ids, status=Cell.Status.OPEN)


def cardful(ready: Sequence[Opening]) -> list[int]:
    """The first cell's id, and those of as many more of its role as a chat can answer with it."""
    ids, room = [], _CAPACITY
    for each in ready:
        if each.role == ready[0].role and (share := _SHARES.get(each.kind, _CAPACITY)) <= room:
            ids.append(each.id)
            room -= share
    return ids


@prepared
def _cards_named(name: str) -> QuerySet[Card]:
    return Card.objects.filter(digest=name)


def _kept(project: Project, cells: list[Cell], made: Written) -> Card:
    bases, role = {str(cell.id): cell.basis for cell in cells}, cells[0].role
    card = Card(project=project, role=role, skill=made.skills, bases=bases, text=made.text)
    card.digest = digest([made.text, made.skills, bases])
    for kept in _cards_named(card.digest):
        kept.project = project
        return kept
    card.save()
    return card


def _material(project: Project, cells: list[Cell]) -> tuple[Files, Files]:
    """The working files that the cells need, and those of the app's last release."""
    for cell in cells:
        cell.project = project
    return files_for(cells), {} if project.is_library else files_of(Hive.Kind.PREVIEW)


def card_for(project: Project, cells: list[Cell], deals: Mapping[int, Deal]) -> Card:
    """Drops cells from the end of the list until the card fits a chat. `deals` are its reader's, with their drafts.

    Call it inside `changing`, and do not save the cells afterwards.
    """
    for cell in cells:
        resume(cell, deals[cell.id].attempt if cell.id in deals else {})
    files, released = _material(project, cells)
    while True:
        made = written(project, cells, files, released)
        if made.is_roomy or len(cells) == 1:
            return _kept(project, cells, made)
        cells.pop()


@prepared
def _at_the_gate(person: int) -> QuerySet[Answer, int]:
    return Answer.objects.filter(by=person, status=Answer.Status.CHECKING).values_list("id", flat=True)


def is_being_checked(person: User) -> bool:
    """Whether an answer of theirs to the project in scope is at the gate."""
    return bool(_at_the_gate(person.pk))


def _ready_for(project: Project, person: User | None, part: str) -> list[Opening]:
    """Those that they hold, or else those that nobody does. Nobody can keep an owner from their own project's work."""
    project = Project.objects.get(id=project.id)
    ready = sorted(openings(), key=lambda each: Role.values.index(each.role))
    if person is None:
        return [] if project.is_paused else ready
    if is_being_checked(person):
        return []
    theirs = [each for each in ready if each.holder_id == person.pk]
    if theirs or project.is_paused or part not in (Part.OWNER, Part.MEMBER):
        return theirs
    free = [each for each in ready if each.holder_id is None]
    if part == Part.OWNER:
        return free or ready
    if project.is_listed:
        seen = seen_by(person)
        return [each for each in free if not seen.other_roles(each)]
    return free


def next_card(project: Project, person: User | None = None) -> Card | None:
    """It is the same until something changes. A volunteer has none but the one that `claim` has dealt them."""
    with changing(project):
        part = part_in(person, project) if person else ""
        if not (cells := open_among(cardful(_ready_for(project, person, part)))):
            return None
        if person and part == Part.VOLUNTEER:
            return card_for(project, cells, current_deals(cells, person.pk))
        card = card_for(project, cells, {})
        if person:
            note_shown(cells, person)
        return card


def card_holding(project: Project, labels: Collection[str]) -> Card | None:
    """For a recorded answer, which is to certain cells however many of them would fit on a card today."""
    with changing(project):
        cells = [cell for cell in Cell.objects.filter(status=Cell.Status.OPEN) if cell.label in labels]
        if not cells:
            return None
        return _kept(project, cells, written(project, cells, *_material(project, cells)))


def open_cells_of(card: Card) -> list[Cell]:
    offered = open_among([*map(int, card.bases)])
    if cells := [cell for cell in offered if cell.basis == card.bases[str(cell.id)]]:
        return cells
    raise Refused(_("That card has been answered or is out of date. Copy the current card, shown here."))


def cells_left_to(person: User, part: str, project: Project, card: Card) -> list[Cell]:
    """The card's open cells, less those on whose Bee they have had another role, where that is not allowed."""
    cells = open_cells_of(card)
    if project.is_listed and part != Part.OWNER and not (cells := independent_among(cells, person)):
        raise Refused(
            _(
                "In a public project, different people test, build and review each part. You have had another of "
                "those roles here, so leave this card to someone else."
            )
        )
    return cells


def take_card(*, card: Card, by: User, model: str = "", is_remembered: bool = False) -> None:
    """Lease its cells, so that others are given other work. A volunteer can only renew a lease that is running."""
    with changing(card.project):
        project = access_work(by, card.project.slug)
        cells = cells_left_to(by, part := part_in(by, project), project, card)
        if part == Part.VOLUNTEER:
            _renew(project, dealt_among(cells, by), by, model)
        elif project.is_paused and not any(cell.holder_id == by.pk for cell in cells):
            raise Refused(_("The project is paused, so it hands out no work. You can still answer this card."))
        elif any(cell.holder_id not in (None, by.pk) for cell in cells) and part != Part.OWNER:
            raise Refused(_("Someone else has just taken that card. You can still answer it, or wait for the next."))
        else:
            hold(project, cells, by, model)
            note_shown(cells, by)
        if is_remembered:
            note_remembered(cells, by)


def _renew(project: Project, deals: dict[Cell, Deal], by: User, model: str) -> None:
    if not (ends := {cell: cell.held_until for cell in deals if cell.held_until and cell.holder_id}):
        raise Refused(_("That card is no longer kept for you. You can still answer it, until someone else takes it."))
    lease(project, ends, by, model or next(iter(ends)).model, max(renewed_until(deals.values()), *ends.values()))
    touch(project.id)


def give_back(*, project: Project, by: User) -> None:
    with changing(project):
        hand_back(project, by)


@prepared
def _ends(ids: list[int], holder: int) -> QuerySet[Cell, datetime | None]:
    return Cell.objects.filter(id__in=ids, worker=holder, status=Cell.Status.OPEN).values_list("held_until", flat=True)


def deadline_of(card: Card, holder: User) -> datetime | None:
    """When their lease on it ends, if they have one."""
    with in_projects(card.project_id):
        return min(filter(None, _ends([*map(int, card.bases)], holder.pk)), default=None)
