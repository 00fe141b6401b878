"""A feed, kept up to date from changes. It is read again only when a change leaves it unsure."""

import json
from collections.abc import Mapping
from dataclasses import replace

from apps.formats.files import Json
from apps.formats.shapes import MAX_FEED_LIMIT
from apps.formats.templates import Node, placeholders
from apps.runtime.access import Grant
from apps.runtime.query import Query
from apps.runtime.storage import Change, Records, Row
from apps.runtime.values import is_number, rank, token

DEFAULT_LIMIT = 200
MOST_BYTES = 4_000_000
MOST_BYTES_IN_ALL = 8_000_000
"""Of one feed, and of a tab's together. A screen gets them all at once, and 10 MB of Chinese can fill its memory."""
_SKIP = object()


def _fill(node: Node, scope: Json) -> Json:
    """Raises LookupError for a placeholder with no value, unless it is optional."""
    match node:
        case ["value", value]:
            return value
        case ["optional", inner]:
            try:
                value = _fill(inner, scope)
            except LookupError:
                return _SKIP
            # A list's “All” choice and an empty search box both give "".
            return _SKIP if value is None or value == "" else value
        case ["path", keys, True]:
            return _fill(["optional", ["path", keys, False]], scope)
        case ["path", keys, _optional]:
            for key in keys:
                if not isinstance(scope, dict) and not (isinstance(scope, list) and key.isdecimal()):
                    raise LookupError(key)
                scope = scope[int(key) if isinstance(scope, list) else key]
            return scope
        case ["object", fields]:
            return {key: value for key, part in fields if (value := _fill(part, scope)) is not _SKIP}
    values = [value for part in node[1] if (value := _fill(part, scope)) is not _SKIP]
    return values if node[0] == "list" else "".join(token(value).removeprefix("'") for value in values)


def query_for(feed: Mapping[str, Json], scope: Json) -> Query | None:
    """None when a template has no value, which makes the feed empty. The page state in `scope` is untrusted."""
    search = feed.get("search", {"text": ["value", ""], "in": []})
    try:
        where = [(field, test, _fill(operand, scope)) for field, test, operand in feed["where"]]
        order, limit = (_fill(feed.get(key, ["value", None]), scope) for key in ("orderBy", "limit"))
        text = _fill(search["text"], scope)
    except LookupError:
        return None
    # Sorting by a field that the feed withholds would give its values away.
    chosen = "fields" in feed and feed.get("orderBy", ["value"])[0] != "value"
    if not isinstance(order, str) or (chosen and order.removeprefix("-") not in ("added", "id", *feed["fields"])):
        order = "added"
    return Query(
        feed["collection"],
        tuple(condition for condition in where if condition[2] is not _SKIP),
        order,
        int(max(0, min(limit, MAX_FEED_LIMIT))) if is_number(limit) else DEFAULT_LIMIT,
        tuple(text.casefold().split()[:20]) if isinstance(text, str) else (),
        tuple(search["in"]),
    )


