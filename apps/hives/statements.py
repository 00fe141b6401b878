"""The SQL that every click runs. It is written by hand because building it with the ORM costs more than running it.

Each statement touches one Hive, and needs that Hive's project in scope. All but one suit both SQLite and PostgreSQL.
"""

import json
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db import connection
from django.utils import timezone

from apps.formats.files import Json
from apps.hives.models import Hive
from apps.projects.scope import require_in_scope
from apps.runtime.storage import Row

# SQLite allows a statement 32,766 values.
_ROWS_A_STATEMENT = 500
_FEW_ROWS = 20
_HIVE_FIELDS = [field.attname for field in Hive._meta.concrete_fields if field.attname != "project_id"]
_HIVE_COLUMNS = ", ".join(f'h."{name}"' for name in _HIVE_FIELDS)


class Pending(NamedTuple):
    id: int
    envelope: Json
    received: int
    """In ms."""


def text(value: Json) -> str:
    """As a JsonText field stores it."""
    return json.dumps(value, separators=(",", ":"))


def _marks(count: int) -> str:
    return ", ".join(["%s"] * count)


def _read(project_id: UUID, sql: str, values: Sequence[Any]) -> list[tuple[Any, ...]]:
    require_in_scope(project_id)
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


def _write(project_id: UUID, sql: str, values: Sequence[Any]) -> int:
    require_in_scope(project_id)
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return int(cursor.rowcount)


def _batches(items: Sequence[Any]) -> list[Sequence[Any]]:
    return [items[start : start + _ROWS_A_STATEMENT] for start in range(0, len(items), _ROWS_A_STATEMENT)]


def _insert(hive: Hive, table: str, columns: str, rows: Sequence[tuple[Any, ...]], conflict: str = "") -> None:
    ours = hive.project_id.hex, hive.id
    for batch in _batches(rows):
        marks = ", ".join([f"({_marks(len(batch[0]) + 2)})"] * len(batch))
        sql = f"INSERT INTO hives_{table} (project_id, hive_id, {columns}) VALUES {marks} {conflict}"
        _write(hive.project_id, sql, [value for row in batch for value in (*ours, *row)])


def _insert_many(hive: Hive, table: str, columns: str, rows: Sequence[tuple[Any, ...]], conflict: str = "") -> None:
    """psycopg takes longer over each value than PostgreSQL does over its row, so many rows go as one JSON value."""
    if connection.vendor != "postgresql" or len(rows) <= _FEW_ROWS:
        _insert(hive, table, columns, rows, conflict)
        return
    names = columns.replace('"', "").split(", ")
    sql = (
        f"INSERT INTO hives_{table} (project_id, hive_id, {columns}) SELECT %s, %s, {columns} "
        f"FROM json_populate_recordset(NULL::hives_{table}, %s) {conflict}"
    )
    for batch in _batches(rows):
        given = text([dict(zip(names, row, strict=True)) for row in batch])
        _write(hive.project_id, sql, [hive.project_id.hex, hive.id, given])


def _among(hive: Hive, change: str, column: str, values: Sequence[Any]) -> int:
    sql = f"{change} WHERE hive_id = %s AND {column} IN "
    return sum(_write(hive.project_id, f"{sql}({_marks(len(each))})", [hive.id, *each]) for each in _batches(values))


def _now() -> Any:
    return connection.ops.adapt_datetimefield_value(timezone.now())


def _ms(moment: datetime) -> int:
    return int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)


def add_to_inbox(hive: Hive, items: Sequence[tuple[str, Json]]) -> None:
    """(key, envelope) pairs. A key that is already there adds nothing."""
    now = _now()
    rows = [(key, text(envelope), now) for key, envelope in items]
    _insert(hive, "inboxitem", '"key", envelope, received', rows, "ON CONFLICT DO NOTHING")


def hive_and_inbox(project_id: UUID, hive_id: int, limit: int) -> tuple[Hive | None, list[Pending]]:
    """One statement, so the Honey is exactly what was waiting at the Hive's version."""
    rows = _read(
        project_id,
        f"SELECT i.id, i.envelope, i.received, {_HIVE_COLUMNS} FROM hives_hive h LEFT JOIN ("
        "SELECT id, envelope, received FROM hives_inboxitem WHERE hive_id = %s AND envelope IS NOT NULL "
        f"ORDER BY id LIMIT {limit:d}) i ON 1 = 1 WHERE h.id = %s AND h.project_id = %s ORDER BY i.id",
        [hive_id, hive_id, project_id.hex],
    )
    if not rows:
        return None, []
    hive = Hive(project_id=project_id, **dict(zip(_HIVE_FIELDS, rows[0][3:], strict=True)))
    return hive, [Pending(row[0], json.loads(row[1]), _ms(row[2])) for row in rows if row[0] is not None]


