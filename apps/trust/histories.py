"""The audit's replay of guards' records, in the site's chain or in one project's."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from apps.audit.entries import Entry, Finding
from apps.formats.files import Json
from apps.trust.records import NEWCOMER, Record
from apps.wording import _

MARKED = "guards.marked"

# An entry is dated before it is committed, and by any of the site's machines.
_SLACK = timedelta(minutes=1)


class Histories:
    kinds = frozenset({MARKED, "key.registered"})

    def __init__(self) -> None:
        self._changes: dict[int, list[tuple[datetime, Record]]] = defaultdict(list)
        self.marks: Counter[tuple[int, str]] = Counter()
        self.holders: dict[str, int] = {}
        """Whose each key is, or was."""

    def _latest(self, person: int) -> Record:
        return self._changes[person][-1][1] if self._changes.get(person) else NEWCOMER

    def fold(self, entry: Entry) -> list[Finding]:
        if entry.kind != MARKED:
            self.holders.setdefault(entry.body["key"], entry.body["actor"])
            return []
        records: dict[int, Record] = {}
        for person, mark in entry.body["marks"]:
            records[person] = records.get(person, self._latest(person)).after(mark)
            self.marks[person, mark] += 1
        for person, record in records.items():
            if record != self._latest(person):
                self._changes[person].append((entry.at, record))
        return []

    def has_had(self, person: int, record: Record, since: datetime, until: datetime) -> bool:
        changes = self._changes.get(person, [])
        first, last = (bisect_right(changes, at, key=lambda each: each[0]) for at in (since - _SLACK, until + _SLACK))
        return any(record == (changes[place - 1][1] if place else NEWCOMER) for place in range(first, last + 1))

    def compare(self, live: Json) -> Iterator[Finding]:
        shown = {person: (Record(*counts), is_benched) for person, counts, is_benched in live["records"]}
        for person in sorted(shown.keys() | self._changes.keys()):
            if shown.get(person, (NEWCOMER, False)) != (record := self._latest(person), record.is_benched):
                said = _("The record of person %(person)s as a guard is not what their marks give.", person=person)
                yield Finding("record.differs", said)
