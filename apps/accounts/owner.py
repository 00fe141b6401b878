"""The account of whoever runs this installation. It needs no password: the terminal prints a link."""

from itertools import chain, count

from django.contrib.auth.hashers import make_password
from django.contrib.auth.tokens import PasswordResetTokenGenerator

from apps.accounts.models import User


class _SignInTokens(PasswordResetTokenGenerator):
    """A token covers the last sign-in time, so it works once. It expires with PASSWORD_RESET_TIMEOUT."""

    key_salt = "waggle.owner-sign-in"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        # Django's own drops the microseconds, which would let a link work twice within a second.
        return f"{user.pk} {user.password} {user.last_login} {timestamp}"


def _free_name() -> str:
    names = chain(["owner"], (f"owner{number}" for number in count(2)))
    return next(name for name in names if not User.objects.filter(folded_name=name).exists())


def site_owner() -> User:
    defaults = {"username": _free_name, "password": make_password(None)}
    return User.objects.get_or_create(runs_site=True, defaults=defaults)[0]


def sign_in_token() -> str:
    return _SignInTokens().make_token(site_owner())


def owner_for(token: str) -> User | None:
    owner = User.objects.filter(runs_site=True).first()
    return owner if _SignInTokens().check_token(owner, token) else None
