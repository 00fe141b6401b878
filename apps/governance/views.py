from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.governance.access import published_decisions, steered_by
from apps.governance.telling import is_operators, sentence_of
from apps.projects.access import access_project
from apps.projects.scope import in_projects


@require_safe
def decisions_page(request: HttpRequest, slug: str) -> HttpResponse:
    project = access_project(request.user, slug)
    with in_projects(project.id):
        page = Paginator(published_decisions(request.user, project), 30).get_page(request.GET.get("page"))
        context = {
            "project": project,
            "page": page,
            "decisions": [(each, sentence_of(each), is_operators(each)) for each in page],
            "may_steer": steered_by(request.user).filter(id=project.id).exists(),
        }
    return render(request, "governance/decisions.html", context)
