"""What a project's app has been doing: its recent runs, and each one on a diagram of its Dance."""

from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from apps.beekeeping.timeline import diagrams, headline, timeline
from apps.hives import incidents
from apps.hives.history import recent_runs, run_history
from apps.hives.models import Hive
from apps.projects.access import owned_by

_LISTED_RUNS = 100


@require_safe
def activity(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    hives = {hive.kind: hive for hive in Hive.objects.filter(project=project)}
    hive = hives.get(request.GET.get("of", Hive.Kind.LIVE)) or next(iter(hives.values()), None)
    troubled = "trouble" in request.GET
    runs = [run for run in (recent_runs(hive) if hive else []) if "code" in run.last or not troubled]
    context = {
        "title": _("Activity"),
        "project": project,
        "hive": hive,
        "kinds": [(kind, label) for kind, label in Hive.Kind.choices if kind in hives],
        "troubled": troubled,
        "incidents": incidents.recent(project),
        "runs": [headline(run) for run in runs[:_LISTED_RUNS]],
    }
    return render(request, "beekeeping/activity.html", context)


@require_http_methods(["GET", "POST"])
def run_page(request: HttpRequest, project_id: UUID, kind: str, run_id: str) -> HttpResponse:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    run = run_history(get_object_or_404(Hive.objects, project=project, kind=kind), run_id)
    if run is None or (request.method == "POST" and not run.can_replay):
        raise Http404
    if request.method == "POST":
        if run.replays_the_same():
            messages.success(request, _("It was run again from its record, and every step gave the same result."))
        else:
            messages.error(request, _("Run again, it gave another result. Waggle may have been updated since then."))
        return redirect(request.path)
    summary = headline(run)
    context = {
        "title": summary["action"],
        "project": project,
        "kind": kind,
        "run": summary,
        "is_whole": run.segments[0]["op"] == "start",
        "can_replay": run.can_replay,
        "timeline": timeline(run),
        "diagrams": diagrams(run),
    }
    return render(request, "beekeeping/run.html", context)
