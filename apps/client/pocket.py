"""The verdicts that a guard has sealed. One that is lost cannot be revealed, which counts as a fault."""

import json
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

Reveal = dict[str, str]


class Pocket:
    """With a path, it outlasts the process. One process may use a path at a time."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self.reveals: list[Reveal] = json.loads(path.read_bytes()) if path and path.exists() else []

    def put(self, reveal: Reveal) -> None:
        self._keep([*self.reveals, reveal])

    def drop(self, seats: Iterable[str]) -> None:
        if seats := set(seats):
            self._keep([each for each in self.reveals if each["seat"] not in seats])

    def _keep(self, reveals: list[Reveal]) -> None:
        if self._path:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=self._path.parent, delete=False) as file:
                json.dump(reveals, file)
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(self._path)
        self.reveals = reveals
