"""The runtime's Storage, on the database."""

import hashlib
import heapq
import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby

from django.db import connection

from apps.formats.files import Json
from apps.hives import statements
from apps.hives.models import Hive, WaitingRun
from apps.runtime.storage import REHEARSAL_KEY, Entries, Row, Run

_FIRST_PAGE, _LARGEST_PAGE = 32, 4096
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
        self._hive = hive
        self.key = bytes.fromhex(hive.key) if hive.kind == Hive.Kind.LIVE else REHEARSAL_KEY

    def record(self, collection: str, record_id: str) -> Row | None:
        return statements.record(self._hive, record_key(collection, record_id))

    def scan(self, collection: str, among: Entries | None, *, newest_first: bool) -> Iterator[Row]:
        if among is None:
            return self._pages(collection, None, newest_first)
        values = [index_value(collection, *entry) for entry in among]
        groups = [[value] for value in values] if len(values) <= _MERGED_SCANS else [values]
        scans = [self._pages(collection, group, newest_first) for group in groups]
        merged = heapq.merge(*scans, key=lambda row: row.added, reverse=newest_first)
        return (next(same) for _added, same in groupby(merged, key=lambda row: row.added))

    def _pages(self, collection: str, values: list[int] | None, newest_first: bool) -> Iterator[Row]:
        size, after = _FIRST_PAGE, None
        while True:
            page = statements.page_of_records(self._hive, collection, values, after, size, newest_first)
            yield from (Row(added, json.loads(data)) for added, data in page if data is not None)
            if len(page) < size:
                return
            size, after = min(size * 4, _LARGEST_PAGE), page[-1][0]

    def runs(self) -> list[Run]:
        found = WaitingRun.objects.filter(hive=self._hive.id).order_by("number")
        return [_run(*values) for values in found.values_list("number", "due", "content")]

    def runs_with(self, keys: Collection[str]) -> list[Run]:
        holders = statements.runs_holding(self._hive, [index_value(key) for key in keys])
        return [run for values in holders if not (run := _run(*values)).keys.isdisjoint(keys)]

    def runs_due(self, now: int, limit: int) -> Iterable[Run]:
        due = WaitingRun.objects.filter(hive=self._hive.id, due__lte=now).order_by("due", "number")
        return [_run(*values) for values in due.values_list("number", "due", "content")[:limit]]
