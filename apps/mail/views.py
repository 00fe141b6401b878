from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from apps.formats.text import legible
from apps.mail import consents
from apps.projects.access import signed_in
from apps.projects.changes import Refused


@login_required
@never_cache
@require_http_methods(["GET", "POST"])
def choose(request: HttpRequest, slug: str) -> HttpResponse:
    person = signed_in(request)
    project, status = consents.access_sender(person, slug), 200
    if request.POST.get("choice") == "stop":
        consents.withdraw(person, slug)
        messages.success(request, _("This app can no longer email you."))
        return redirect("live", slug)
    if request.POST.get("choice") == "agree":
        try:
            consents.agree(person, project, site=request.build_absolute_uri("/").rstrip("/"))
        except Refused:
            # The page gives the reason.
            status = 409
        else:
            messages.success(request, _("This app may now email you."))
            return redirect("live", slug)
    state = {"address": consents.address_of(person), "has_agreed": consents.has_agreed(person, project)}
    return render(
        request, "mail/choose.html", {"project": project, "has_mail": settings.HAS_MAIL} | state, status=status
    )


@login_required
@never_cache
@require_http_methods(["GET", "POST"])
def review(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        consents.withdraw(signed_in(request), legible(request.POST.get("slug", "")))
        messages.success(request, _("That app can no longer email you."))
        return redirect("emailing_apps")
    return render(request, "mail/review.html", {"consents": consents.given_by(signed_in(request))})


@csrf_exempt
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    """Scanners follow links, so GET changes nothing. A mail reader's POST has no cookie and follows no redirect."""
    consent = consents.by_token(token)
    if consent and request.method == "POST":
        consents.withdraw(consent.person, consent.project.slug)
        consent = consents.by_token(token)
    return render(request, "mail/unsubscribe.html", {"consent": consent}, status=200 if consent else 404)