def empty_envelopes(hive: Hive, items: Collection[int]) -> None:
    _among(hive, "UPDATE hives_inboxitem SET envelope = NULL", "id", list(items))


def update_hive(hive: Hive, version: int, values: dict[str, int | None]) -> bool:
    """Only if it still stands at `version`."""
    sql = f"UPDATE hives_hive SET {', '.join(f'{name} = %s' for name in values)} WHERE id = %s AND version = %s"
    return _write(hive.project_id, sql, [*values.values(), hive.id, version]) == 1


def add_trace(hive: Hive, segments: list[Json]) -> None:
    _insert(hive, "trace", "segments, at", [(text(segments), _now())])


def add_announcement(hive: Hive, version: int, changes: str | None, messages: str) -> None:
    _insert(hive, "announcement", "version, changes, messages, at", [(version, changes, messages, _now())])


def record(hive: Hive, key: str) -> Row | None:
    sql = 'SELECT added, data FROM hives_record WHERE hive_id = %s AND "key" = %s'
    return next((Row(added, json.loads(data)) for added, data in _read(hive.project_id, sql, [hive.id, key])), None)


def page_of_records(
    hive: Hive, collection: str, values: Sequence[int] | None, after: int | None, size: int, newest_first: bool
) -> list[tuple[int, str | None]]:
    """(added, JSON) pairs. With `values` it pages through the index, and a collision gives no JSON."""
    order = f"ORDER BY added {'DESC' if newest_first else 'ASC'} LIMIT {size:d}"
    beyond = "" if after is None else f"AND added {'<' if newest_first else '>'} {after:d}"
    if values is None:
        sql = f"SELECT added, data FROM hives_record WHERE hive_id = %s AND collection = %s {beyond} {order}"
        return _read(hive.project_id, sql, [hive.id, collection])
    # As a join, a planner with stale statistics may read the whole collection.
    sql = (
        "SELECT added, (SELECT data FROM hives_record r WHERE hive_id = %s AND collection = %s AND r.added = e.added) "
        f"FROM (SELECT DISTINCT added FROM hives_indexentry WHERE hive_id = %s AND value IN ({_marks(len(values))}) "
        f"{beyond} {order}) e {order}"
    )
    return _read(hive.project_id, sql, [hive.id, collection, hive.id, *values])


def put_records(hive: Hive, rows: Sequence[tuple[str, str, int, str]]) -> None:
    replace = 'ON CONFLICT (hive_id, "key") DO UPDATE SET added = excluded.added, data = excluded.data'
    _insert_many(hive, "record", '"key", collection, added, data', rows, replace)


def remove_records(hive: Hive, keys: Sequence[str]) -> None:
    _among(hive, "DELETE FROM hives_record", '"key"', keys)


def add_index_entries(hive: Hive, entries: Sequence[tuple[int, int]]) -> None:
    _insert_many(hive, "indexentry", "value, added", entries)


def remove_index_entries(hive: Hive, entries: Sequence[tuple[int, int]]) -> None:
    require_in_scope(hive.project_id)
    if entries:
        with connection.cursor() as cursor:
            sql = "DELETE FROM hives_indexentry WHERE hive_id = %s AND value = %s AND added = %s"
            cursor.executemany(sql, [(hive.id, *entry) for entry in entries])


def runs_holding(hive: Hive, values: Sequence[int]) -> list[tuple[int, int | None, Json]]:
    sql = (
        "SELECT number, due, content FROM hives_waitingrun WHERE hive_id = %s AND number IN ("
        f"SELECT number FROM hives_runkey WHERE hive_id = %s AND value IN ({_marks(len(values))}))"
    )
    rows = _read(hive.project_id, sql, [hive.id, hive.id, *values])
    return [(number, due, json.loads(content)) for number, due, content in rows]


def add_runs(hive: Hive, runs: Sequence[tuple[int, int | None, str]], keys: Sequence[tuple[int, int]]) -> None:
    _insert(hive, "waitingrun", "number, due, content", runs)
    _insert(hive, "runkey", "number, value", keys)


def remove_runs(hive: Hive, numbers: Sequence[int]) -> int:
    """Returns how many there were."""
    _among(hive, "DELETE FROM hives_runkey", "number", numbers)
    return _among(hive, "DELETE FROM hives_waitingrun", "number", numbers)


def earliest_due(hive: Hive) -> int | None:
    [(due,)] = _read(hive.project_id, "SELECT MIN(due) FROM hives_waitingrun WHERE hive_id = %s", [hive.id])
    return None if due is None else int(due)
