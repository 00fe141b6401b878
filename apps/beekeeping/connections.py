"""The page on which the owner enters the keys of outside services, and sees how each last went."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from apps.outside.connections import standings
from apps.outside.keys import forget_keys, save_key
from apps.projects.access import owned_by, signed_in
from apps.projects.changes import Refused


@sensitive_post_parameters("key")
@require_http_methods(["GET", "HEAD", "POST"])
def connections_page(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    site, chosen = request.build_absolute_uri("/").rstrip("/"), request.POST.get("connection", "")
    if "forget" in request.POST:
        forget_keys(project=project, by=signed_in(request), connection=chosen)
        messages.success(request, _("The key is forgotten."))
        return redirect(request.path)
    if request.method == "POST":
        try:
            save_key(
                project=project, by=signed_in(request), connection=chosen, key=request.POST.get("key", ""), site=site
            )
        except Refused as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, _("The key is saved."))
            return redirect(request.path)
    context = {
        "title": _("Outside services"),
        "project": project,
        "standings": standings(project, site),
        "is_reachable": bool(settings.PUBLIC_URL),
    }
    return render(request, "beekeeping/connections.html", context, status=400 if request.method == "POST" else 200)


urls = [path("outside/", connections_page, name="connections")]
