from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from apps.projects.access import projects_of, signed_in
from apps.projects.changes import Refused, TooOften
from apps.teams import invitations, members
from apps.teams.forms import CodeForm
from apps.teams.models import Invitation

# The session holds the id of an invitation whose code was right, for as long as it takes to sign up.
_KEPT = "invitation"
# The page prints the code in a command. The browser holds it for that, so that the database never does.
_COOKIE = "waggle_invitation"


def invitation_in_hand(request: HttpRequest) -> Invitation | None:
    return invitations.still_open(id=request.session[_KEPT]) if _KEPT in request.session else None


@sensitive_post_parameters("code")
@require_http_methods(["GET", "POST"])
def enter_code(request: HttpRequest) -> HttpResponse:
    form, status = CodeForm(request.POST if request.method == "POST" else None), 400
    if form.is_valid():
        try:
            request.session[_KEPT] = invitations.look_up(request, form.cleaned_data["code"]).id
            response, code = redirect("invitation_accept"), invitations.code_in(form.cleaned_data["code"])
            terms: dict[str, Any] = {"secure": request.is_secure(), "httponly": True, "samesite": "Lax"}
            response.set_cookie(_COOKIE, code, max_age=3600, path=response.url, **terms)
            return response
        except Refused as refusal:
            form.add_error("code", str(refusal))
            status = 429 if isinstance(refusal, TooOften) else 400
    return render(request, "teams/code.html", {"form": form}, status=status if form.errors else 200)


@never_cache
@require_http_methods(["GET", "POST"])
def accept(request: HttpRequest) -> HttpResponse:
    if (invitation := invitation_in_hand(request)) is None:
        if request.session.pop(_KEPT, None):
            messages.error(request, _("That invitation has just run out. Ask for a new one."))
        return redirect("invitation")
    # Another tab may have entered another code since this page was shown.
    if request.method == "POST" and request.POST.get("invitation") == str(invitation.id):
        if not request.user.is_authenticated:
            return redirect_to_login(request.path)
        del request.session[_KEPT]
        try:
            invitations.accept(invitation=invitation, by=request.user)
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect("invitation")
        messages.success(request, _("You are in."))
        return redirect("project", invitation.project.slug)
    code = invitations.code_in(request.COOKIES.get(_COOKIE, ""))
    context = {"invitation": invitation, "code": code if invitations.is_code_of(invitation, code) else ""}
    return render(request, "teams/accept.html", context)


@require_POST
@login_required
def leave(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(projects_of(request.user), slug=slug)
    try:
        members.leave(project=project, by=signed_in(request))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("project", slug)
    messages.success(request, _("You have left the project. Your past work stays in it."))
    return redirect("home")
