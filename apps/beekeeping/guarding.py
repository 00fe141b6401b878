"""The page on which the owner rules where the guards have stalled, and chooses their terms."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from apps.beekeeping.acts import respond_to_act
from apps.guards import access
from apps.guards.rulings import MOST_AT_ONCE
from apps.projects.access import owned_by
from apps.trust import wald
from apps.trust.records import NEWCOMER


@require_http_methods(["GET", "HEAD", "POST"])
def guarding_page(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    if request.method == "POST" and (response := respond_to_act(request, project)):
        return response
    stalled, least = access.stalled(timezone.now()), wald.loosest(is_public=project.is_listed)
    risks = [least._replace(one_in=risk) for risk in wald.RISKS if risk >= least.one_in]
    context = {
        "title": _("Guards"),
        "project": project,
        "overview": access.overview_of(project),
        "stalled": access.shown(request.user, project, stalled[:MOST_AT_ONCE]),
        "stalled_count": stalled.count(),
        "risks": [(terms.one_in, terms.guards_of(NEWCOMER.weight)) for terms in risks],
        "floors": (least.floor, wald.MOST_FLOOR),
    }
    return render(request, "beekeeping/guarding.html", context, status=400 if request.method == "POST" else 200)


urls = [path("guards/", guarding_page, name="guarding")]
