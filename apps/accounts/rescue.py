"""Getting someone back into their account. An intruder may have made tokens or keys, so a reset revokes them all."""

from allauth.mfa.models import Authenticator
from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from django.dispatch import Signal

from apps.accounts.models import User
from apps.accounts.tokens import revoke_every_token

account_reset = Signal()
"""Sent with the `person`, for the packages above this one that let something act as them."""


def _revoke_everything(person: User) -> None:
    revoke_every_token(person)
    account_reset.send(User, person=person)


def reset_password(person: User, password: str) -> None:
    """Raises ValidationError for a weak one. The person's sessions end with the old password."""
    validate_password(password, person)
    person.set_password(password)
    with transaction.atomic():
        person.save(update_fields=["password"])
        _revoke_everything(person)


def remove_second_factors(person: User) -> bool:
    """Removes the authenticator app, passkeys and recovery codes. False if there were none."""
    return bool(Authenticator.objects.filter(user=person).delete()[0])


def after_reset_by_mail(user: User, **_signal: object) -> None:
    _revoke_everything(user)
