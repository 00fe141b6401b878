"""Fills an empty database from a backup. Whenever it stops, the database holds all of the backup or nothing."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import psycopg
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import DatabaseError, connection, transaction
from django.utils.translation import gettext as _

from apps.installation.holding import hold
from apps.installation.models import Hold
from apps.operations.backups.archive import Contents, Reader, Refused, Row, damaged, too_new
from apps.operations.backups.schema import FROM_BACKUP, ROWS_AT_ONCE, Schema, Table, listed
from apps.operations.tables import create_tables
from apps.skills.library import added_folder


def is_empty() -> bool:
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        return True
    return not connection.introspection.table_names()


def restore_backup(backup: Reader, before_commit: Callable[[], None]) -> None:
    """It leaves the schema as the backup had it, for `migrate` to bring up to date. Hold the migration lock."""
    if not is_empty():
        raise Refused(_("There is data here already. Restore into a new data folder, or an empty PostgreSQL database."))
    schema = Schema(backup.migrations)
    if not schema.is_known:
        raise too_new()
    expected = {table.name: set(table.kinds) for table in schema.tables}
    if expected != {name: set(contents.columns) for name, contents in backup.tables.items()}:
        raise damaged()
    try:
        with _aside(before_commit) if connection.vendor == "sqlite" else _in_one_transaction(before_commit):
            create_tables(schema.targets)
            with connection.constraint_checks_disabled(), transaction.atomic():
                _fill(schema, backup)
                connection.check_constraints()
                if Hold._meta.db_table in expected:
                    hold()
            for path, content in backup.files():
                default_storage.save(path, File(content))
            skills = FileSystemStorage(added_folder())
            for path, content in backup.skills():
                if not skills.exists(path):
                    skills.save(path, File(content))
    except (DatabaseError, psycopg.Error) as error:
        message = _("The database did not take the backup, so nothing was restored.\n%(error)s")
        raise Refused(message % {"error": str(error).strip()}) from None


@contextmanager
def _in_one_transaction(before_commit: Callable[[], None]) -> Iterator[None]:
    with transaction.atomic(), connection.cursor() as cursor:
        yield
        # Without statistics, the first minutes' queries would be planned for empty tables.
        cursor.execute(f"ANALYZE {listed(connection.introspection.table_names())}")
        before_commit()


@contextmanager
def _aside(before_commit: Callable[[], None]) -> Iterator[None]:
    """Django cannot change SQLite's schema inside a transaction. So another file is filled, and then renamed."""
    final = Path(connection.settings_dict["NAME"])
    folder = final.with_name("restoring")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    connection.close()
    connection.settings_dict["NAME"] = folder / final.name
    try:
        yield
        # Closing moves the write-ahead log into the file.
        connection.close()
        if (folder / f"{final.name}-wal").exists():
            raise DatabaseError(_("The disk is full, or cannot be written."))
        before_commit()
        # A log left by a database that was deleted would be played into this one.
        for ending in ("-wal", "-shm"):
            Path(f"{final}{ending}").unlink(missing_ok=True)
        (folder / final.name).replace(final)
    finally:
        connection.close()
        connection.settings_dict["NAME"] = final
        shutil.rmtree(folder, ignore_errors=True)


def _fill(schema: Schema, backup: Reader) -> None:
    for table in schema.tables:
        fill_table(table, backup.tables[table.name], backup.rows(table.name))


def fill_table(table: Table, contents: Contents, rows: Iterable[Row]) -> None:
    target = f"{table.quoted} ({listed(contents.columns)})"
    rows = table.converted(rows, contents.columns, FROM_BACKUP)
    with connection.cursor() as cursor:
        try:
            if connection.vendor == "sqlite":
                insert = f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(contents.columns))})"
                # Given an iterator, Django keeps every row of it in memory.
                while some := list(islice(rows, ROWS_AT_ONCE)):
                    cursor.executemany(insert, some)
            else:
                with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
        except (DatabaseError, psycopg.Error) as error:
            raise DatabaseError(f"{table.name}: {error}") from error
    if table.counted:
        _count_on(table, contents.last_id)


def _count_on(table: Table, last_id: int) -> None:
    """Ids are in the registry, in visitors' identities and in open tabs, so a deleted row's is never given again."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT max({listed([table.counted])}) FROM {table.quoted}")
        if not (last_id := max(last_id, cursor.fetchone()[0] or 0)):
            return
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table.name])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table.name, last_id])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table.quoted, table.counted, last_id])
