"""Joining, leaving and changing role. Whoever loses a right loses the leases and sockets that rested on it."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.autopilot import controls
from apps.cells.leases import hand_back
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.outside.keys import forget_keys
from apps.projects.access import listed, part_in, require_owner
from apps.projects.announcements import announce, door_group
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Membership, Project
from apps.projects.scope import prepared
from apps.swarm.pipeline import advance
from apps.teams.models import Invitation

Role = Membership.Role


def rights_changed(project: Project) -> None:
    """Call it inside `changing`."""
    advance(project)
    announce(door_group(project.id), "door")


def volunteer(*, project: Project, by: User) -> None:
    """Join a public project to answer its cards. Someone who has a part in it already keeps that."""
    with changing(project):
        get_object_or_404(listed(), id=project.id)
        enlist(project, by)


def removals_of(person: int) -> QuerySet[Decision]:
    return Decision.objects.filter(kind=Decision.Kind.MEMBER_REMOVED, about=person)


_removals = prepared(removals_of)


def enlist(project: Project, person: User) -> None:
    """Call it inside `changing`, for a project that is listed."""
    if part_in(person, project):
        return
    if _removals(person.pk):
        raise Refused(_("The owner removed you from this project. Only a new invitation lets you back in."))
    Membership(project=project, user=person, role=Role.VOLUNTEER).save()
    record(project, "member.joined", actor=person, role=Role.VOLUNTEER.value)


def leave(*, project: Project, by: User) -> None:
    with changing(project):
        membership = get_object_or_404(Membership.objects, user=by)
        if membership.role == Role.OWNER:
            raise Refused(_("A project needs an owner. Hand it to a member first, or delete it."))
        # Or leaving would be a free way to draw again.
        hand_back(project, by, is_leaving=True)
        membership.delete()
        record(project, "member.left", actor=by)
        rights_changed(project)


def _someone_else(project: Project, by: User, person: int) -> Membership:
    require_owner(by, project)
    found = Membership.objects.filter(user=person).exclude(role=Role.OWNER).first()
    if found is None:
        raise Refused(_("That person is not in the project, or is its owner. Look at the list again."))
    return found


def set_role(*, project: Project, by: User, person: int, role: str, reason: str = "") -> None:
    assert role in (Role.MEMBER, Role.OBSERVER)
    with changing(project):
        membership = _someone_else(project, by, person)
        if membership.user.is_guest:
            raise Refused(_("A guest can only be a volunteer. Ask them to make an account first."))
        membership.role = role
        membership.save()
        decide(project, Decision.Kind.ROLE_SET, role, by=by, reason=reason, about=membership.user)
        rights_changed(project)


def remove_member(*, project: Project, by: User, person: int, reason: str = "") -> None:
    """Their past work stays."""
    with changing(project):
        membership = _someone_else(project, by, person)
        membership.delete()
        decide(project, Decision.Kind.MEMBER_REMOVED, membership.role, by=by, reason=reason, about=membership.user)
        rights_changed(project)


def transfer(*, project: Project, by: User, person: int, reason: str = "") -> None:
    """The former owner stays as a member. Their keys and their invitations do not pass on."""
    with changing(project):
        heir = _someone_else(project, by, person)
        if heir.role != Role.MEMBER:
            raise Refused(_("Only a member can become the owner. Make them a member first."))
        controls.remove(project=project, by=by)
        forget_keys(project=project, by=by)
        Invitation.objects.all().delete()
        decide(project, Decision.Kind.OWNERSHIP_TRANSFERRED, "", by=by, reason=reason, about=heir.user)
        record(project, "owner.changed", actor=heir.user)
        Membership.objects.filter(user=by).update(role=Role.MEMBER)
        Membership.objects.filter(id=heir.id).update(role=Role.OWNER)
        rights_changed(project)
