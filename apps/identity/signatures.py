"""Checks that one of a person's keys signed something that they hand in."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.identity.devices import active_keys, note_use
from apps.identity.models import Key
from apps.signing.keys import Statement
from apps.signing.statements import Signed
from config.prepared import prepared


class BadSignature(Exception):
    """Nothing was kept. The text says why, for a person."""


@prepared
def _lock_key(person: int, key_id: str) -> QuerySet[Key]:
    return active_keys(User(pk=person)).select_for_update(no_key=True).filter(id=key_id)


def key_that_signed(by: User, statement: Statement, signature: str) -> tuple[Key, bytes]:
    """Call it in the transaction that keeps the signature, which then holds the key's lock against revocation."""
    try:
        signed = Signed.parse(signature)
    except ValueError:
        raise BadSignature(_("Give the key’s id, a dot, and the signature in base64url.")) from None
    if (key := next(iter(_lock_key(by.pk, signed.key)), None)) is None:
        raise BadSignature(_("That key is not one of your devices, or is revoked. Sign with another."))
    if not key.public_key.has_signed(statement, signed.signature):
        message = _("The signature does not fit this answer. Sign exactly what is sent, for the site %(site)s.")
        raise BadSignature(message % {"site": statement.site})
    note_use(key)
    return key, signed.signature
