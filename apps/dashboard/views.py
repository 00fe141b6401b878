from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from apps.cells.models import Answer
from apps.projects.access import access_project
from apps.projects.scope import in_projects
from apps.swarm.progress import Progress


@require_safe
@login_required
def project_page(request: HttpRequest, slug: str) -> HttpResponse:
    project = access_project(request.user, slug)
    with in_projects(project.id):
        answers = list(Answer.objects.select_related("card").defer("text", "card__text").order_by("-id")[:20])
    link = request.build_absolute_uri(reverse("live", args=[slug]))
    context = {"project": project, "progress": Progress(project, request.user), "answers": answers, "link": link}
    context["is_local"] = urlsplit(link).hostname in ("localhost", "127.0.0.1", "::1")
    return render(request, "dashboard/project.html", context)
