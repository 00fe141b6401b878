"""API tokens. A secret has 256 random bits, so a plain hash of it cannot be searched and can be looked up by index."""

import hashlib
import re
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import ApiToken, User

PREFIX = "waggle_"
MOST_TOKENS = 20
_SECRET = re.compile(PREFIX + "[0-9a-f]{64}")
# Reading through the API should not cost a write for each request.
_USE_NOTED_EVERY = timedelta(minutes=1)


class TooManyTokens(Exception):
    pass


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(person: User, *, name: str, lifetime: timedelta | None = None) -> str:
    """Returns the secret, which nothing can show again."""
    secret = PREFIX + secrets.token_hex(32)
    with transaction.atomic():
        User.objects.select_for_update().get(pk=person.pk)
        if person.api_tokens.count() >= MOST_TOKENS:
            message = _("You have %(most)s tokens, which is the most allowed. Revoke one, then try again.")
            raise TooManyTokens(message % {"most": MOST_TOKENS})
        expires = None if lifetime is None else timezone.now() + lifetime
        person.api_tokens.create(name=name, digest=_digest(secret), ending=secret[-4:], expires=expires)
    return secret


def person_for(secret: str) -> User | None:
    """Whom the secret acts for, unless it is unknown, revoked or expired, or their account is switched off."""
    if not _SECRET.fullmatch(secret):
        return None
    token = ApiToken.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()
    if token is None or token.is_expired:
        return None
    now = timezone.now()
    if token.last_used is None or now - token.last_used >= _USE_NOTED_EVERY:
        ApiToken.objects.filter(pk=token.pk).update(last_used=now)
    return token.user


def revoke_token(person: User, token_id: int) -> bool:
    """False if the person has no such token."""
    return person.api_tokens.filter(pk=token_id).delete()[0] > 0


def revoke_every_token(person: User) -> None:
    person.api_tokens.all().delete()
