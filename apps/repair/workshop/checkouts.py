"""Worktrees that last for one piece of work. They are in Waggle's own folder, so that any left by a kill are found."""

import hashlib
import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from apps.client.home import Home
from apps.git.repository import Repository
from apps.repair.workshop.surroundings import furnish


class Checkouts:
    def __init__(self, repository: Repository, home: Home) -> None:
        self.repository, self._home = repository, home
        self.folder = (
            home.folder.resolve() / "worktrees" / hashlib.sha256(os.fsencode(repository.root)).hexdigest()[:12]
        )
        # git fails on reading another worktree that is half made.
        self._lock = threading.Lock()

    @contextmanager
    def of(self, commit: str) -> Iterator[Repository]:
        self._home.make(self.folder)
        place = Path(tempfile.mkdtemp(prefix="waggle-", dir=self.folder))
        try:
            with self._lock:
                checkout = self.repository.add_worktree(place, commit)
            furnish(self.repository, place)
            yield checkout
        finally:
            with self._lock:
                self.repository.remove_worktrees([place])

    def clear(self) -> None:
        """Only for whoever holds the run's lock."""
        self.repository.remove_worktrees(each for each in self.repository.worktrees() if each.parent == self.folder)
        shutil.rmtree(self.folder, ignore_errors=True)
