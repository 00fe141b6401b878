"""Saves a Commit in one short transaction, and announces it afterwards."""

import asyncio
import json
import threading
import time
from collections.abc import Collection, Iterator
from functools import partial
from typing import TypeVar

from channels.layers import get_channel_layer
from django.db import transaction
from django.db.models import Min

from apps.formats.files import Json
from apps.hives.models import (
    Announcement,
    Hive,
    InboxItem,
    IndexEntry,
    Notification,
    Record,
    RunKey,
    Trace,
    WaitingRun,
)
from apps.hives.storage import index_value, record_key, run_content
from apps.runtime.storage import Change, Commit, Message, Row, Run
from apps.runtime.values import index_entries

T = TypeVar("T")

# Past this, reading the feeds again is cheaper than announcing each change.
_MOST_ANNOUNCED = 300
_BATCH = 500

_thread = threading.local()


class Conflict(Exception):
    """Another commit came first. Nothing was saved, and the work can be done again."""


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def group_of(hive_id: int) -> str:
    return f"hive.{hive_id}"


def save_commit(hive: Hive, commit: Commit, *, handled: Collection[int] = (), woke: bool = False) -> None:
    """`hive` is as it was read before the work began, but for a new release. `handled` are inbox items."""
    ours = {"project_id": hive.project_id, "hive_id": hive.id}
    version = hive.version + 1
    due = min(filter(None, [hive.due, *(run.due for run in commit.runs.values() if run)]), default=None)
    messages = _numbered(commit.messages, version)
    changes = commit.changes if len(commit.changes) <= _MOST_ANNOUNCED else None
    with transaction.atomic(savepoint=False):
        unchanged = Hive.objects.filter(id=hive.id, version=hive.version)
        if unchanged.update(version=version, counter=commit.counter, due=due, release=hive.release_id):
            _save_records(ours, commit.changes)
            _save_runs(ours, commit.runs)
            if woke:
                earliest = WaitingRun.objects.filter(hive=hive.id).aggregate(due=Min("due"))["due"]
                Hive.objects.filter(id=hive.id).update(due=(due := earliest))
            if handled:
                InboxItem.objects.filter(id__in=handled).update(envelope=None)
            if notifications := [each for each in messages if each.body["kind"] == "notification"]:
                Notification.objects.bulk_create(Notification(**ours, to=to, body=body) for to, body in notifications)
            if commit.traces:
                Trace.objects.create(**ours, segments=commit.traces)
            Announcement.objects.create(**ours, version=version, changes=changes, messages=messages)
            text = json.dumps([version, hive.release_id, changes, messages])
            transaction.on_commit(partial(_announce, hive.id, text), robust=True)
            hive.version, hive.counter, hive.due = version, commit.counter, due
            return
    raise Conflict


def _numbered(messages: list[Message], version: int) -> list[Message]:
    """A notification is sent again on each visit, so it carries a rising id."""
    return [
        Message(to, body | {"id": [version, index], "at": now_ms()} if body["kind"] == "notification" else body)
        for index, (to, body) in enumerate(messages)
    ]


def _batches(items: list[T]) -> Iterator[list[T]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def _entries(collection: str, row: Row | None) -> set[tuple[int, int]]:
    return {(index_value(collection, *entry), row.added) for entry in index_entries(row.data)} if row else set()


def _save_records(ours: Json, changes: list[Change]) -> None:
    hive = ours["hive_id"]
    stale: dict[int, list[int]] = {}
    fresh: list[IndexEntry] = []
    for collection, before, after in changes:
        old, new = _entries(collection, before), _entries(collection, after)
        for value, added in old - new:
            stale.setdefault(value, []).append(added)
        fresh += [IndexEntry(**ours, value=value, added=added) for value, added in new - old]
    for value, rows in stale.items():
        for batch in _batches(rows):
            IndexEntry.objects.filter(hive=hive, value=value, added__in=batch).delete()
    for keys in _batches([record_key(each.collection, each.record_id) for each in changes if not each.after]):
        Record.objects.filter(hive=hive, key__in=keys).delete()
    records = [
        Record(**ours, key=record_key(each.collection, each.record_id), collection=each.collection, **row._asdict())
        for each in changes
        if (row := each.after)
    ]
    if records:
        replaced: Json = {"unique_fields": ["hive", "key"], "update_fields": ["added", "data"]}
        Record.objects.bulk_create(records, _BATCH, update_conflicts=True, **replaced)
    if fresh:
        IndexEntry.objects.bulk_create(fresh, _BATCH)


def _save_runs(ours: Json, runs: dict[int, Run | None]) -> None:
    for numbers in _batches(list(runs)):
        WaitingRun.objects.filter(hive=ours["hive_id"], number__in=numbers).delete()
        RunKey.objects.filter(hive=ours["hive_id"], number__in=numbers).delete()
    if kept := [run for run in runs.values() if run]:
        rows = [WaitingRun(**ours, number=run.number, due=run.due, content=run_content(run)) for run in kept]
        WaitingRun.objects.bulk_create(rows, _BATCH)
        keys = [RunKey(**ours, number=run.number, value=index_value(key)) for run in kept for key in run.keys]
        RunKey.objects.bulk_create(keys, _BATCH)


def _announce(hive_id: int, text: str) -> None:
    # async_to_sync would make a loop, and with it a broker connection, for every call.
    if not hasattr(_thread, "runner"):
        _thread.runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    _thread.runner.run(get_channel_layer().group_send(group_of(hive_id), {"type": "commit", "text": text}))
