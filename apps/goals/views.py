from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.goals.describing import described_feature
from apps.goals.folders import download_of
from apps.goals.offering import offering
from apps.goals.publishing import published_release
from apps.goals.tree import ancestors, feature_at
from apps.projects.access import access_project, part_in
from apps.projects.scope import in_projects


@require_safe
def features(request: HttpRequest, slug: str, feature: str = "") -> HttpResponse:
    project = access_project(request.user, slug)
    context = {"project": project, "part": part_in(request.user, project)}
    with in_projects(project.id):
        found = feature_at(feature)
        if feature and not found:
            raise Http404
        if found:
            context |= described_feature(found, request.user) | {"above": ancestors(found).only("path", "title")}
        return render(request, "goals/features.html", context)


@require_safe
def library(request: HttpRequest, slug: str) -> HttpResponse:
    project = access_project(request.user, slug)
    if not project.is_library:
        raise Http404
    with in_projects(project.id):
        release = published_release()
        offered = offering(release, request.GET.get("page")) if release else {}
    return render(request, "goals/library.html", {"project": project, "release": release, **offered})


@require_safe
@never_cache
def download(request: HttpRequest, slug: str) -> HttpResponse:
    project = access_project(request.user, slug)
    with in_projects(project.id):
        if (release := published_release()) is None:
            raise Http404
        return download_of(release, project)
