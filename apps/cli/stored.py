"""Opens a data folder for an audit. It reads none of the folder's keys, and migrates and creates nothing there."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from apps.audit.readers import Readers
from apps.cli.options import load_settings
from apps.formats.files import Json, Unusable
from apps.wording import _

_DATABASE = "waggle.sqlite3"


def _read_only(database: Path, scratch: Path) -> str:
    """Even a reader makes SQLite create its log and the log's index, where they are missing."""
    log, index = (database.with_name(database.name + ending) for ending in ("-wal", "-shm"))
    if not log.exists():
        return f"{database.as_uri()}?immutable=1"
    if not index.exists():
        shutil.copy(log, scratch)
        database = Path(shutil.copy(database, scratch))
    return f"{database.as_uri()}?mode=ro"


def _connect(folder: Path, scratch: Path) -> None:
    if is_sqlite := (folder / _DATABASE).is_file():
        os.environ.pop("DATABASE_URL", None)
    elif not os.environ.get("DATABASE_URL"):
        message = _("%(path)s holds no database. Give Waggle's data folder, or set DATABASE_URL.", path=folder)
        raise Unusable(message)
    # Django cannot start without keys, so it makes some in the scratch folder, and never uses them.
    for name in ("WAGGLE_SECRET_KEY", "WAGGLE_REGISTRY_KEY", "WAGGLE_VAULT_KEY"):
        os.environ.pop(name, None)
    load_settings(scratch)
    if is_sqlite:
        database = settings.DATABASES["default"]
        # Its other options would write.
        options = {"timeout": database["OPTIONS"]["timeout"]}
        database.update(NAME=_read_only(folder / _DATABASE, scratch), OPTIONS=options)


@contextmanager
def stored_records(folder: Path, *, with_files: bool) -> Iterator[Iterator[Json]]:
    """Every chain, at one moment."""
    with tempfile.TemporaryDirectory(prefix="waggle-audit-") as scratch:
        _connect(folder.resolve(), Path(scratch))
        from apps.evidence.access import Given
        from apps.evidence.gathering import every_chain, gather
        from apps.hives.storage import snapshot

        try:
            with closing(connection), snapshot():
                executor = MigrationExecutor(connection)
                if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                    raise Unusable(_("This database is not of this version of Waggle. Audit it with its own version."))
                yield gather(every_chain(), Readers.SEALED, Given.PUBLISHED if with_files else Given.NONE)
        # The rest are how a column that holds the wrong type of value shows.
        except (DatabaseError, ValueError, TypeError, AttributeError) as error:
            raise Unusable(
                _("The database cannot be read: %(cause)s. Restore it from a backup.", cause=error)
            ) from None
