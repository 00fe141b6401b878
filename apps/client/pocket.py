"""The verdicts that a guard has sealed. One that is lost cannot be revealed, which counts as a fault."""

from collections.abc import Iterable
from pathlib import Path

from apps.client.home import Home
from apps.client.replies import TOKEN, fits, having, many

Reveal = dict[str, str]

_STORED = many(having(seat=TOKEN, salt=TOKEN))


class Pocket:
    """With a path, it outlasts the process.

    Processes that share a path must take turns from asking for a seat to committing. A verdict that is revealed between
    the two is unknown to the site, and is dropped.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._file = (Home(path.parent), path.name) if path else None
        self._held: list[Reveal] = []

    @property
    def reveals(self) -> list[Reveal]:
        if not self._file:
            return self._held
        home, name = self._file
        if not fits(_STORED, reveals := home.read(name, [])):
            raise home.damaged(name)
        return list(reveals)

    def put(self, reveal: Reveal) -> None:
        self._keep([*self.reveals, reveal])

    def drop(self, seats: Iterable[str]) -> None:
        if seats := set(seats):
            self._keep([each for each in self.reveals if each["seat"] not in seats])

    def _keep(self, reveals: list[Reveal]) -> None:
        if self._file:
            home, name = self._file
            home.write(name, reveals)
        self._held = reveals
