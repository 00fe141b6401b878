"""Appends to a project's chain or to the site's. The rules of a chain are in `apps.audit`."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from nacl.hashlib import blake2b
from nacl.secret import SecretBox
from nacl.signing import SigningKey

from apps.audit import links
from apps.audit.entries import SITE
from apps.audit.readers import readers_of
from apps.formats.files import Json
from apps.registry.models import Anchor, Body, Entry, Seal
from config.prepared import prepared

_SITE_LOCK = int.from_bytes(b"registry")

_key_from = lru_cache(maxsize=1)(SigningKey)


def signing_key() -> SigningKey:
    return _key_from(bytes.fromhex(settings.REGISTRY_SIGNING_KEY))


def key_box() -> SecretBox:
    """The sealing key is kept in the database under the registry key, so every process and backup has both."""
    return SecretBox(blake2b(b"sealing key", key=bytes(signing_key())).digest())


@prepared
def _heads(chain: UUID) -> QuerySet[Entry, tuple[int, str]]:
    return Entry.objects.filter(chain=chain).order_by("-number").values_list("number", "hash")[:1]


def head_of(chain: UUID) -> tuple[int, str]:
    """The number and hash of its last entry."""
    return next(iter(_heads(chain)), (0, links.START))


def append(chain: UUID, kind: str, body: Json, at: datetime | None = None) -> Entry:
    """Call it in the transaction that makes the change, holding a lock that all writers of this chain take.

    `at` is for a body that was worked out from the time, which an audit must then get to the microsecond.
    """
    assert connection.in_atomic_block
    last, previous = head_of(chain)
    salt, text = secrets.token_hex(16), links.canonical(body)
    entry = Entry(chain=chain, number=last + 1, kind=kind, at=at or timezone.now(), previous=previous)
    entry.readers, entry.body_hash = readers_of(kind).value, links.body_hash(salt, kind, text)
    entry.hash = links.entry_hash(chain, entry.number, entry.at.isoformat(), entry.readers, entry.body_hash, previous)
    entry.signature = links.sign(signing_key(), entry.hash)
    entry.save()
    Body(entry=entry, salt=salt, text=text).save(force_insert=True)
    if not last and chain != SITE:
        Anchor.objects.get_or_create(chain=chain)
        _announce_keys()
    return entry


def _is_founded() -> bool:
    return Entry.objects.filter(chain=SITE).exists() or Seal.objects.exists()


def _announce_keys() -> None:
    """No chain can be audited without them."""
    if not _is_founded():
        with changing_site():
            pass


@contextmanager
def changing_site() -> Iterator[None]:
    """A transaction that holds the lock on the site's chain, which then has its first entry.

    The lock is held until the outermost transaction ends. Take it after any project's, and as late as possible.
    """
    with transaction.atomic():
        # On SQLite a transaction is the only writer already.
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_SITE_LOCK])
        if not _is_founded():
            public, secret = links.new_sealing_key()
            Seal.objects.create(key=key_box().encrypt(secret).hex())
            append(SITE, links.FOUNDED, {"signing": bytes(signing_key().verify_key).hex(), "sealing": public.hex()})
        yield


def append_to_site(kind: str, body: Json) -> Entry:
    """Call it in the transaction that makes the change. Who may read the kind is in `apps.audit.readers`."""
    with changing_site():
        return append(SITE, kind, body)
