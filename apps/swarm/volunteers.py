"""A volunteer comes unasked, so there are bounds on what their answers can cost the owner and the site."""

from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cells.models import Answer
from apps.projects.access import part_in
from apps.projects.changes import Refused, TooOften
from apps.projects.models import Membership, Project

_MOST_UNCHECKED, _SPAN = 3, timedelta(hours=1)


def must_stand_by(project: Project, person: User) -> bool:
    """While Autopilot works, their answer could waste a reply that the owner has paid for, or call for more."""
    is_working = Project.objects.filter(id=project.id, autopilots__is_on=True, autopilots__stop="")
    return part_in(person, project) == Membership.Role.VOLUNTEER and is_working.exists()


def require_hearing(project: Project, person: User) -> None:
    """Call it inside `changing`."""
    if must_stand_by(project, person):
        raise Refused(_("Autopilot is answering this project's cards. Hand this in again if its owner pauses it."))
    # An answer that the gate cannot finish holds it for minutes, and counts as no failure of its cell.
    unchecked = Answer.objects.filter(by=person, status=Answer.Status.UNCHECKED, created__gt=timezone.now() - _SPAN)
    if part_in(person, project) == Membership.Role.VOLUNTEER and unchecked.count() >= _MOST_UNCHECKED:
        raise TooOften(_("Waggle could not finish checking three of your answers. Try a simpler one in an hour."))
