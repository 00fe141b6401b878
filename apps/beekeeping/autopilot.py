"""Autopilot's settings, its spending, and the status that other pages show."""

from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.autopilot import controls, spending
from apps.autopilot.forms import SettingsForm
from apps.autopilot.models import Autopilot, Call
from apps.autopilot.outcomes import HARMLESS, SETBACKS
from apps.autopilot.services import SERVICES
from apps.autopilot.status import status_of
from apps.formats.text import legible
from apps.projects.access import owned_by, signed_in
from apps.projects.changes import Refused
from apps.projects.models import MAX_GOAL_LENGTH
from apps.projects.scope import in_projects

_LISTED_CALLS = 30
_SWITCHES = {"go_on": controls.go_on, "pause": controls.pause, "remove": controls.remove}


def _result(call: Call) -> str:
    if call.answer:
        return call.answer.get_status_display()
    return str(SETBACKS[call.outcome].label if call.outcome in SETBACKS else HARMLESS.get(call.outcome, ""))


@sensitive_post_parameters("key")
@require_http_methods(["GET", "POST"])
def settings_page(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    with in_projects(project.id):
        pilot, cells = Autopilot.objects.first(), spending.by_cell()
        calls = spending.ended_calls().select_related("card", "answer").defer("card__text", "answer__text")
        latest = [(call, _result(call)) for call in calls.reverse()[:_LISTED_CALLS]]
    form = SettingsForm(request.POST if request.method == "POST" else None, pilot)
    if form.is_valid():
        try:
            controls.set_up(project=project, by=signed_in(request), **form.chosen)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("Your settings are saved."))
            return redirect(request.path)
    context = {
        "title": _("Autopilot"),
        "project": project,
        "pilot": pilot,
        "form": form,
        "services": SERVICES,
        "cells": cells,
        "calls": latest,
        "has_costs": any(spent.cost for _cell, spent in cells),
    }
    return render(request, "beekeeping/autopilot.html", context, status=400 if form.errors else 200)


@require_safe
def status(request: HttpRequest, project_id: UUID) -> HttpResponse:
    """It tells the page around it what has changed since the last poll, so that the page can load that again."""
    project = get_object_or_404(owned_by(request.user), id=project_id)
    context = status_of(project, request.user)
    response = render(request, "beekeeping/_autopilot_status.html", context)
    if context.get("mark") != request.GET.get("mark"):
        response["HX-Trigger"] = "autopilot-moved"
    elif "spent" in context and str(context["spent"].calls) != request.GET.get("calls"):
        response["HX-Trigger"] = "autopilot-spent"
    return response


@require_POST
def switch(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    if (act := _SWITCHES.get(request.POST.get("act", ""))) is None:
        raise Http404
    act(project=project, by=signed_in(request), reason=legible(request.POST.get("reason", "")[:MAX_GOAL_LENGTH]))
    back = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(back, request.get_host())
    return redirect(back if is_ours and "/" in back else reverse("beekeeping:autopilot", args=[project.id]))


urls = [
    path("autopilot/", settings_page, name="autopilot"),
    path("autopilot/status/", status, name="autopilot_status"),
    path("autopilot/switch/", switch, name="autopilot_switch"),
]
