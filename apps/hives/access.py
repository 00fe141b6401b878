"""Who may open an app, and who they are inside it."""

from dataclasses import dataclass
from typing import NamedTuple

from django.conf import settings
from django.core import signing
from django.http import Http404
from django.shortcuts import get_object_or_404

from apps.accounts.sessions import live_sessions
from apps.formats.files import Json
from apps.formats.shapes import ROLES
from apps.hives.identities import Holder, enrol, id_of, salted, still_visitors
from apps.hives.models import Hive
from apps.projects.access import Person, app_role, role_in
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.runtime.access import has_role

VISITOR_COOKIE = f"{settings.COOKIE_PREFIX}waggle_visitor"
visitor_signer = signing.Signer(salt="waggle_visitor")
PERSONAS = ("Ann", "Bob")


class Persona(NamedTuple):
    """Someone whom a person pretends to be, on a preview. It comes from the browser, so it is checked here."""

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


def look_at_app(person: Person, visitor: str | None, slug: str, kind: str, persona: Persona | None = None) -> Admission:
    """It writes nothing, so a crawler leaves no trace."""
    project = get_object_or_404(Project, slug=slug)
    with in_projects(project.id):
        hive = get_object_or_404(Hive.objects, kind=kind)
        user = {"name": person.get_username(), "role": role_in(person, project)}
        if not (person.is_authenticated or visitor) or not may_open(user, project, kind):
            raise Http404
        user = {"id": id_of(hive, _holder(person, visitor))} | user
    return Admission(project, hive, _pretend(hive, user, persona) if persona else user, user)


def access_app(person: Person, visitor: str | None, slug: str, kind: str, persona: Persona | None = None) -> Admission:
    """For someone who may go on to act. A live app remembers that they came, so that their data can be found."""
    admission = look_at_app(person, visitor, slug, kind, persona)
    if kind == Hive.Kind.LIVE:
        with in_projects(admission.project.id):
            admission.user["id"] = enrol(admission.hive, _holder(person, visitor))
    return admission


def _holder(person: Person, visitor: str | None) -> Holder:
    return person if person.is_authenticated else str(visitor)


def roles_within(user: Json) -> list[str]:
    return [role for role in ROLES if has_role(user, role)]


def _pretend(hive: Hive, user: Json, persona: Persona) -> Json:
    """Each person has personas of their own, so that a member's Ann cannot read what the owner's Ann keeps."""
    if hive.kind != Hive.Kind.PREVIEW or persona.name not in PERSONAS or persona.role not in roles_within(user):
        raise Http404
    return {
        "id": salted(hive, f"persona {persona.name} of {user['id']}"),
        "name": "" if persona.role == "visitor" else persona.name,
        "role": persona.role,
    }


def may_open(user: Json, project: Project, kind: str) -> bool:
    return not project.is_taken_down and has_role(user, project.audience if kind == Hive.Kind.LIVE else "member")


def still_welcome(hive: Hive, people: list[tuple[Json, str | None]]) -> list[bool]:
    """For each (real user, session key): whether they are signed in as they were, in that role, and may still come."""
    project = Project.objects.filter(id=hive.project_id).first()
    accounts = live_sessions({session for _user, session in people if session})
    parts = dict(Membership.objects.filter(user__in=accounts.values()).values_list("user", "role"))
    roles = {session: app_role(parts.get(account, "")) for session, account in accounts.items()}
    visitors = still_visitors(hive, {user["id"] for user, session in people if not session})
    return [
        project is not None
        and may_open(user, project, hive.kind)
        and (roles.get(session) == user["role"] if session else user["id"] in visitors)
        for user, session in people
    ]
