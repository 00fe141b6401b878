"""Agreeing to an app's email, and stopping it. Only the person agrees, and nothing tells the app's owner who has."""

from allauth.account.models import EmailAddress
from django.conf import settings
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.hives.access import look_at_app
from apps.hives.models import Hive
from apps.hives.programs import compiled
from apps.mail.models import Consent
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.projects.scope import across_projects, in_projects


def may_email(project: Project, release_id: int) -> bool:
    with in_projects(project.id):
        return "email" in compiled(project.id, release_id).app.plan.get("permissions", [])


def access_sender(person: User, slug: str) -> Project:
    """A live app that they may open, and that may email."""
    admission = look_at_app(person, None, slug, Hive.Kind.LIVE)
    if not may_email(admission.project, admission.hive.release_id):
        raise Http404
    return admission.project


def address_of(person: User) -> str | None:
    verified = EmailAddress.objects.filter(user=person, primary=True, verified=True)
    return verified.values_list("email", flat=True).first() if person.is_active else None


def standing() -> QuerySet[Consent]:
    return Consent.objects.filter(withdrawn=None)


def has_agreed(person: User, project: Project) -> bool:
    with in_projects(project.id):
        return standing().filter(person=person).exists()


def given_by(person: User) -> list[Consent]:
    with across_projects():
        return list(standing().filter(person=person).select_related("project").order_by("-given", "id"))


def by_token(token: str) -> Consent | None:
    with across_projects():
        return Consent.objects.filter(token=token).select_related("project", "person").first()


def agree(person: User, project: Project, *, site: str) -> None:
    if not settings.HAS_MAIL:
        raise Refused(_("This Waggle has no mail server, so its apps cannot send email. Whoever runs it can add one."))
    if not address_of(person):
        raise Refused(_("Your account has no confirmed email address. Add one first."))
    with in_projects(project.id):
        fresh = {"given": timezone.now(), "withdrawn": None, "site": site}
        Consent.objects.update_or_create(project=project, person=person, defaults=fresh)


def withdraw(person: User, slug: str) -> None:
    """It needs no right to open the app."""
    with across_projects():
        standing().filter(person=person, project__slug=slug).update(withdrawn=timezone.now())
