from django.http import HttpRequest

from apps.accounts.models import User
from apps.hives.access import visitor_from
from apps.hives.identities import hand_over


def keep_what_the_visitor_made(request: HttpRequest, user: User, **_signal: object) -> None:
    """Every way of signing in ends here, after any second factor."""
    if visitor := visitor_from(request.COOKIES):
        hand_over(visitor, user)
