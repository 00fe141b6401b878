"""The moves that a cell may make, and the replay of those that a project has recorded."""

from collections.abc import Iterator

from apps.audit.entries import Entry, Finding
from apps.formats.files import Json
from apps.wording import _

FIRST = "waiting"
MOVES = {
    "waiting": {"open", "dropped"},
    "open": {"waiting", "checking", "done", "dropped"},
    "checking": {"waiting", "open", "disputed", "stuck", "done", "dropped"},
    "disputed": {"waiting", "dropped"},
    "stuck": {"waiting", "done", "dropped"},
    "done": {"waiting", "dropped"},
    "dropped": {"waiting"},
}


def may_move(before: str, after: str) -> bool:
    return before == after or after in MOVES.get(before, ())


class Cells:
    """An entry holds one transaction's moves: for each cell's label, the states that it went through."""

    kinds = frozenset({"cells.moved"})

    def __init__(self) -> None:
        self._states: dict[str, str] = {}

    def fold(self, entry: Entry) -> Iterator[Finding]:
        for cell, states in entry.body.items():
            for after in map(str, states):
                if not may_move(before := self._states.get(cell, FIRST), after):
                    words = {"number": entry.number, "cell": cell, "before": before, "after": after}
                    said = _(
                        "Entry %(number)s moves “%(cell)s” from %(before)s to %(after)s, which is not allowed.", **words
                    )
                    yield Finding("cell.move", said, entry.number)
                self._states[cell] = after

    def compare(self, live: Json) -> Iterator[Finding]:
        for cell, state in self._states.items():
            if cell not in live:
                yield Finding(
                    "cell.missing", _("The cell “%(cell)s” is in the entries, and not on the site.", cell=cell)
                )
            elif live[cell] != state:
                words = {"cell": cell, "live": live[cell], "state": state}
                said = _("The cell “%(cell)s” is %(live)s on the site, but the entries leave it %(state)s.", **words)
                yield Finding("cell.differs", said)
        for cell in sorted(live.keys() - self._states.keys()):
            yield Finding("cell.unrecorded", _("The cell “%(cell)s” is on the site, and in no entry.", cell=cell))
