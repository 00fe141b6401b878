from collections.abc import Callable
from functools import wraps
from typing import cast

from allauth.account.decorators import reauthentication_required
from allauth.account.models import EmailAddress
from allauth.account.utils import perform_login
from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST, require_safe

from apps.accounts import tokens
from apps.accounts.forms import TokenForm
from apps.accounts.models import User
from apps.accounts.owner import owner_for


def _person(request: HttpRequest) -> User:
    return cast(User, request.user)


def needs_mail(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        return view(request) if settings.HAS_MAIL else render(request, "account/no_mail.html")

    return guarded


@require_GET
def owner_sign_in(request: HttpRequest, token: str) -> HttpResponse:
    """The link stands in for a password. allauth still asks for a second factor, of someone who is signed out."""
    if owner := owner_for(token):
        if request.user.is_authenticated:
            logout(request)
        response: HttpResponse = perform_login(request, owner)
        return response
    if not request.user.is_authenticated:
        messages.error(request, _("That sign-in link was used or has expired. Start Waggle again to get a new one."))
    return redirect("home")


@login_required
def account(request: HttpRequest) -> HttpResponse:
    person = _person(request)
    if request.method == "POST":
        User.objects.filter(pk=person.pk).update(wants_mail="wants_mail" in request.POST)
        messages.success(request, _("Your choice is saved."))
        return redirect("account")
    context = {
        "has_mail": settings.HAS_MAIL,
        "address": EmailAddress.objects.get_verified(person),
        "has_second_factor": is_mfa_enabled(person),
        "token_count": person.api_tokens.count(),
    }
    return render(request, "account/home.html", context)


@require_safe
@login_required
def list_tokens(request: HttpRequest) -> HttpResponse:
    return render(request, "account/tokens.html", {"tokens": _person(request).api_tokens.all()})


@never_cache
@login_required
@reauthentication_required  # type: ignore[untyped-decorator]
def new_token(request: HttpRequest) -> HttpResponse:
    """The secret is in this one response, and so never in the session or a cookie."""
    form = TokenForm(_person(request), request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            secret = tokens.create_token(form.person, **form.cleaned_data)
        except tokens.TooManyTokens as refusal:
            form.add_error(None, str(refusal))
        else:
            return render(request, "account/token_made.html", {"secret": secret, "name": form.cleaned_data["name"]})
    return render(request, "account/token_new.html", {"form": form})


@require_POST
@login_required
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    if not tokens.revoke_token(_person(request), token_id):
        raise Http404
    messages.success(request, _("The token is revoked. Nothing can use it any more."))
    return redirect("account_tokens")
