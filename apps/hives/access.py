"""Who may open an app, and who they are inside it."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

from django.core import signing
from django.http import Http404
from django.shortcuts import get_object_or_404

from apps.accounts.sessions import live_sessions
from apps.formats.files import Json
from apps.formats.shapes import ROLES
from apps.hives.models import Hive
from apps.projects.access import Person, app_role, role_in
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.runtime.access import has_role

VISITOR_COOKIE = "waggle_visitor"
visitor_signer = signing.Signer(salt=VISITOR_COOKIE)
PERSONAS = ("Ann", "Bob")


class Persona(NamedTuple):
    """Someone whom a person pretends to be, on a preview. It comes from the browser, so `access_app` checks it."""

    name: str
    role: str


@dataclass(frozen=True)
class Admission:
    project: Project
    hive: Hive
    user: Json
    """Who they are inside the app."""
    real_user: Json
    """The same, unless they came as a persona."""


def visitor_from(cookies: dict[str, str]) -> str | None:
    try:
        return visitor_signer.unsign(cookies.get(VISITOR_COOKIE, ""))
    except signing.BadSignature:
        return None


def access_app(person: Person, visitor: str | None, slug: str, kind: str, persona: Persona | None = None) -> Admission:
    project = get_object_or_404(Project, slug=slug, is_taken_down=False)
    with in_projects(project.id):
        hive = get_object_or_404(Hive.objects, kind=kind)
    identity = f"account {person.pk}" if person.is_authenticated else visitor and f"visitor {visitor}"
    user = {"id": _id_in(hive, str(identity)), "name": person.get_username(), "role": role_in(person, project)}
    if not identity or not has_role(user, _least_role(project, kind)):
        raise Http404
    return Admission(project, hive, _pretend(hive, user, persona) if persona else user, user)


def _id_in(hive: Hive, identity: str) -> str:
    return hashlib.blake2b(identity.encode(), key=hive.salt.encode(), digest_size=12).hexdigest()


def roles_within(user: Json) -> list[str]:
    return [role for role in ROLES if has_role(user, role)]


def _pretend(hive: Hive, user: Json, persona: Persona) -> Json:
    """Each person has personas of their own, so that a member's Ann cannot read what the owner's Ann keeps."""
    if hive.kind != Hive.Kind.PREVIEW or persona.name not in PERSONAS or persona.role not in roles_within(user):
        raise Http404
    return {
        "id": _id_in(hive, f"persona {persona.name} of {user['id']}"),
        "name": "" if persona.role == "visitor" else persona.name,
        "role": persona.role,
    }


def _least_role(project: Project, kind: str) -> str:
    return project.audience if kind == Hive.Kind.LIVE else "member"


def still_welcome(hive: Hive, people: list[tuple[Json, str | None]]) -> list[bool]:
    """For each (real user, session key): whether they are signed in as they were, in that role, and may still come."""
    project = Project.objects.filter(id=hive.project_id, is_taken_down=False).first()
    accounts = live_sessions({session for _user, session in people if session})
    parts = dict(Membership.objects.filter(user__in=accounts.values()).values_list("user", "role"))
    roles = {session: app_role(parts.get(account, "")) for session, account in accounts.items()}
    return [
        project is not None
        and has_role(user, _least_role(project, hive.kind))
        and (not session or roles.get(session) == user["role"])
        for user, session in people
    ]
