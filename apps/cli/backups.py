"""`waggle backup`, `restore` and `resume`. A backup does not migrate, and a restore starts Django once it has keys."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click
from django.db import DatabaseError

from apps.cli.options import load_settings, set_up
from apps.cli.terminal import echo
from apps.disk import put, replacing
from apps.operations.backups.archive import Keys, Reader, Refused
from apps.wording import _

_STREAM = Path("-")


def back_up_to(file: Path, data: Path | None) -> None:
    if file != _STREAM and file.exists():
        raise click.ClickException(_("%(file)s already exists. Choose another name.", file=file))
    if file == _STREAM and sys.stdout.isatty():
        raise click.ClickException(_("A backup is not text. Give a file name, or send the output to a file."))
    load_settings(data)
    from apps.cli.startup import require_database, require_known_keys, require_same_key
    from apps.installation.keys import remembers_keys
    from apps.operations.backups.restoring import is_empty
    from apps.operations.backups.taking import take_backup

    require_database()
    if is_empty():
        raise click.ClickException(_("There is nothing here to back up. Check --data and DATABASE_URL."))
    with _explained():
        # After `accept-keys`, the site's own registry key may not be the one that signed its first entry.
        if remembers_keys():
            require_known_keys()
        else:
            require_same_key()
        with _writing(file) as output:
            rows = take_backup(output)
    message = _("Backed up %(rows)s rows, with the site's keys. Keep the file private.", rows=f"{rows:,}")
    click.echo(message, err=file == _STREAM)


def restore_from(file: Path, data: Path | None) -> None:
    with _explained(), _reading(file) as source:
        reader = Reader(source)
        to_store = _adopt(reader.keys)
        load_settings(data)
        from django.conf import settings

        from apps.cli.startup import held_notice, migrate, migrating_alone
        from apps.installation.holding import hold
        from apps.operations.backups.restoring import is_empty, restore_backup

        files = {settings.DATA_DIR / name: text for name, text in to_store.items()}
        with migrating_alone():
            if is_empty():
                _require_no_other_keys(files)
            restore_backup(reader, before_commit=lambda: _store(files))
            migrate()
            # An older backup had no table for it until now.
            hold()
    rows = f"{sum(contents.rows for contents in reader.tables.values()):,}"
    echo(
        _("Restored %(rows)s rows, as they were at %(time)s. Waggle can now be started.", rows=rows, time=reader.taken)
    )
    echo(held_notice())


def resume_site(data: Path | None) -> None:
    set_up(data)
    from apps.installation.holding import resume

    if not resume():
        raise click.ClickException(_("Nothing waits to be resumed here. Check --data and DATABASE_URL."))
    echo(_("Apps' email, outside requests and Autopilot go on, beginning with what has waited."))


def _adopt(keys: Keys) -> dict[str, str]:
    """Has Django start with the backup's keys, and not make its own. Returns the key files to write."""
    files = {}
    for name, variable, needed in [
        ("secret.key", "WAGGLE_SECRET_KEY", [keys.secret]),
        ("registry.key", "WAGGLE_REGISTRY_KEY", [keys.registry]),
        ("vault.key", "WAGGLE_VAULT_KEY", keys.vault),
    ]:
        if given := os.environ.get(variable, "").replace(",", " ").split():
            if not set(needed) <= set(given):
                message = _("%(name)s is not the key that this backup needs. Unset it, and try again.", name=variable)
                raise Refused(message)
        elif needed:
            os.environ[variable] = files[name] = "\n".join(needed)
    return files


def _require_no_other_keys(files: dict[Path, str]) -> None:
    for path, text in files.items():
        if path.exists() and not set(path.read_text().split()) <= set(text.split()):
            raise Refused(
                _("%(file)s belongs to another installation. Restore with a new folder as --data.", file=path)
            )


def _store(files: dict[Path, str]) -> None:
    for path, text in files.items():
        put(path, text)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise click.ClickException(str(refusal)) from None
    except (OSError, DatabaseError) as error:
        raise click.ClickException(_("Waggle could not finish: %(error)s", error=error)) from None


@contextmanager
def _writing(file: Path) -> Iterator[IO[bytes]]:
    """Only its owner can read the file, and it has its name only once it is whole and on the disk."""
    if file == _STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with replacing(file) as output:
        yield output


@contextmanager
def _reading(file: Path) -> Iterator[IO[bytes]]:
    """A ZIP is read from its end, which a pipe does not allow."""
    with tempfile.TemporaryFile() if file == _STREAM else file.open("rb") as source:
        if file == _STREAM:
            shutil.copyfileobj(sys.stdin.buffer, source)
        yield source
