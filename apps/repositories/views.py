from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.projects.access import access_project, part_in
from apps.projects.scope import in_projects
from apps.repositories.describing import cells_for, described, described_whole

_A_PAGE = 30


@require_safe
def cells(request: HttpRequest, slug: str) -> HttpResponse:
    project = access_project(request.user, slug)
    part = part_in(request.user, project)
    with in_projects(project.id):
        page = Paginator(cells_for(part), _A_PAGE).get_page(request.GET.get("page"))
        context = {"project": project, "part": part, "page": page, "cells": described(page)}
    context["site"] = request.build_absolute_uri("/").removesuffix("/")
    return render(request, "repositories/cells.html", context)


@require_safe
def cell(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    project = access_project(request.user, slug)
    part = part_in(request.user, project)
    with in_projects(project.id):
        if (said := described_whole(number, part)) is None:
            raise Http404
    return render(request, "repositories/cell.html", {"project": project, "part": part, "said": said})
