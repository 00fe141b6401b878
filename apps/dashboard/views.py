"""Each live page has a fragment, which is the part of it that the page fetches again after a change."""

from urllib.parse import urlsplit

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.autopilot.models import Autopilot
from apps.dashboard.feed import site_feed
from apps.dashboard.marks import project_mark, site_mark
from apps.dashboard.overview import MOST_WORKERS, overview
from apps.dashboard.sharing import shared
from apps.dashboard.tiles import tiles_for
from apps.dashboard.totals import site_totals
from apps.dashboard.workers import held_cells, workers_on
from apps.formats.files import Json
from apps.projects.access import access_project, listed, part_in
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects, in_projects

_COMBS, _EVENTS = 14, 15


def _board(request: HttpRequest, project: Project, mark: str) -> dict[str, Json]:
    link = request.build_absolute_uri(reverse("live", args=[project.slug]))
    with in_projects(project.id):
        has_autopilot = Autopilot.objects.exists()
    return {
        "project": project,
        "has_autopilot": has_autopilot,
        "mark": mark,
        "board": overview(project, request.user),
        "link": link,
        "join_link": request.build_absolute_uri(reverse("join", args=[project.slug])),
        "is_local": urlsplit(link).hostname in ("localhost", "127.0.0.1", "::1"),
    }


@require_safe
@never_cache
def project_page(request: HttpRequest, slug: str) -> HttpResponse:
    project = access_project(request.user, slug)
    return render(request, "dashboard/project.html", _board(request, project, project_mark(project)))


@require_safe
@never_cache
def project_now(request: HttpRequest, slug: str) -> HttpResponse:
    project = access_project(request.user, slug)
    mark, part = project_mark(project), part_in(request.user, project)

    def draw() -> str:
        return render_to_string("dashboard/_board.html", _board(request, project, mark), request)

    # Only the owner's holds a form, and with it a token that is theirs alone.
    if part == Membership.Role.OWNER:
        return HttpResponse(draw())
    return HttpResponse(
        shared(draw, project.id, mark, part, request.user.is_authenticated, request.build_absolute_uri("/"))
    )


def _hive(mark: str) -> dict[str, Json]:
    """It is the same for everyone."""
    with across_projects():
        workers = workers_on(held_cells().filter(project__in=listed()), MOST_WORKERS)
    busiest = listed().select_related("standing").order_by("-changed")[:_COMBS]
    return {
        "mark": mark,
        # In an order that work does not disturb, so that they stay where the eye left them.
        "tiles": tiles_for(sorted(busiest, key=lambda project: project.created, reverse=True), AnonymousUser()),
        "vacancies": range(_COMBS - len(busiest)),
        "totals": site_totals(),
        "workers": workers,
        "feed": site_feed(most=_EVENTS),
    }


@require_safe
@never_cache
def hive_page(request: HttpRequest) -> HttpResponse:
    return render(request, "dashboard/hive.html", _hive(site_mark()))


@require_safe
@never_cache
def hive_now(request: HttpRequest) -> HttpResponse:
    mark = site_mark()
    return HttpResponse(shared(lambda: render_to_string("dashboard/_hive.html", _hive(mark)), "hive", mark))


@require_safe
@never_cache
def totals_now(request: HttpRequest) -> HttpResponse:
    mark = site_mark()

    def draw() -> str:
        return render_to_string("dashboard/_totals.html", {"mark": mark, "totals": site_totals()})

    return HttpResponse(shared(draw, "totals", mark))
