from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.board.access import notes_for
from apps.projects.access import access_project, part_in
from apps.projects.scope import in_projects


@require_safe
def board(request: HttpRequest, slug: str) -> HttpResponse:
    project = access_project(request.user, slug)
    with in_projects(project.id):
        page = Paginator(notes_for(request.user, project), 30).get_page(request.GET.get("page"))
        context = {"project": project, "page": page, "part": part_in(request.user, project)}
        return render(request, "board/board.html", context)
