"""Uncommitted work laid over a storage, so that no sandbox has to run inside a transaction."""

import heapq
from collections.abc import Collection, Iterator

from apps.formats.files import Json
from apps.runtime.storage import Change, Entries, Row, Run, Storage


class Overlay:
    def __init__(self, base: Storage, counter: int) -> None:
        self.base = base
        self.counter = counter
        self.runs: dict[int, Run | None] = {}
        self.records_added = 0
        self._stored: dict[tuple[str, str], Row | None] = {}
        self._written: dict[str, dict[str, Row | None]] = {}
        self._journal: list[tuple[str, str, Row | None]] = []

    def next_number(self) -> int:
        self.counter += 1
        return self.counter

    def record(self, collection: str, record_id: str) -> Row | None:
        if record_id in self._written.get(collection, ()):
            return self._written[collection][record_id]
        if (collection, record_id) not in self._stored:
            self._stored[collection, record_id] = self.base.record(collection, record_id)
        return self._stored[collection, record_id]

    def scan(self, collection: str, among: Entries | None, *, newest_first: bool) -> Iterator[Row]:
        written = self._written.get(collection, {})
        kept = (
            row for row in self.base.scan(collection, among, newest_first=newest_first) if row.data["id"] not in written
        )
        ours = sorted(filter(None, written.values()), key=lambda row: row.added, reverse=newest_first)
        return heapq.merge(kept, ours, key=lambda row: row.added, reverse=newest_first)

    def write(self, collection: str, record_id: str, before: Row | None, data: Json) -> None:
        """Replace `before`, which must be the current row. None as `data` removes it."""
        self._stored.setdefault((collection, record_id), before)
        self._journal.append((collection, record_id, before))
        after = None if data is None else Row(before.added if before else self.next_number(), data)
        self._written.setdefault(collection, {})[record_id] = after
        self.records_added += (after is not None) - (before is not None)

    def mark(self) -> int:
        return len(self._journal)

    def replaced_since(self, mark: int) -> list[Json]:
        """Each record that has been written since, as it stood then."""
        first = {(collection, name): before for collection, name, before in reversed(self._journal[mark:])}
        return [before.data for before in first.values() if before]

    def undo(self, mark: int) -> None:
        while len(self._journal) > mark:
            collection, record_id, before = self._journal.pop()
            self.records_added += (before is not None) - (self._written[collection][record_id] is not None)
            self._written[collection][record_id] = before

    def changes(self) -> list[Change]:
        return [
            Change(collection, self._stored[collection, record_id], after)
            for collection, rows in self._written.items()
            for record_id, after in rows.items()
            if after is not self._stored[collection, record_id]
        ]

    def runs_with(self, keys: Collection[str]) -> list[Run]:
        found = [run for run in self.base.runs_with(keys) if run.number not in self.runs]
        found += [run for run in self.runs.values() if run and not run.keys.isdisjoint(keys)]
        return sorted(found, key=lambda run: run.number)
