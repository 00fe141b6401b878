"""Appends to a chain and verifies one. Hashes are SHA-256 over RFC 8785 JSON, signed with the site's Ed25519 key."""

import hashlib
import secrets
from collections.abc import Iterator
from uuid import UUID

import rfc8785
from django.conf import settings
from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _
from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey, VerifyKey

from apps.formats.files import Json
from apps.registry.models import Body, Entry

START = "0" * 64


def _key() -> SigningKey:
    return SigningKey(bytes.fromhex(settings.REGISTRY_SIGNING_KEY))


def _body_hash(salt: str, text: str) -> str:
    return hashlib.sha256(f"{salt}{text}".encode()).hexdigest()


def _entry_hash(entry: Entry) -> str:
    fields: Json = {
        "chain": str(entry.chain),
        "number": entry.number,
        "kind": entry.kind,
        "at": entry.at.isoformat(),
        "body": entry.body_hash,
        "previous": entry.previous,
    }
    return hashlib.sha256(rfc8785.dumps(fields)).hexdigest()


def append(chain: UUID, kind: str, body: Json, visibility: str = Body.Visibility.MEMBERS) -> Entry:
    """Call it in the transaction that makes the change, holding a lock that all writers of this chain take."""
    assert connection.in_atomic_block
    head = Entry.objects.filter(chain=chain).order_by("number").last()
    salt, text = secrets.token_hex(16), rfc8785.dumps(body).decode()
    entry = Entry(chain=chain, kind=kind, at=timezone.now(), body_hash=_body_hash(salt, text))
    entry.number, entry.previous = (head.number + 1, head.hash) if head else (1, START)
    entry.hash = _entry_hash(entry)
    entry.signature = _key().sign(entry.hash.encode()).signature.hex()
    entry.save()
    Body.objects.create(entry=entry, visibility=visibility, salt=salt, text=text)
    return entry


def _is_as_signed(entry: Entry, key: VerifyKey) -> bool:
    try:
        key.verify(entry.hash.encode(), bytes.fromhex(entry.signature))
    except (BadSignatureError, ValueError):
        return False
    return entry.hash == _entry_hash(entry)


def faults(chain: UUID) -> Iterator[str]:
    """Every way in which a chain has been tampered with. An erased body is not one, nor can a cut end be seen."""
    key, number, previous = _key().verify_key, 0, START
    for entry in Entry.objects.filter(chain=chain).select_related("body").order_by("number").iterator():
        if (entry.number, entry.previous) != (number + 1, previous):
            yield _("Entry %(number)s does not follow the one before it.") % {"number": entry.number}
        if not _is_as_signed(entry, key):
            yield _("Entry %(number)s was changed after it was signed.") % {"number": entry.number}
        if hasattr(entry, "body") and _body_hash(entry.body.salt, entry.body.text) != entry.body_hash:
            yield _("The body of entry %(number)s was changed.") % {"number": entry.number}
        number, previous = entry.number, _entry_hash(entry)
    if not number:
        yield _("Every entry is missing.")
