"""What every process does before it works: reaches its services, migrates, and checks that it belongs there."""

import ipaddress
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from typing import Any

import click
import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.utils.translation import gettext as _
from nacl.signing import SigningKey
from redis import Redis, RedisError

from apps.installation.holding import is_held
from apps.installation.keys import has_other_keys, remember_keys
from apps.operations.tables import create_tables, has_tables
from apps.registry.models import Entry
from config.outages import is_outage

logger = logging.getLogger(__name__)

_MIGRATION_LOCK = int.from_bytes(b"waggle")
_LONGEST_MIGRATION_SECONDS = 3600


def prepare_services(*, accepts_keys: bool = False) -> None:
    if settings.REDIS_URL:
        _require_redis()
    with migrating_alone():
        if not accepts_keys:
            require_known_keys()
        migrate()
        if connection.vendor == "postgresql":
            require_same_key()
        remember_keys()


def tell_of_hold() -> None:
    if is_held():
        click.echo(held_notice(), err=True)


def held_notice() -> str:
    return _(
        "This site was restored from a backup, so apps' email, outside requests and Autopilot wait. "
        "Once the original is stopped for good, run “waggle resume” with the same --data."
    )


@contextmanager
def explaining_outages() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not is_outage(error):
            raise
        message = _("The database is away, or the disk is full: %(error)s. Put that right, and run the command again.")
        raise click.ClickException(message % {"error": str(error).strip()}) from None


def migrating_alone() -> AbstractContextManager[None]:
    return _alone_on_postgresql() if connection.vendor == "postgresql" else _alone_on_sqlite()


def migrate() -> None:
    if not has_tables():
        create_tables()
    with _keeping_last_ids() if connection.vendor == "sqlite" else nullcontext():
        call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def _keeping_last_ids() -> Iterator[None]:
    """On SQLite a migration rebuilds a table, which forgets the ids of deleted rows. A newcomer would inherit one."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence'")
        before = cursor.execute("SELECT seq, name, seq FROM sqlite_sequence").fetchall() if cursor.fetchone() else []
    yield
    if before:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany("UPDATE sqlite_sequence SET seq = %s WHERE name = %s AND seq < %s", before)


def require_database() -> None:
    if connection.vendor == "postgresql":
        _own_connection().close()


def require_shared_queue() -> None:
    if not settings.REDIS_URL:
        raise click.ClickException(
            _("Separate workers need Redis. Set REDIS_URL for every process, or run “waggle serve” on its own.")
        )


def check_exposure(bound: str) -> None:
    """A wildcard address may or may not face the internet. The entrance turns such callers away one by one."""
    address = ipaddress.ip_address(bound)
    if address.is_global and not settings.PUBLIC_URL:
        message = _(
            "%(address)s is on the internet, where passwords would travel unencrypted. "
            "Put Waggle behind an HTTPS proxy, and set WAGGLE_URL to the address that people will use."
        )
        raise click.ClickException(message % {"address": bound})
    if not settings.SECURE_SSL_REDIRECT and (settings.PUBLIC_URL or not address.is_loopback):
        logger.warning(
            _("This is plain HTTP, which others on the network can read. For the internet, use an https WAGGLE_URL.")
        )


def _unreachable(variable: str, service: str, error: Exception) -> click.ClickException:
    message = _("Waggle cannot use %(service)s. Check that it is running, and that %(name)s is right.\n%(error)s")
    return click.ClickException(message % {"service": service, "name": variable, "error": str(error).strip()})


def _require_redis() -> None:
    try:
        with Redis.from_url(settings.REDIS_URL, socket_connect_timeout=5, socket_timeout=5) as client:
            client.ping()
    except (RedisError, ValueError, TypeError) as error:
        raise _unreachable("REDIS_URL", "Redis", error) from None


def _own_connection() -> psycopg.Connection[Any]:
    """Not the pool's, which would hide why it failed, and would keep a lock when it is closed."""
    parameters: dict[str, Any] = connection.get_connection_params()
    try:
        return psycopg.connect(**parameters, autocommit=True)
    except psycopg.Error as error:
        raise _unreachable("DATABASE_URL", "PostgreSQL", error) from None


@contextmanager
def _alone_on_postgresql() -> Iterator[None]:
    with _own_connection() as own:
        own.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        yield


@contextmanager
def _alone_on_sqlite() -> Iterator[None]:
    """An empty database serves as a file lock that works on every system."""
    with closing(sqlite3.connect(settings.DATA_DIR / "migration.lock", timeout=_LONGEST_MIGRATION_SECONDS)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        yield


def require_known_keys() -> None:
    if has_other_keys():
        raise click.ClickException(
            _(
                "This database was set up with other keys. Put back secret.key and registry.key from the data folder "
                "that it was first used with, or set WAGGLE_SECRET_KEY and WAGGLE_REGISTRY_KEY to their contents. "
                "If they are lost for good, run “waggle accept-keys”: everyone is signed out, and authenticator apps, "
                "open invitations and visitors' identities are lost. Without the registry key, every audit fails "
                "from then on, and a site on PostgreSQL cannot go on."
            )
        )


def require_same_key() -> None:
    """A second machine that made keys of its own would sign entries that no other can verify."""
    first = Entry.objects.only("hash", "signature").order_by("id").first()
    key = SigningKey(bytes.fromhex(settings.REGISTRY_SIGNING_KEY))
    if first and key.sign(first.hash.encode()).signature.hex() != first.signature:
        raise click.ClickException(
            _(
                "This database was set up with other keys. Set WAGGLE_SECRET_KEY and WAGGLE_REGISTRY_KEY to the "
                "contents of secret.key and registry.key in the data folder that it was first used with."
            )
        )
