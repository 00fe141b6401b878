from http import HTTPStatus

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from apps.dashboard.marks import site_mark
from apps.dashboard.tiles import Tile, tiles_for
from apps.dashboard.totals import site_totals
from apps.directory.search import MAX_QUERY_LENGTH, Stage, search
from apps.formats.files import Json
from apps.formats.text import legible
from apps.projects.access import listed, projects_of, signed_in
from apps.projects.models import Project
from apps.swarm.copying import copy_app
from apps.swarm.forms import GoalForm
from apps.swarm.founding import STARTS, TOO_MANY_STARTS

_ON_THE_HOME_PAGE, _A_PAGE = 6, 24


def _latest(projects: QuerySet[Project]) -> QuerySet[Project]:
    return projects.select_related("standing").order_by("-changed", "id")


def _theirs(request: HttpRequest) -> QuerySet[Project]:
    return _latest(projects_of(request.user).filter(is_replay=False))


def _paged(request: HttpRequest, projects: QuerySet[Project]) -> dict[str, Json]:
    page = Paginator(projects, _A_PAGE).get_page(request.GET.get("page"))
    return {"page": page, "tiles": tiles_for(page, request.user)}


def _listed_tile(request: HttpRequest, slug: str) -> Tile:
    """A private project looks missing, even to its own people."""
    if not (tiles := tiles_for(_latest(listed().filter(slug=slug)), request.user)):
        raise Http404
    return tiles[0]


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    mark, theirs = site_mark(), _theirs(request)
    lists = {
        "mine": theirs,
        "public": _latest(listed().filter(is_replay=False).exclude(id__in=theirs.values("id"))),
        "replays": _latest(listed().filter(is_replay=True)).order_by("slug"),
    }
    context = {name: tiles_for(projects[:_ON_THE_HOME_PAGE], request.user) for name, projects in lists.items()}
    form = GoalForm(initial={name: request.session.get(name) for name in GoalForm.base_fields})
    facts = {"form": form, "mark": mark, "totals": site_totals(), "mine_count": theirs.count()}
    return render(request, "directory/home.html", context | facts)


@require_safe
@login_required
def my_projects(request: HttpRequest) -> HttpResponse:
    return render(request, "directory/mine.html", _paged(request, _theirs(request)))


@require_safe
def directory(request: HttpRequest) -> HttpResponse:
    words, stage = legible(request.GET.get("q", "")[:MAX_QUERY_LENGTH].strip()), request.GET.get("stage", "")
    stage = stage if stage in Stage.values else ""
    asked = {"words": words, "stage": stage, "stages": Stage.choices, "longest": MAX_QUERY_LENGTH}
    return render(request, "directory/directory.html", asked | _paged(request, search(words, stage)))


@require_safe
def join(request: HttpRequest, slug: str) -> HttpResponse:
    context = {
        "tile": _listed_tile(request, slug),
        "address": request.build_absolute_uri(request.path),
        "picture": request.build_absolute_uri(static("site/share.png")),
    }
    return render(request, "directory/join.html", context)


@require_http_methods(["GET", "POST"])
def copy(request: HttpRequest, slug: str) -> HttpResponse:
    tile = _listed_tile(request, slug)
    if not tile.project.standing.is_live:
        raise Http404
    if request.method == "GET":
        return render(request, "directory/copy.html", {"tile": tile})
    if not request.user.is_authenticated:
        return redirect_to_login(request.path)
    if not STARTS.allows(request):
        context = {"tile": tile, "refusal": TOO_MANY_STARTS}
        return render(request, "directory/copy.html", context, status=HTTPStatus.TOO_MANY_REQUESTS)
    project = copy_app(source=tile.project, by=signed_in(request))
    messages.success(request, _("This copy is yours. Once Waggle has checked it, try it and publish it."))
    return redirect("project", project.slug)
