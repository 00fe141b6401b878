"""What lies before someone who lends an AI chat: the card that they were last dealt, and their answer to it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.utils import timezone

from apps.accounts.models import User
from apps.cells.models import Answer, Card, Cell
from apps.lending.records import Earned, earned_by
from apps.projects.access import part_in, worked_on_by
from apps.projects.changes import Refused, changing
from apps.projects.models import Project
from apps.projects.scope import across_projects, in_projects
from apps.swarm.answers import answerable, correction_for
from apps.swarm.cards import card_for, deadline_of

Status = Answer.Status

# The ledger follows the gate by a few seconds.
_TO_BE_PAID = timedelta(seconds=30)


@dataclass
class Desk:
    project: Project
    answer: Answer | None = None
    card: Card | None = None
    """None once they may no longer answer it."""
    cells: list[Cell] = field(default_factory=list)
    until: datetime | None = None
    refusal: str = ""
    """Why they may not."""
    earned: Earned = field(default_factory=Earned)
    awaits_nectar: bool = False

    @property
    def is_checking(self) -> bool:
        return self.answer is not None and self.answer.status == Status.CHECKING

    @property
    def seconds_left(self) -> int:
        return max(0, int((self.until - timezone.now()).total_seconds())) if self.until else 0

    @property
    def correction(self) -> str:
        return correction_for(self.answer) if self.answer and self.answer.status == Status.REJECTED else ""

    @property
    def has_tests(self) -> bool:
        return any(cell.kind == Cell.Kind.BEE for cell in self.cells)


def card_of(person: User, card_id: int) -> Card | None:
    """Of a project that they work on. That does not make it theirs to read."""
    with across_projects():
        return Card.objects.select_related("project").filter(id=card_id, project__in=worked_on_by(person)).first()


def desk_of(person: User, card_id: int, answer_id: int | None) -> Desk | None:
    """Call it only for a card that was dealt to them. None if they no longer work on its project."""
    if (card := card_of(person, card_id)) is None:
        return None
    with in_projects(card.project_id):
        desk = Desk(card.project, Answer.objects.filter(id=answer_id, by=person).first() if answer_id else None)
    if desk.is_checking:
        return desk
    desk.until = deadline_of(card, person)
    if desk.until or not desk.answer or desk.answer.status != Status.ACCEPTED:
        _lay_card(desk, card, person)
    if desk.answer:
        desk.earned = earned_by(person, since=desk.answer.created, project=card.project)
        with in_projects(card.project_id):
            is_due = Cell.objects.filter(id__in=card.bases, finished__gt=timezone.now() - _TO_BE_PAID)
            desk.awaits_nectar = not desk.earned and desk.answer.status == Status.ACCEPTED and is_due.exists()
    return desk


def _lay_card(desk: Desk, card: Card, person: User) -> None:
    """After an answer the card is written afresh, with the draft and what was wrong, so that a new chat can go on."""
    project = card.project
    with changing(project) if desk.answer else in_projects(project.id):
        try:
            desk.cells, deals = answerable(card, person, part_in(person, project), project)
        except Refused as refusal:
            desk.refusal = str(refusal)
            return
        drafts = {cell.id: deal for cell, deal in deals.items()}
        desk.card = card_for(project, desk.cells, drafts) if desk.answer else card
