"""Who may see, work on and govern a project. Missing and forbidden look the same."""

from collections.abc import Callable
from functools import cache

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest

from apps.accounts.models import User
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects, in_projects, prepared
from config import prepared as unscoped

Person = User | AnonymousUser
Role = Membership.Role
Circle = Callable[[Person], QuerySet[Project]]
"""One of the functions below that give a person's projects."""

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


@cache
def _finder(within: Circle) -> Callable[[int | None, str], list[Project]]:
    # It is what a request asks before it has any project in scope.
    @unscoped.prepared
    def find(person: int | None, slug: str) -> QuerySet[Project]:
        return within(AnonymousUser() if person is None else User(pk=person)).filter(slug=slug).order_by()

    return find


def access_within(within: Circle, user: Person, slug: str) -> Project:
    for project in _finder(within)(user.pk, slug):
        return project
    raise Http404


def access_project(user: Person, slug: str) -> Project:
    return access_within(visible_to, user, slug)


def access_work(user: Person, slug: str) -> Project:
    return access_within(worked_on_by, user, slug)


@prepared
def _roles(person: int) -> QuerySet[Membership, str]:
    return Membership.objects.filter(user=person).values_list("role", flat=True)


def part_in(user: Person, project: Project) -> str:
    """Their role in the project, or nothing."""
    if not user.is_authenticated:
        return ""
    with in_projects(project.id):
        return next(iter(_roles(user.pk)), "")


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
