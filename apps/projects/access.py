"""Who may see, work on and govern a project. Missing and forbidden look the same."""

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from apps.accounts.models import User
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects, in_projects

Person = User | AnonymousUser
Role = Membership.Role

LISTED = Q(listing=Project.Listing.PUBLIC, is_taken_down=False)
TEAM = (Role.OWNER, Role.MEMBER, Role.OBSERVER)
"""Those who were chosen. A volunteer came unasked, and counts only while the project is listed."""


def _with_role(user: Person, *roles: str) -> Q:
    if not user.is_authenticated:
        return Q(pk__in=[])
    with across_projects():
        return Q(id__in=Membership.objects.filter(user=user.pk, role__in=roles).values("project"))


def listed() -> QuerySet[Project]:
    return Project.objects.filter(LISTED)


def projects_of(user: Person) -> QuerySet[Project]:
    """Those that they have a part in."""
    return Project.objects.filter(_with_role(user, *TEAM) | LISTED & _with_role(user, Role.VOLUNTEER))


def visible_to(user: Person) -> QuerySet[Project]:
    return Project.objects.filter(_with_role(user, *TEAM) | LISTED)


def worked_on_by(user: Person) -> QuerySet[Project]:
    """Those whose cards they may read and answer."""
    chosen = _with_role(user, Role.OWNER, Role.MEMBER) & Q(is_taken_down=False)
    return Project.objects.filter(chosen | LISTED & _with_role(user, Role.VOLUNTEER))


def owned_by(user: Person) -> QuerySet[Project]:
    return Project.objects.filter(_with_role(user, Role.OWNER))


def access_project(user: Person, slug: str) -> Project:
    return get_object_or_404(visible_to(user), slug=slug)


def access_work(user: Person, slug: str) -> Project:
    return get_object_or_404(worked_on_by(user), slug=slug)


def part_in(user: Person, project: Project) -> str:
    """Their role in the project, or nothing."""
    if not user.is_authenticated:
        return ""
    with in_projects(project.id):
        return Membership.objects.filter(user=user.pk).values_list("role", flat=True).first() or ""


def app_role(part: str) -> str:
    """The format's role for someone who is signed in. Watching or helping to build gives no right to an app's data."""
    return part if part in (Role.OWNER, Role.MEMBER) else "signedIn"


def role_in(user: Person, project: Project) -> str:
    """One of the format's four roles."""
    return app_role(part_in(user, project)) if user.is_authenticated else "visitor"


def require_owner(user: Person, project: Project) -> None:
    if part_in(user, project) != Role.OWNER:
        raise Http404


def require_operator(user: Person) -> None:
    if not (isinstance(user, User) and user.runs_site):
        raise Http404


def signed_in(request: HttpRequest) -> User:
    """For views that require sign-in."""
    assert isinstance(request.user, User)
    return request.user
