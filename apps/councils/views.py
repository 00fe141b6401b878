from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.councils.access import access_run, may_speak
from apps.councils.costs import spent_on
from apps.councils.runs import journal_of
from apps.councils.turns import open_turns
from apps.projects.access import part_in
from apps.projects.scope import in_projects


@require_safe
def run_page(request: HttpRequest, slug: str, council: int) -> HttpResponse:
    run = access_run(request.user, slug, council)
    with in_projects(run.project_id):
        context = {
            "project": run.project,
            "run": run,
            "rows": [entry for entry in journal_of(run) if entry.row],
            "turns": open_turns(run),
            "spent": spent_on(run),
            "part": part_in(request.user, run.project),
            "may_speak": may_speak(request.user, run),
        }
        return render(request, "councils/run.html", context)
