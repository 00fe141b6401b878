"""The two choices, and what lets someone in at either. `?project=` keeps a door to one project."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus

from django.contrib.auth.views import redirect_to_login
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from apps.accounts.guests import admits_guests, remember
from apps.accounts.models import User
from apps.cells.models import Cell
from apps.formats.text import legible
from apps.identity import views as identity
from apps.identity.modules import allows_import_map
from apps.lending.guests import start_guest
from apps.projects.access import listed, part_in, visible_to, worked_on_by
from apps.projects.changes import Refused, TooOften
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects

_CHOSEN = (Membership.Role.OWNER, Membership.Role.MEMBER)
_MOST_OWN = 5

Door = Callable[[HttpRequest, User, Project | None], HttpResponse]


def _choices(request: HttpRequest, project: Project | None, status: int = 200, **context: object) -> HttpResponse:
    return render(request, "lending/choices.html", {"project": project, **context}, status=status)


def _own_with_cards(person: User) -> list[Project]:
    with across_projects():
        cells = Cell.objects.filter(project=OuterRef("id"), status__in=[Cell.Status.OPEN, Cell.Status.CHECKING])
        own = worked_on_by(person).filter(memberships__user=person, memberships__role__in=_CHOSEN, is_replay=False)
        return list(own.filter(Exists(cells))[:_MOST_OWN])


@require_safe
@admits_guests
def for_site(request: HttpRequest) -> HttpResponse:
    own = _own_with_cards(request.user) if isinstance(request.user, User) else []
    return _choices(request, None, own=own, has_projects=listed().exists())


@require_http_methods(["GET", "POST"])
def for_project(request: HttpRequest, slug: str) -> HttpResponse:
    """Its owner and members choose their own cards. Anyone else is a volunteer, and is dealt theirs."""
    project = listed().filter(slug=slug).first() if request.method == "GET" else None
    if project and part_in(request.user, project) not in _CHOSEN:
        return admits_guests(_choices)(request, project)
    return identity.bee(request, slug)


def door(view: Door) -> Callable[[HttpRequest], HttpResponse]:
    """A visitor who posts `start` becomes a guest. One who only looks is shown the choices."""

    @require_http_methods(["GET", "POST"])
    @never_cache
    @admits_guests
    @allows_import_map
    @wraps(view)
    def entering(request: HttpRequest) -> HttpResponse:
        slug = legible(request.GET.get("project", ""))
        project = visible_to(request.user).filter(slug=slug).first() if slug else None
        if slug and not project:
            if isinstance(request.user, User) and not request.user.is_guest:
                raise Http404
            return redirect_to_login(request.get_full_path())
        if isinstance(request.user, User):
            return view(request, request.user, project)
        if "start" not in request.POST:
            return redirect(reverse("bee_for", args=[project.slug]) if project else "bee")
        try:
            guest = request.user = start_guest(request)
        except Refused as refusal:
            status = HTTPStatus.TOO_MANY_REQUESTS if isinstance(refusal, TooOften) else HTTPStatus.CONFLICT
            return _choices(request, project, status, obstacle=str(refusal))
        remember(response := view(request, guest, project), guest)
        return response

    return entering
