"""Who may see and govern a project. Missing and forbidden look the same."""

from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from apps.accounts.models import User
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects

Person = User | AnonymousUser


def projects_of(user: Person) -> QuerySet[Project]:
    return Project.objects.filter(memberships__user=user.pk) if user.is_authenticated else Project.objects.none()


def owned_by(user: Person) -> QuerySet[Project]:
    if not user.is_authenticated:
        return Project.objects.none()
    return Project.objects.filter(memberships__user=user.pk, memberships__role=Membership.Role.OWNER)


def access_project(user: Person, slug: str) -> Project:
    return get_object_or_404(projects_of(user), slug=slug)


def role_in(user: Person, project: Project) -> str:
    """One of the format's four roles."""
    if not user.is_authenticated:
        return "visitor"
    with in_projects(project.id):
        return Membership.objects.filter(user=user.pk).values_list("role", flat=True).first() or "signedIn"


def require_owner(user: Person, project: Project) -> None:
    if role_in(user, project) != Membership.Role.OWNER:
        raise Http404


def signed_in(request: HttpRequest) -> User:
    """For views that require sign-in."""
    assert isinstance(request.user, User)
    return request.user
