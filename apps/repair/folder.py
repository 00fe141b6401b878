"""`.swarm/`, where a repository's run is kept. Only the driver writes the journal, and anyone may read it."""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from apps.deliberation.journal import Entry
from apps.disk import put
from apps.wording import _

NAME = ".swarm"
_OF_ONE_RUN = ("ledger.md", "events.jsonl", "handoff.md", "status.json", "unused")


class CannotRun(Exception):
    """The text says what happened and what to do next."""


class Folder:
    def __init__(self, root: Path) -> None:
        """`root` is the top of the working tree."""
        self.root, self.path = root, root / NAME
        self.cards, self.inbox, self.journal_file = (self.path / name for name in ("cards", "inbox", "journal.jsonl"))
        self.unused = self.path / "unused"
        self.handoff_file = self.path / "handoff.md"
        """Written last of all, once an ended run has been tidied up."""

    def make(self) -> None:
        self.path.mkdir(mode=0o700, exist_ok=True)
        if not (self.path / ".gitignore").exists():
            put(self.path / ".gitignore", "*\n")
        self.cards.mkdir(exist_ok=True)
        self.inbox.mkdir(exist_ok=True)

    def lock(self) -> BaseFileLock:
        """The driver's. The system releases it when its process ends."""
        return FileLock(self.path / "lock", thread_local=False)

    @property
    def is_driven(self) -> bool:
        if not self.path.is_dir():
            return False
        try:
            with self.lock().acquire(timeout=0.05, poll_interval=0.01):
                return False
        except Timeout:
            return True

    def journal(self) -> list[Entry]:
        """Empty if there is no run. A last line that is still being written, or was cut short, is left out."""
        try:
            return [Entry.from_json(json.loads(line)) for line in self.journal_file.read_bytes().split(b"\n")[:-1]]
        except FileNotFoundError:
            return []
        except (ValueError, TypeError):
            message = _("%(path)s is damaged. Run “waggle repair --discard”, and begin again.", path=self.journal_file)
            raise CannotRun(message) from None

    def rewrite(self, entries: Sequence[Entry]) -> None:
        put(self.journal_file, _lines(entries))

    def append(self, entries: Sequence[Entry]) -> None:
        with self.journal_file.open("ab") as file:
            file.write(_lines(entries).encode())
            file.flush()
            os.fsync(file.fileno())

    def clear_tray(self) -> None:
        for folder in (self.cards, self.inbox):
            shutil.rmtree(folder, ignore_errors=True)
        (self.path / "paused").unlink(missing_ok=True)
        self.make()

    def archive(self) -> Path:
        """Makes room for another run. The journal goes last, so that this can be done again after a kill."""
        self.clear_tray()
        (earlier := self.path / "earlier").mkdir(exist_ok=True)
        target = earlier / f"{len(list(earlier.glob('*/journal.jsonl'))) + 1:03}"
        target.mkdir(exist_ok=True)
        for path in (*(self.path / name for name in _OF_ONE_RUN), self.journal_file):
            if path.exists():
                path.replace(target / path.name)
        return target


def _lines(entries: Sequence[Entry]) -> str:
    return "".join(json.dumps(entry.as_json()) + "\n" for entry in entries)
