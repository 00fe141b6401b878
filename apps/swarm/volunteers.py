"""A volunteer comes unasked. They work only on what was dealt to them, and within bounds on what that can cost."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cells.deals import current_deals
from apps.cells.models import Answer, Cell, Deal
from apps.projects.changes import Refused, TooOften
from apps.projects.models import Project
from apps.projects.scope import prepared

_MOST_UNCHECKED, _SPAN = 3, timedelta(hours=1)


def is_piloted() -> Exists:
    """Of a project. A volunteer's answer could then waste a reply that the owner has paid for, or call for more."""
    return Exists(Project.objects.filter(id=OuterRef("id"), autopilots__is_on=True, autopilots__stop=""))


@prepared
def _piloted(project_id: UUID) -> QuerySet[Project, UUID]:
    return Project.objects.filter(is_piloted(), id=project_id).order_by().values_list("id", flat=True)


@prepared
def _unchecked(person: int, since: datetime) -> QuerySet[Answer, int]:
    answers = Answer.objects.filter(by=person, status=Answer.Status.UNCHECKED, created__gt=since)
    return answers.values_list("id", flat=True)


def require_hearing(project: Project, volunteer: User) -> None:
    """Call it inside `changing`."""
    if _piloted(project.id):
        raise Refused(_("Autopilot is answering this project's cards. Hand this in again if its owner pauses it."))
    # An answer that the gate cannot finish holds it for minutes, and counts as no failure of its cell.
    if len(_unchecked(volunteer.pk, timezone.now() - _SPAN)) >= _MOST_UNCHECKED:
        raise TooOften(_("Waggle could not finish checking three of your answers. Try a simpler one in an hour."))


def dealt_among(cells: list[Cell], volunteer: User) -> dict[Cell, Deal]:
    """Those that they may answer: dealt to them, however long ago, and in nobody else's hands."""
    deals = current_deals(cells, volunteer.pk)
    if not (dealt := {cell: deals[cell.id] for cell in cells if cell.id in deals}):
        raise Refused(_("That card was not dealt to you. Ask for a card, and answer that one."))
    if not (unspent := {cell: deal for cell, deal in dealt.items() if not deal.is_spent}):
        raise Refused(_("You have had your tries at that card, and it now goes to someone else. Ask for another."))
    if not (free := {cell: deal for cell, deal in unspent.items() if cell.holder_id in (None, volunteer.pk)}):
        raise Refused(_("Someone else has that card now. Ask for another."))
    return free
