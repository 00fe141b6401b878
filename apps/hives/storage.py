"""The runtime's Storage, on the database."""

import hashlib
import heapq
import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import groupby

from django.db import connection

from apps.formats.files import Json
from apps.hives.models import Hive, IndexEntry, Record, RunKey, WaitingRun
from apps.runtime.storage import Entries, Row, Run

_FIRST_PAGE, _LARGEST_PAGE = 128, 4096
# Up to this many values are each read in index order and merged. More are left to the database to sort.
_MERGED_SCANS = 4


def record_key(collection: str, record_id: str) -> str:
    return hashlib.blake2b(json.dumps([collection, record_id]).encode(), digest_size=16).hexdigest()


def index_value(*parts: str) -> int:
    return int.from_bytes(hashlib.blake2b(json.dumps(parts).encode(), digest_size=8).digest(), signed=True)


def run_content(run: Run) -> Json:
    return {"state": run.state, "keys": sorted(run.keys)}


def _run(number: int, due: int | None, content: Json) -> Run:
    return Run(number, content["state"], due, frozenset(content["keys"]))


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads inside see one moment, and block no writer. `atomic` would take SQLite's write lock."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


class DatabaseStorage:
    def __init__(self, hive: Hive) -> None:
        self._hive = hive.id

    def record(self, collection: str, record_id: str) -> Row | None:
        found = Record.objects.filter(hive=self._hive, key=record_key(collection, record_id))
        return next((Row(*values) for values in found.values_list("added", "data")), None)

    def scan(self, collection: str, among: Entries | None, *, newest_first: bool) -> Iterator[Row]:
        if among is None:
            return self._pages(collection, None, newest_first)
        values = [index_value(collection, *entry) for entry in among]
        groups = [[value] for value in values] if len(values) <= _MERGED_SCANS else [values]
        scans = [self._pages(collection, group, newest_first) for group in groups]
        merged = heapq.merge(*scans, key=lambda row: row.added, reverse=newest_first)
        return (next(same) for _added, same in groupby(merged, key=lambda row: row.added))

    def _pages(self, collection: str, values: list[int] | None, newest_first: bool) -> Iterator[Row]:
        order, size = "-added" if newest_first else "added", _FIRST_PAGE
        after: dict[str, int] = {}
        while True:
            records = Record.objects.filter(hive=self._hive, collection=collection, **after)
            if values is not None:
                entries = IndexEntry.objects.filter(hive=self._hive, value__in=values, **after)
                records = records.filter(added__in=entries.order_by(order).values("added").distinct()[:size])
            rows = [Row(*each) for each in records.order_by(order).values_list("added", "data")[:size]]
            yield from rows
            if len(rows) < size:
                return
            size, after = min(size * 4, _LARGEST_PAGE), {"added__lt" if newest_first else "added__gt": rows[-1].added}

    def runs(self, **conditions: Json) -> list[Run]:
        found = WaitingRun.objects.filter(hive=self._hive, **conditions)
        return [_run(*values) for values in found.values_list("number", "due", "content")]

    def runs_with(self, keys: Collection[str]) -> list[Run]:
        holders = RunKey.objects.filter(hive=self._hive, value__in=[index_value(key) for key in keys])
        return [run for run in self.runs(number__in=holders.values("number")) if not run.keys.isdisjoint(keys)]

    def runs_due(self, now: int, limit: int) -> list[Run]:
        due = WaitingRun.objects.filter(hive=self._hive, due__lte=now).order_by("due", "number")
        return [_run(*values) for values in due.values_list("number", "due", "content")[:limit]]
