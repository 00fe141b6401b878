"""Who is calling: the person whose token it is, or whoever the browser's session signs in."""

from django.utils.translation import gettext as _
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.request import Request

from apps.accounts.models import User
from apps.accounts.tokens import person_for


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


class Session(SessionAuthentication):
    def enforce_csrf(self, request: Request) -> None:
        try:
            super().enforce_csrf(request)
        except PermissionDenied:
            message = _("A change made with a session needs the X-CSRFToken header. Send it, or use a token.")
            raise PermissionDenied(message) from None
