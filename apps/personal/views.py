from http import HTTPStatus

from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from apps.personal.deleting import delete_account, obstacle_to_deleting, owned_with_a_team, require_deletable
from apps.personal.exporting import download_account
from apps.projects.access import owned_by, signed_in
from apps.projects.changes import Refused, TooOften

_PROJECTS_SHOWN = 20


@require_safe
@login_required
def overview(request: HttpRequest) -> HttpResponse:
    return render(request, "personal/overview.html")


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@login_required
@reauthentication_required  # type: ignore[untyped-decorator]
def export(request: HttpRequest) -> HttpResponseBase:
    if request.method != "POST":
        return render(request, "personal/export.html")
    try:
        return download_account(request)
    except TooOften as refusal:
        return render(request, "personal/export.html", {"error": refusal}, status=HTTPStatus.TOO_MANY_REQUESTS)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@login_required
def delete(request: HttpRequest) -> HttpResponse:
    """Only the POST asks who they are. allauth resumes a POST that was left unconfirmed if a GET of its page asks."""
    person, error = signed_in(request), None
    if request.method == "POST":
        try:
            require_deletable(person, request.POST.get("username", ""))
            response: HttpResponse = _delete_once_confirmed(request)
        except Refused as refusal:
            error = refusal
        else:
            return response
    obstacle = obstacle_to_deleting(person)
    projects = owned_with_a_team(person) if obstacle else owned_by(person)
    context = {
        "obstacle": obstacle,
        "error": error,
        "projects": projects[:_PROJECTS_SHOWN],
        "more": max(0, projects.count() - _PROJECTS_SHOWN),
    }
    return render(request, "personal/delete.html", context)


@reauthentication_required  # type: ignore[untyped-decorator]
def _delete_once_confirmed(request: HttpRequest) -> HttpResponse:
    delete_account(signed_in(request), typed_name=request.POST["username"])
    logout(request)
    messages.success(request, _("Your account has been deleted."))
    return redirect("home")
