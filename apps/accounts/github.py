"""Signing in with GitHub. An account is found only by GitHub's number for the person, never by an address."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.github.views import oauth2_login
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from apps.accounts.models import User


class GitHubAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    """Keeps of a GitHub profile only what signing in needs."""

    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> User:
        person: User = super().populate_user(request, sociallogin, {"username": data["username"]})
        sociallogin.account.extra_data = {"login": data["username"]}
        return person

    def get_signup_form_initial_data(self, sociallogin: SocialLogin) -> dict[str, str]:
        primary = next((address.email for address in sociallogin.email_addresses if address.primary), "")
        return {"username": sociallogin.user.username, "email": primary}


def needs_github(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        if not settings.HAS_GITHUB:
            raise Http404
        return view(request)

    return guarded


@never_cache
def leave_for_github(request: HttpRequest) -> HttpResponse:
    """The CSP lets no form lead to another site, even by a redirect. So the form ends on a page that moves on."""
    response: HttpResponse = oauth2_login(request)
    if isinstance(response, HttpResponseRedirect):
        onward = response.url
        response = render(request, "socialaccount/leaving.html", {"onward": onward})
        response["Refresh"] = f"0; url={onward}"
    return response
