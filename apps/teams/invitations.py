"""Invitations: a code of 50 bits, kept only as a keyed hash, that expires and runs out."""

import secrets
import unicodedata
from datetime import timedelta

from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from apps.accounts.attempts import Limit
from apps.accounts.models import User
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.projects.access import part_in, require_owner
from apps.projects.changes import Refused, TooOften, changing, record
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects
from apps.teams.members import rights_changed
from apps.teams.models import Invitation

Role = Membership.Role

MOST_USES, MOST_DAYS, MOST_OPEN = 100, 90, 100
USUAL_DAYS = 14
GUESSES = Limit("invitation", 20, timedelta(minutes=10), people=10)
# No I, O, 0 or 1, which people mistake for each other.
_ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
_RANKS = ["", Role.VOLUNTEER, Role.OBSERVER, Role.MEMBER, Role.OWNER]


def code_in(typed: str) -> str:
    """The whole link will do, and so will any case, width, spacing or dash."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", typed).rpartition("#")[2].upper()))


def _digest(typed: str) -> str:
    return salted_hmac("waggle.invitation", code_in(typed), algorithm="sha256").hexdigest()


def is_code_of(invitation: Invitation, typed: str) -> bool:
    return secrets.compare_digest(invitation.digest, _digest(typed))


def link_for(request: HttpRequest, code: str) -> str:
    """Browsers send no fragment, so the code stays out of logs."""
    return f"{request.build_absolute_uri(reverse('invitation'))}#{code}"


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(uses_left__gt=0, expires__gt=timezone.now()).order_by("-id")


def invite(*, project: Project, by: User, role: str, uses: int = 1, days: int = USUAL_DAYS, label: str = "") -> str:
    """Returns the code, which cannot be seen again."""
    assert role in (Role.MEMBER, Role.OBSERVER) and 0 < uses <= MOST_USES and 0 < days <= MOST_DAYS
    code = "-".join("".join(secrets.choice(_ALPHABET) for _place in range(5)) for _group in range(2))
    with changing(project):
        decide(project, Decision.Kind.INVITATION_MADE, role, by=by, reason=label)
        Invitation.objects.exclude(id__in=open_invitations()).delete()
        if Invitation.objects.count() >= MOST_OPEN:
            raise Refused(_("This project has 100 open invitations, which is the limit. Revoke some first."))
        terms = {"role": role, "label": label, "uses_left": uses, "expires": timezone.now() + timedelta(days=days)}
        Invitation.objects.create(project=project, digest=_digest(code), **terms)
    return code


def revoke(*, project: Project, by: User, invitation: int, reason: str = "") -> None:
    require_owner(by, project)
    with changing(project):
        if not Invitation.objects.filter(id=invitation).delete()[0]:
            raise Refused(_("That invitation is gone already."))
        decide(project, Decision.Kind.INVITATION_REVOKED, str(invitation), by=by, reason=reason)


def _no_such_invitation() -> Refused:
    return Refused(_("That code is wrong, used up or out of date. Check it, or ask for a new invitation."))


def still_open(**identity: object) -> Invitation | None:
    with across_projects():
        return open_invitations().filter(project__is_taken_down=False, **identity).select_related("project").first()


def look_up(request: HttpRequest, code: str) -> Invitation:
    if not GUESSES.allows(request):
        raise TooOften(_("Too many codes have been tried from here. Wait ten minutes, and try again."))
    if (found := still_open(digest=_digest(code))) is None:
        raise _no_such_invitation()
    return found


def accept(*, invitation: Invitation, by: User) -> None:
    """It never lowers a role, and costs no use when it changes nothing."""
    project = invitation.project
    with changing(project):
        if (found := still_open(id=invitation.id)) is None:
            raise _no_such_invitation()
        if _RANKS.index(part_in(by, project)) >= _RANKS.index(found.role):
            return
        # An owner's later word about this person outranks a code that they already had.
        if Decision.objects.filter(about=by, at__gt=found.created).exists():
            raise Refused(_("That invitation is older than the owner's last decision about you. Ask for a new one."))
        found.uses_left -= 1
        found.save()
        Membership.objects.update_or_create(project=project, user=by, defaults={"role": found.role})
        record(project, "member.joined", actor=by, role=found.role)
        rights_changed(project)
