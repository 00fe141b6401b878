"""Saves a Commit in one short transaction, and announces it afterwards."""

import time
from collections.abc import Collection
from functools import partial

from celery import current_app
from django.db import transaction

from apps.hives import statements
from apps.hives.models import Errand, Hive, Notification
from apps.hives.statements import text
from apps.hives.storage import index_value, record_key, run_content
from apps.projects.announcements import send_now
from apps.runtime.storage import Change, Commit, Message, Row, Run
from apps.runtime.values import index_entries

# The least time between two turns of a Hive's timers, so that a loop which waits 0 ms cannot spin.
TIMER_FLOOR_MS = 50
# Past this, reading the feeds again is cheaper than announcing each change.
_MOST_ANNOUNCED = 300


class Conflict(Exception):
    """Another commit came first. Nothing was saved, and the work can be done again."""


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def group_of(hive_id: int) -> str:
    return f"hive.{hive_id}"


def save_commit(hive: Hive, commit: Commit, *, handled: Collection[int] = (), woke: int | None = None) -> None:
    """`handled` are inbox items, and `woke` is the time for which timers were run, if they were.

    `hive` is as it was read before the work began, but for a new release, `paid_until` and `careful`.
    """
    version = hive.version + 1
    state = {
        "version": version,
        "counter": commit.counter,
        "due": min(filter(None, [hive.due, *(run.due for run in commit.runs.values() if run)]), default=None),
        "release_id": hive.release_id,
        "records": hive.records + sum(bool(each.after) - bool(each.before) for each in commit.changes),
        "paid_until": hive.paid_until,
        "committed": now_ms(),
        "careful": hive.careful,
        "tries": 0,
        "trial_ends": 0,
    }
    messages = _numbered(commit.messages, version)
    told, changed = text(messages), text(commit.changes) if len(commit.changes) <= _MOST_ANNOUNCED else None
    with transaction.atomic(savepoint=False):
        if saved := statements.update_hive(hive, hive.version, state):
            _save_records(hive, commit.changes)
            if later := _save_runs(hive, commit.runs, woke):
                statements.update_hive(hive, version, later)
            statements.empty_envelopes(hive, handled)
            _keep_notifications(hive, messages)
            _keep_errands(hive, commit)
            if commit.traces:
                statements.add_trace(hive, commit.traces)
            statements.add_announcement(hive, version, changed, told)
            event = {"type": "commit", "text": f"[{version},{hive.release_id},{changed or 'null'},{told}]"}
            transaction.on_commit(partial(send_now, group_of(hive.id), event), robust=True)
    if not saved:
        raise Conflict
    vars(hive).update(state | later)


def _numbered(messages: list[Message], version: int) -> list[Message]:
    """A notification is sent again on each visit, so it carries a rising id."""
    return [
        Message(to, body | {"id": [version, index], "at": now_ms()} if body["kind"] == "notification" else body)
        for index, (to, body) in enumerate(messages)
    ]


def _keep_notifications(hive: Hive, messages: list[Message]) -> None:
    if kept := [each for each in messages if each.body["kind"] == "notification"]:
        ours = {"project_id": hive.project_id, "hive_id": hive.id}
        Notification.objects.bulk_create(Notification(**ours, to=to, body=body) for to, body in kept)


def _keep_errands(hive: Hive, commit: Commit) -> None:
    if commit.errands:
        ours = {"project_id": hive.project_id, "hive_id": hive.id, "due": now_ms()}
        Errand.objects.bulk_create(
            Errand(**ours, alias=each.alias, input=each.input, call=each.call or "") for each in commit.errands
        )
        transaction.on_commit(ask_for_errands, robust=True)


def ask_for_errands() -> None:
    current_app.send_task("hives.errands", ignore_result=True)


def _entries(collection: str, row: Row | None) -> set[tuple[int, int]]:
    return {(index_value(collection, *entry), row.added) for entry in index_entries(row.data)} if row else set()


def _save_records(hive: Hive, changes: list[Change]) -> None:
    stale: list[tuple[int, int]] = []
    fresh: list[tuple[int, int]] = []
    removed, written = [], []
    for change in changes:
        collection, before, after = change
        old, new = _entries(collection, before), _entries(collection, after)
        stale += old - new
        fresh += new - old
        key = record_key(collection, change.record_id)
        if after:
            written.append((key, collection, after.added, text(after.data)))
        else:
            removed.append(key)
    statements.remove_index_entries(hive, stale)
    statements.remove_records(hive, removed)
    statements.put_records(hive, written)
    statements.add_index_entries(hive, fresh)


def _save_runs(hive: Hive, runs: dict[int, Run | None], woke: int | None) -> dict[str, int | None]:
    """Returns the Hive's columns that this changes."""
    kept = [run for run in runs.values() if run]
    removed = statements.remove_runs(hive, [number for number in runs if number <= hive.counter])
    statements.add_runs(
        hive,
        [(run.number, run.due, text(run_content(run))) for run in kept],
        [(run.number, index_value(key)) for run in kept for key in run.keys],
    )
    columns: dict[str, int | None] = {"runs": hive.runs + len(kept) - removed} if len(kept) != removed else {}
    if woke is not None:
        due = statements.earliest_due(hive)
        # Timers that were already late are a backlog, which the floor would only prolong.
        columns["due"] = due if due is None or due < woke else max(due, woke + TIMER_FLOOR_MS)
    return columns