class LiveFeed:
    """One distinct feed, shared by every tab with the same query and the same grant."""

    def __init__(self, feed: Mapping[str, Json], query: Query | None, grant: Grant, most_bytes: int = 0) -> None:
        self._fields: list[str] | None = feed.get("fields")
        self._totals: Json = feed.get("totals")
        self._query, self._grant = query, grant
        self._timed = {field for field, _test, operand in feed["where"] if ["now"] in placeholders(operand)}
        self._rows: list[Row] = []
        self._touched = False
        self._most_bytes = most_bytes
        self._sizes: dict[int, tuple[Row, int]] = {}
        self.is_cut = False
        self.stale = True
        self.shown: list[Json] = []

    def load(self, records: Records) -> None:
        query = self._query
        if query and self._totals:
            query = replace(query, limit=None)
        self._rows = query.run(records, self._grant) if query else []
        self.stale, self._touched = False, True

    def apply(self, change: Change) -> None:
        query = self._query
        if self.stale or query is None or change.collection != query.collection:
            return
        before, after = (
            row if row and self._grant.allows(row.data) and query.matches(row.data) else None
            for row in (change.before, change.after)
        )
        if not before and not after:
            return
        limit = None if self._totals else query.limit
        rows = [row for row in self._rows if row.data["id"] != change.record_id] if before else self._rows
        left_full_window = len(rows) < len(self._rows) == limit
        rows = query.ordered([*rows, after]) if after else rows
        # Whatever comes next beyond the window is unknown, so it may belong in the last place.
        if left_full_window and (
            not after or (rows[-1] is after and query.position(after) != query.position(self._rows[-1]))
        ):
            self.stale = True
        self._rows, self._touched = rows[:limit], True

    def misses_by_the_clock(self, change: Change) -> bool:
        """Whether only the time at which this feed was read keeps a written record out of it."""
        query, row = self._query, change.after
        if not self._timed or query is None or row is None or change.collection != query.collection:
            return False
        timeless = replace(query, where=tuple(each for each in query.where if each[0] not in self._timed))
        return self._grant.allows(row.data) and timeless.matches(row.data) and not query.matches(row.data)

    def take_patch(self) -> Json:
        """How `shown` has changed since the last time, or None."""
        if not self._touched:
            return None
        self._touched = False
        old, self.shown = (
            self.shown,
            self._summed() if self._totals else [self._visible(row) for row in self._fitting()],
        )
        if self._totals:
            return None if token(old) == token(self.shown) else {"all": self.shown}
        return _patch(old, self.shown)

    def _fitting(self) -> list[Row]:
        """The first rows, as far as its bytes go. Each is measured once."""
        if not self._most_bytes:
            return self._rows
        known, self._sizes, room = self._sizes, {}, self._most_bytes
        for row in self._rows:
            if not (measured := known.get(row.added)) or measured[0] is not row:
                measured = (
                    row,
                    len(json.dumps(self._visible(row), ensure_ascii=False).encode(errors="backslashreplace")),
                )
            if (room := room - measured[1]) < 0:
                break
            self._sizes[row.added] = measured
        self.is_cut = room < 0
        return self._rows[: len(self._sizes)]

    def _visible(self, row: Row) -> Json:
        if self._fields is None:
            return row.data
        return {name: row.data[name] for name in ("id", *self._fields) if name in row.data}

    def _summed(self) -> list[Json]:
        by, summed = self._totals["by"], self._totals.get("sum")
        groups: dict[str, Json] = {}
        for row in self._rows:
            value = row.data.get(by)
            group = groups.setdefault(token(value), {by: value, "count": 0, "sum": 0})
            group["count"] += 1
            if is_number(amount := row.data.get(summed)):
                group["sum"] += amount
        totals = list(groups.values())
        if self._query is None:
            return totals
        if (field := self._query.order.removeprefix("-")) in ("count", "sum"):
            totals.sort(key=lambda group: rank(group[field]), reverse=self._query.descending)
        return totals[: self._query.limit]


def _patch(old: list[Json], new: list[Json]) -> Json:
    previous = {record["id"]: record for record in old}
    kept, put = [], []
    for index, record in enumerate(new):
        before = previous.get(record["id"])
        if before is record or (before == record and repr(before) == repr(record)):
            kept.append(record["id"])
        else:
            put.append([index, record])
    staying = set(kept)
    if kept != [name for name in previous if name in staying]:
        return {"all": new}
    drop = [name for name in previous if name not in staying]
    return {"drop": drop, "put": put} if drop or put else None


def patched(records: list[Json], patch: Json) -> list[Json]:
    """What a browser does with a patch."""
    if "all" in patch:
        return list(patch["all"])
    dropped = set(patch["drop"])
    records = [record for record in records if record["id"] not in dropped]
    for index, record in patch["put"]:
        records.insert(index, record)
    return records
