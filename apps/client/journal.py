"""What this device has done: a file for each local day, with a line of JSON an event. It holds no answer or key."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from apps.client.home import Home

TASK = "task"
"""The kind that counts towards the daily cap."""

_DAYS_KEPT = 90

Entry = dict[str, Any]


def note(home: Home, kind: str, /, **facts: object) -> None:
    now = datetime.now().astimezone()
    line = json.dumps({"at": now.isoformat(timespec="seconds"), "kind": kind} | facts, default=str)
    with home.locked("journal"), home.using(path := _file(home, now.date())):
        if not path.exists():
            home.make(path.parent)
            for old in _files(home)[_DAYS_KEPT - 1 :]:
                old.unlink()
        with open(path, "ab+", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            # A line that a crash cut short must not take this one with it.
            file.seek(max(0, file.tell() - 1))
            file.write((b"" if file.read() in (b"", b"\n") else b"\n") + line.encode() + b"\n")


def latest(home: Home, count: int) -> list[Entry]:
    """The newest first. Each has `at` and `kind`, and those of a desk have a `sentence`."""
    entries = (entry for path in _files(home) for entry in reversed(list(_entries(home, path))))
    return list(islice(entries, max(0, count)))


def tasks_today(home: Home) -> int:
    return sum(entry["kind"] == TASK for entry in _entries(home, _file(home, date.today())))


def _file(home: Home, day: date) -> Path:
    return home.folder / "journal" / f"{day}.jsonl"


def _files(home: Home) -> list[Path]:
    return sorted(home.folder.glob("journal/????-??-??.jsonl"), reverse=True)


def _entries(home: Home, path: Path) -> Iterator[Entry]:
    with home.using(path):
        lines = path.read_bytes().splitlines() if path.exists() else []
    for line in lines:
        with suppress(ValueError, RecursionError):
            match json.loads(line):
                case {"at": str(), "kind": str()} as entry:
                    yield entry
