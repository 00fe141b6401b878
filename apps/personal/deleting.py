"""Deletes an account. docs/your-data.md says what goes and what stays."""

from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.names import folded
from apps.hives.identities import give_up
from apps.identity.devices import revoke_every_key
from apps.projects.access import Role, owned_by
from apps.projects.announcements import SITE_GROUP, announce
from apps.projects.changes import Gone, Refused, changing, delete_project
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects
from apps.teams.members import leave


def owned_with_a_team(person: User) -> QuerySet[Project]:
    """Volunteers came unasked, so they cannot keep someone from leaving."""
    with across_projects():
        team = Membership.objects.filter(role__in=(Role.MEMBER, Role.OBSERVER))
        return owned_by(person).filter(id__in=team.values("project"))


def obstacle_to_deleting(person: User) -> str:
    if person.runs_site:
        return _("This account runs the site, which cannot do without it, so it cannot be deleted.")
    if owned_with_a_team(person).exists():
        return _("Other people are in projects that you own. Hand each of those to a member, or delete it, first.")
    return ""


def _require_free(person: User) -> None:
    if obstacle := obstacle_to_deleting(person):
        raise Refused(obstacle)


def require_deletable(person: User, typed_name: str) -> None:
    if folded(typed_name.strip()) != folded(person.username):
        raise Refused(_("That is not your username, so nothing was deleted. Type it as it is shown."))
    _require_free(person)


def delete_account(person: User, *, typed_name: str) -> None:
    """The caller makes sure that it is they who ask.

    Each project goes in a transaction of its own, so that other apps keep running. The account goes last, so that
    someone whose deletion was cut short can ask again.
    """
    require_deletable(person, typed_name)
    for project in owned_by(person):
        # A second click on the button may have got to it first.
        with suppress(Gone), changing(project):
            _require_free(person)
            delete_project(project=project, by=person)
    # Revoking takes the lock of the site's chain, which must not be held while other projects' rows are changed.
    revoke_every_key(person)
    with transaction.atomic(), across_projects():
        # On PostgreSQL, the lock keeps a new project or membership from slipping in.
        account = User.objects.select_for_update().filter(pk=person.pk).first()
        if account is None:
            return
        for project in Project.objects.filter(memberships__user=account).order_by("id"):
            leave(project=project, by=account)
        give_up(account)
        account.delete()
        announce(SITE_GROUP)
