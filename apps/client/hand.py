"""The card that this device holds in one project.

The site knows people and not processes, and would give the same card to each of a home's desks. So the desk that has
it holds a lock, until it is done with the card, ends, or has left it for as long as a lease lasts.
"""

import threading

from filelock import Timeout

from apps.client.home import Home
from apps.client.replies import NUMBER, TEXT, fits, having, many
from apps.formats.files import Files, Json

_LEASE_SECONDS = 30 * 60
_STORED = having(card=NUMBER, cells=many(NUMBER), files={"type": "object", "additionalProperties": TEXT})


class Hand:
    def __init__(self, home: Home, folder: str) -> None:
        self._home, self._file = home, f"{folder}/card.json"
        self._lock = home.lock(folder.replace("/", "@"))
        self._lapse: threading.Timer | None = None

    def grasp(self) -> bool:
        """False if another desk has it."""
        if self._lapse:
            self._lapse.cancel()
        with self._home.using(self._home.folder / "locks"):
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                return False
        self._lapse = threading.Timer(_LEASE_SECONDS, self.let_go)
        self._lapse.daemon = True
        self._lapse.start()
        return True

    def let_go(self) -> None:
        if self._lapse:
            self._lapse.cancel()
        self._lock.release(force=True)

    @property
    def is_empty(self) -> bool:
        return not self._held()

    def continues(self, card: Json) -> bool:
        """After a rejected answer the same task comes back as another card, for the cells that are left."""
        return bool(held := self._held()) and set(card["cells"]) <= set(held["cells"])

    def files_for(self, card: Json) -> Files:
        """The whole files of the tries at it that have not been sent."""
        return dict(held["files"]) if (held := self._held()) and held["card"] == card["id"] else {}

    def hold(self, card: Json, files: Files) -> None:
        self._home.write(self._file, {"card": card["id"], "cells": card["cells"], "files": dict(files)})

    def empty(self) -> None:
        with self._home.using(path := self._home.path(self._file)):
            path.unlink(missing_ok=True)

    def _held(self) -> Json:
        if (held := self._home.read(self._file, {})) and not fits(_STORED, held):
            raise self._home.damaged(self._file)
        return held
