"""The owner's page for a council's memories, edits and lineage. A refused act comes back to it with what was typed."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from apps.beekeeping.acts import charters, respond_to_act
from apps.councils.access import access_run
from apps.councils.charters import charter_of
from apps.councils.drivers import package_of
from apps.councils.models import Run
from apps.deliberation.judging import standard_of
from apps.deliberation.patches import PatchRefused
from apps.projects.access import require_owner
from apps.projects.scope import in_projects


@require_http_methods(["GET", "HEAD", "POST"])
def charter_page(request: HttpRequest, slug: str, council: int) -> HttpResponse:
    run = access_run(request.user, slug, council)
    require_owner(request.user, run.project)
    if request.POST.get("act") in charters.ACTS and (done := respond_to_act(request, run.project)):
        return done
    with in_projects(run.project_id):
        context = charter_of(run) | {"project": run.project, "run": run, "is_on": settings.MEMORY}
    try:
        context |= {"standard": context["edits"] and standard_of(package_of(run)), "fillers": Run.Filler.choices[:2]}
    except PatchRefused as refusal:
        context["obstacle"] = str(refusal)
    return render(request, "councils/charter.html", context, status=400 if request.method == "POST" else 200)
