"""Reads every table as it stood at one moment, without holding up any writer."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from typing import IO, Any

from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils.translation import gettext as _

from apps.hives.files.access import open_blob
from apps.hives.files.models import Upload, path_of
from apps.operations.backups.archive import Keys, Refused, Row, Writer
from apps.operations.backups.schema import ROWS_AT_ONCE, TO_BACKUP, Schema, Table, listed
from apps.projects.scope import across_projects
from apps.skills.documents import FILE as SKILL_FILE
from apps.skills.library import added_folder
from config.keys import is_secret


def take_backup(file: IO[bytes]) -> int:
    """Returns how many rows it holds."""
    # A rotation may finish at any moment, and the snapshot's rows are sealed under keys from before or after it.
    vault = _vault_keys()
    with Writer(file) as writer, _snapshot():
        migrations = sorted(MigrationRecorder(connection).applied_migrations())
        vault = list(dict.fromkeys(_vault_keys() + vault))
        schema = Schema(migrations)
        if not schema.is_known:
            raise Refused(_("A newer Waggle has used this database. Take the backup with that version."))
        for table in schema.tables:
            writer.add_table(table.name, list(table.kinds), rows_of(table), _last_id(table))
        if Upload._meta.db_table in writer.tables:
            _add_files(writer)
        for path in added_folder().glob(f"*/{SKILL_FILE}"):
            with path.open("rb") as content:
                writer.add_skill(f"{path.parent.name}/{path.name}", content)
        writer.finish(Keys(settings.SECRET_KEY, settings.REGISTRY_SIGNING_KEY, vault), migrations)
    return sum(contents.rows for contents in writer.tables.values())


def _add_files(writer: Writer) -> None:
    """Bytes never change. Any that have gone since the snapshot were of something that has been deleted."""
    with across_projects():
        keys = Upload.objects.values_list("content", "view").iterator()
        for key in filter(None, chain.from_iterable(keys)):
            with suppress(FileNotFoundError), open_blob(key) as content:
                writer.add_file(path_of(key), content)


def _vault_keys() -> list[str]:
    stored = settings.VAULT_FILE.read_text().split() if settings.VAULT_FILE.exists() else []
    return list(settings.VAULT_KEYS or filter(is_secret, stored))


@contextmanager
def _snapshot() -> Iterator[None]:
    if connection.vendor == "sqlite":
        # Django's own transaction would take the one write lock.
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        return
    names = connection.introspection.table_names()
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        # This holds up only a migration. A table that one rewrote meanwhile would look empty.
        cursor.execute(f"LOCK TABLE {listed(names)} IN ACCESS SHARE MODE")
        yield


def rows_of(table: Table) -> Iterator[Row]:
    def stored() -> Iterator[Sequence[Any]]:
        with connection.chunked_cursor() as cursor:
            order = f"ORDER BY {listed([table.counted])}" if table.counted else ""
            cursor.execute(f"SELECT {listed(table.kinds)} FROM {table.quoted} {order}")
            while rows := cursor.fetchmany(ROWS_AT_ONCE):
                yield from rows

    return table.converted(stored(), list(table.kinds), TO_BACKUP)


def _last_id(table: Table) -> int:
    if not table.counted:
        return 0
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table.name])
        else:
            cursor.execute(
                "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", [table.quoted, table.counted]
            )
        return int(cursor.fetchone()[0] or 0)
