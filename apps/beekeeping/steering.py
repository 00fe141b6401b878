"""The page on which the owner, or the operator, pauses a project, boosts a feature and turns the beacon on."""

from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from apps.beekeeping.acts import respond_to_act
from apps.beekeeping.acts.steering import ACTS, branches
from apps.chance import boosts, rules
from apps.draws.steering import source_of
from apps.draws.urns import urn_of
from apps.governance.access import published_decisions, steered_by
from apps.governance.decisions import turn_of
from apps.governance.models import Decision
from apps.projects.access import Role, part_in
from apps.projects.models import Project
from apps.projects.scope import in_projects

_LATE = timedelta(minutes=1)


def _branches(project: Project) -> list[dict[str, Any]]:
    urn, now = urn_of(project.id), timezone.now()
    factors = boosts.in_force(urn.boosts, now)
    # The oldest boost comes last, and so stays.
    ends = {
        each["branch"]: datetime.fromtimestamp(each["until"], UTC) for each in boosts.running(urn.boosts, now)[::-1]
    }
    return [
        {"path": each.path, "title": each.title, "boost": factors.get(each.path, 1), "until": ends.get(each.path)}
        | dict(zip(("passed", "failed"), urn.tallies.get(each.path, rules.UNTRIED), strict=True))
        for each in sorted(branches().only("path", "title"), key=lambda feature: feature.numbers)
    ]


def steering_of(project: Project) -> dict[str, Any]:
    """The turn is read first, so that it is never newer than what is shown with it."""
    turn = turn_of(project)
    project.refresh_from_db(fields=["is_paused", "listing", "is_taken_down"])
    return {"turn": turn, "is_paused": project.is_paused, "branches": _branches(project), "source": source_of(project)}


@require_http_methods(["GET", "POST"])
def steering_page(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = get_object_or_404(steered_by(request.user), id=project_id)
    with in_projects(project.id):
        if request.method == "POST":
            # The operator gets in here too, and the other acts are the owner's alone.
            if request.POST.get("act") not in ACTS:
                raise Http404
            if response := respond_to_act(request, project):
                return response
        context = {"title": _("Steering"), "project": project, **steering_of(project)}
        pauses = published_decisions(request.user, project).filter(kind=Decision.Kind.PAUSED)
        context["pause"] = pauses.first() if project.is_paused else None
    due = context["source"].due
    context |= {
        "is_owner": part_in(request.user, project) == Role.OWNER,
        "has_relays": bool(settings.BEACON_RELAYS),
        "is_late": due and due < timezone.now() - _LATE,
    }
    return render(request, "beekeeping/steering.html", context, status=400 if request.method == "POST" else 200)


urls = [path("steering/", steering_page, name="steering")]
