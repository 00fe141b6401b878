"""Lets each signed request through once. The database's primary key decides, so it holds across processes and restarts.

An id begins with the request's time. New rows therefore go at the end of the index, and old ones leave by range.
"""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import connection
from django.db.backends.utils import CursorWrapper

from apps.identity.models import Nonce
from apps.signing.statements import Credentials

LEEWAY_MS = 120_000
"""How far a request's time may be from the server's."""
# Well past the leeway, for a slow request, and for servers whose clocks differ or are set back.
KEPT_MS = 600_000

_INSERT = f"INSERT INTO {Nonce._meta.db_table} (id)"
_SPEND = f"{_INSERT} VALUES (%s) ON CONFLICT DO NOTHING"
_SPEND_UNFLUSHED = (
    f"{_INSERT} SELECT %s::uuid FROM set_config('synchronous_commit', 'off', true) ON CONFLICT DO NOTHING"
)


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def _id_at(at: int, rest: bytes = bytes(10)) -> UUID:
    return UUID(bytes=at.to_bytes(6) + rest)


@contextmanager
def _unflushed(cursor: CursorWrapper) -> Iterator[str]:
    """Gives a statement whose commit does not wait for the disk, which would be most of a request's cost.

    Both databases write their log in order, so a nonce is on the disk by the time that anything its request changed is.
    """
    if connection.in_atomic_block:
        yield _SPEND
    elif connection.vendor == "postgresql":
        yield _SPEND_UNFLUSHED
    else:
        (usual,) = cursor.execute("PRAGMA synchronous").fetchone()
        cursor.execute("PRAGMA synchronous=NORMAL")
        try:
            yield _SPEND
        finally:
            cursor.execute(f"PRAGMA synchronous={usual}")


def spend(sent: Credentials) -> bool:
    """False if it has been spent. The ORM could not say that without a transaction around the statement."""
    mark = hashlib.sha256(f"{sent.key}{sent.nonce}".encode()).digest()[:10]
    with connection.cursor() as cursor, _unflushed(cursor) as statement:
        cursor.execute(statement, [_id_at(sent.time, mark).hex])
        return bool(cursor.rowcount)


def forget_old_nonces() -> None:
    Nonce.objects.filter(id__lt=_id_at(now_ms() - KEPT_MS)).delete()
