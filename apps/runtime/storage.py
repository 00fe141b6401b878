"""What a Hive needs from wherever its records and waiting runs are kept, and what it hands back to be saved."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from apps.formats.files import Json
from apps.runtime.values import index_entries

Entries = Collection[tuple[str, str]]


class Row(NamedTuple):
    added: int
    data: Json


class Change(NamedTuple):
    collection: str
    before: Row | None
    after: Row | None

    @property
    def record_id(self) -> str:
        row = self.after or self.before
        assert row is not None
        return str(row.data["id"])


@dataclass(frozen=True)
class Run:
    """A Dance instance that waits, or the next turn of a schedule."""

    number: int
    state: Json
    due: int | None
    keys: frozenset[str]
    """What it waits for, and the instance ids that it holds."""


class Allowance(NamedTuple):
    """How many more records and waiting runs a Hive may hold."""

    records: int = 2**62
    runs: int = 2**62
    voices: int = 2**62
    """How many people its voice rooms may hold in all."""
    emails: int = 2**62
    """How many more may wait to be sent."""


class Message(NamedTuple):
    """For browsers. `to` is EVERYONE, or an address made by `to_person` or `to_tab`."""

    to: str
    body: Json


class Errand(NamedTuple):
    """Something to do outside, after the commit and at least once."""

    alias: str
    input: Json
    call: str | None = None
    """What its `__Result__` must name, if a step waits for one."""


EVERYONE = "everyone"
REHEARSAL_KEY = bytes(32)
"""Examples and previews share it, so that the gate can replay what an owner approved in a preview."""


def to_person(user_id: str) -> str:
    return f"person:{user_id}"


def to_tab(user_id: str, tab: str) -> str:
    return f"tab:{user_id}:{tab}"


@dataclass
class Commit:
    counter: int
    """The last number given to a record or a run."""
    changes: list[Change] = field(default_factory=list)
    runs: dict[int, Run | None] = field(default_factory=dict)
    messages: list[Message] = field(default_factory=list)
    traces: list[Json] = field(default_factory=list)
    instructions: int = 0
    records_added: int = 0
    """Less those removed, as with `runs_added`."""
    runs_added: int = 0
    errands: list[Errand] = field(default_factory=list)


class Records(Protocol):
    def record(self, collection: str, record_id: str) -> Row | None: ...

    def scan(self, collection: str, among: Entries | None, *, newest_first: bool) -> Iterable[Row]:
        """Rows in the order added: at least those with one of these index entries, or all."""


class Storage(Records, Protocol):
    key: bytes
    """For `crypto.*`."""

    def runs_with(self, keys: Collection[str]) -> Iterable[Run]: ...

    def runs_due(self, now: int, limit: int) -> Iterable[Run]:
        """The earliest first."""


class MemoryStorage:
    key = REHEARSAL_KEY

    def __init__(self) -> None:
        self.rows: dict[str, dict[str, Row]] = {}
        self.runs: dict[int, Run] = {}
        self.counter = 0

    def record(self, collection: str, record_id: str) -> Row | None:
        return self.rows.get(collection, {}).get(record_id)

    def scan(self, collection: str, among: Entries | None, *, newest_first: bool) -> list[Row]:
        rows = sorted(self.rows.get(collection, {}).values(), key=lambda row: row.added, reverse=newest_first)
        # Narrowing as the database does means that examples would notice a wrong index.
        return [row for row in rows if among is None or any(entry in among for entry in index_entries(row.data))]

    def runs_with(self, keys: Collection[str]) -> list[Run]:
        return [run for run in self.runs.values() if not run.keys.isdisjoint(keys)]

    def runs_due(self, now: int, limit: int) -> list[Run]:
        due = [run for run in self.runs.values() if run.due is not None and run.due <= now]
        return sorted(due, key=lambda run: (run.due, run.number))[:limit]

    def save(self, commit: Commit) -> None:
        self.counter = commit.counter
        for change in commit.changes:
            rows = self.rows.setdefault(change.collection, {})
            if change.after:
                rows[change.record_id] = change.after
            else:
                del rows[change.record_id]
        self.runs = {number: run for number, run in (self.runs | commit.runs).items() if run}
