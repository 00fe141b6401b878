from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.projects.access import projects_of
from apps.projects.models import Project
from apps.swarm.forms import GoalForm
from apps.swarm.progress import Progress

_LISTED_PROJECTS = 30


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    mine = projects_of(request.user).filter(is_replay=False)[:_LISTED_PROJECTS]
    replays = Project.objects.filter(is_replay=True, audience=Project.Audience.VISITOR).order_by("slug")
    form = GoalForm(initial={"goal": request.session.get("goal")})
    context = {"mine": [Progress(project, request.user) for project in mine], "replays": replays, "form": form}
    return render(request, "directory/home.html", context)
