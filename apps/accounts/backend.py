from allauth.account.auth_backends import AuthenticationBackend
from django.http import HttpRequest

from apps.accounts.models import User
from apps.accounts.unfinished import is_unfinished


class Backend(AuthenticationBackend):  # type: ignore[misc]
    def authenticate(self, request: HttpRequest | None, **credentials: str) -> User | None:
        person: User | None = super().authenticate(request, **credentials)
        return None if person is None or is_unfinished(person) else person

    def user_can_authenticate(self, user: User) -> bool:
        """No session signs a guest in, whatever put their number there."""
        return not user.is_guest and super().user_can_authenticate(user)
