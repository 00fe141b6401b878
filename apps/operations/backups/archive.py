"""A backup file: a ZIP of `keys.json`, one `tables/NAME.jsonl` for each table, the uploads in `files/`, the
operator's `skills/`, and `manifest.json` with their hashes.

It needs no Django, because a restore reads the keys before Django starts.
"""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from typing import IO, Any, Self, cast
from zipfile import ZIP_DEFLATED, BadZipFile, ZipExtFile, ZipFile, ZipInfo

from apps.wording import _
from config.keys import is_secret

FORMAT = 1
_MANIFEST, _KEYS, _FILES, _SKILLS = "manifest.json", "keys.json", "files/", "skills/"

Row = list[Any]
Migration = tuple[str, str]


class Refused(Exception):
    """A sentence for the operator."""


@dataclass(frozen=True)
class Keys:
    secret: str
    registry: str
    vault: list[str]


@dataclass(frozen=True)
class Contents:
    """What the manifest says of one table."""

    columns: list[str]
    rows: int
    last_id: int
    """The highest id ever given, even to a row that has since been deleted."""


def _member(table: str) -> str:
    return f"tables/{table}.jsonl"


class Writer:
    """The file is a backup only once `finish` has returned. It need not be seekable."""

    def __init__(self, file: IO[bytes]) -> None:
        # The fastest level, since the database keeps old versions of rows for as long as the snapshot is open.
        self._zip = ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1)
        self._hashes: dict[str, str] = {}
        self.tables: dict[str, Contents] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._zip.close()

    def add_table(self, name: str, columns: list[str], rows: Iterable[Row], last_id: int) -> None:
        self.tables[name] = Contents(columns, self._add(_member(name), rows), last_id)

    def add_file(self, path: str, content: IO[bytes]) -> None:
        self._store(_FILES + path, content)

    def add_skill(self, path: str, content: IO[bytes]) -> None:
        self._store(_SKILLS + path, content)

    def _store(self, name: str, content: IO[bytes]) -> None:
        """Most uploads are compressed already."""
        digest = hashlib.sha256()
        with self._zip.open(ZipInfo(name), "w") as member:
            while chunk := content.read(1 << 20):
                member.write(chunk)
                digest.update(chunk)
        self._hashes[name] = digest.hexdigest()

    def finish(self, keys: Keys, migrations: list[Migration]) -> None:
        self._add(_KEYS, [asdict(keys)])
        manifest = {
            "format": FORMAT,
            "waggle": version("waggle"),
            "taken": datetime.now(UTC).isoformat(timespec="seconds"),
            "migrations": migrations,
            "tables": {name: asdict(contents) for name, contents in self.tables.items()},
            "sha256": self._hashes,
        }
        self._zip.writestr(_MANIFEST, json.dumps(manifest, indent=1))

    def _add(self, name: str, lines: Iterable[Any]) -> int:
        digest, count, encode = hashlib.sha256(), 0, json.JSONEncoder(separators=(",", ":")).encode
        with self._zip.open(name, "w", force_zip64=True) as member:
            for each in lines:
                line = f"{encode(each)}\n".encode()
                member.write(line)
                digest.update(line)
                count += 1
        self._hashes[name] = digest.hexdigest()
        return count


def too_new() -> Refused:
    return Refused(_("This backup was made by a newer Waggle. Upgrade Waggle, and restore it again."))


def damaged() -> Refused:
    return Refused(_("This file is damaged, or is not a Waggle backup. Nothing was restored. Try another copy."))


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    # A flipped bit can make a ZIP look encrypted, or packed by another method, or can point outside the file.
    except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, TypeError, ValueError) as error:
        raise damaged() from error


class Reader:
    """Making one checks the whole file."""

    def __init__(self, file: IO[bytes]) -> None:
        with _reading():
            self._zip = ZipFile(file)
            manifest = json.loads(self._zip.read(_MANIFEST))
            if manifest["format"] > FORMAT:
                raise too_new()
            self.taken: str = manifest["taken"]
            self.migrations: list[Migration] = [(app, name) for app, name in manifest["migrations"]]
            self.tables = {name: Contents(**contents) for name, contents in dict(manifest["tables"]).items()}
            self._files = [name for name in manifest["sha256"] if name.startswith((_FILES, _SKILLS))]
            for name in [_KEYS, *map(_member, self.tables), *self._files]:
                if self._hash_of(name) != manifest["sha256"][name]:
                    raise damaged()
            self.keys = Keys(**json.loads(self._zip.read(_KEYS)))
            if not all(map(is_secret, [self.keys.secret, self.keys.registry, *self.keys.vault])):
                raise damaged()

    def _hash_of(self, name: str) -> str:
        with self._zip.open(name) as member:
            return hashlib.file_digest(cast(ZipExtFile, member), "sha256").hexdigest()

    def files(self) -> Iterator[tuple[str, IO[bytes]]]:
        """Each with its path in the storage."""
        return self._stored(_FILES)

    def skills(self) -> Iterator[tuple[str, IO[bytes]]]:
        return self._stored(_SKILLS)

    def _stored(self, folder: str) -> Iterator[tuple[str, IO[bytes]]]:
        for name in self._files:
            if name.startswith(folder):
                with self._zip.open(name) as member:
                    yield name.removeprefix(folder), member

    def rows(self, table: str) -> Iterator[Row]:
        with _reading(), self._zip.open(_member(table)) as member:
            yield from map(json.loads, member)
