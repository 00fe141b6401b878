"""Who is calling: the person whose token or key it is, or whoever the browser's session signs in.

A guest, known by a key or by their cookie, is let into a volunteer's operations and no others.
"""

from django.utils.translation import gettext as _
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.request import Request

from apps.accounts.guests import guest_of
from apps.accounts.models import User
from apps.accounts.tokens import person_for
from apps.identity.models import Key
from apps.identity.requests import signer_of
from apps.signing.statements import AUTHORIZATION

_GUESTS_RESOURCES = {"board", "cards", "devices", "guards", "guests", "me", "nectar", "projects", "site", "work"}
_GUESTS_ROUTES = {"api_join"}


class BeyondKey(Exception):
    """It depends only on the operation, and so tells nothing of any project."""


def takes_keys(view: object, method: str) -> bool:
    return getattr(getattr(view, method.lower(), None), "takes_keys", False)


def _takes_guests(request: Request) -> bool:
    view, route = (request.parser_context or {})["view"], request.resolver_match
    is_theirs = type(view).__module__.rpartition(".")[2] in _GUESTS_RESOURCES
    return takes_keys(view, request.method or "") and (is_theirs or bool(route and route.url_name in _GUESTS_ROUTES))


class Token(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, str] | None:
        """A bad token is an error even where none is needed, so that nobody takes a visitor's view for their own."""
        scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if (person := person_for(secret.strip())) is None:
            message = _("That token is wrong, revoked or out of date. Make a new one on your account page.")
            raise AuthenticationFailed(message)
        return person, secret.strip()

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class Signed(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Key] | None:
        """A key lives on a device that runs strangers' cards, so it opens only the operations that say so."""
        scheme, _space, credentials = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != AUTHORIZATION.lower():
            return None
        if not takes_keys((request.parser_context or {})["view"], request.method or ""):
            raise BeyondKey(_("A device’s key can only work on cards. Use a token or the site’s pages for this."))
        key = signer_of(request._request, credentials.strip())
        assert key.user
        if key.user.is_guest and not _takes_guests(request):
            raise BeyondKey(_("A guest can only volunteer in public projects. Make an account for this."))
        return key.user, key

    def authenticate_header(self, request: Request) -> str:
        return AUTHORIZATION


class Session(SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        if found := super().authenticate(request):
            return found
        if _takes_guests(request) and (guest := guest_of(request._request)):
            self.enforce_csrf(request)
            return guest, None
        return None

    def enforce_csrf(self, request: Request) -> None:
        try:
            super().enforce_csrf(request)
        except PermissionDenied:
            message = _("A change made with a session needs the X-CSRFToken header. Send it, or use a token.")
            raise PermissionDenied(message) from None
