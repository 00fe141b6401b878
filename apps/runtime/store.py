"""The `store.*` System Bees, under the access rules. A step that fails writes nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from apps.formats.files import Json
from apps.runtime.access import EVERYTHING, Grant, resolve, rules_for
from apps.runtime.overlay import Overlay
from apps.runtime.query import Query
from apps.runtime.refusal import Refusal
from apps.runtime.storage import Row
from apps.runtime.values import is_number
from apps.wording import english

MAX_ID_LENGTH = 200


def _invalid(detail: str) -> Refusal:
    return Refusal("invalid", english("Something went wrong in this app, and nothing was changed."), detail)


def _forbidden() -> Refusal:
    return Refusal("forbidden", english("You are not allowed to do that."))


@dataclass
class StoreStep:
    overlay: Overlay
    collection: str
    access: Mapping[str, Json]
    user: Json
    """None when the step runs as the app."""
    new_id: Callable[[], str]
    room: int
    """The most records that the overlay may add."""

    def run(self, alias: str, given: Json) -> Json:
        """`result`, and for a step that writes, the records `written`."""
        act = {
            "store.add": self._add,
            "store.get": self._get,
            "store.find": self._find,
            "store.put": self._put,
            "store.update": self._update,
            "store.remove": self._remove,
        }[alias]
        mark = self.overlay.mark()
        try:
            return act(given)
        except Refusal as refusal:
            self.overlay.undo(mark)
            return {"error": refusal.error}

    def _grant(self, act: str) -> Grant:
        return EVERYTHING if self.user is None else resolve(rules_for(self.access, act), self.user, self.overlay)

    def _require(self, act: str, records: list[Json]) -> None:
        if records and not all(map(self._grant(act).allows, records)):
            raise _forbidden()

    def _select(self, given: Json, order: str = "added", limit: int | None = None) -> list[Row]:
        if "id" not in given:
            # A condition with no value came from an optional placeholder.
            where = [
                (each["field"], each["operator"], each["value"]) for each in given.get("where", []) if "value" in each
            ]
        else:
            where = [("id", "is", given["id"])]
        return Query(self.collection, tuple(where), order, limit).run(self.overlay, self._grant("read"))

    def _targets(self, given: Json, *, needed: bool, limit: int | None = None) -> list[Row]:
        rows = self._select(given, limit=limit) if given.keys() & {"id", "where"} else []
        if not rows and (needed or "where" not in given):
            raise Refusal("not_found", english("That could not be found. It may have been removed."))
        return rows

    def _get(self, given: Json) -> Json:
        return {"result": {"record": self._targets(given, needed=True, limit=1)[0].data}}

    def _find(self, given: Json) -> Json:
        order, limit = given.get("orderBy", "added"), given.get("limit")
        if not isinstance(order, str) or not (limit is None or (is_number(limit) and limit >= 0)):
            raise _invalid("store.find needs text in “orderBy” and a number of 0 or more in “limit”.")
        rows = self._select(given, order, None if limit is None else int(min(limit, 10**9)))
        return {"result": {"records": [row.data for row in rows], "count": len(rows)}}

    def _save(self, records: Json, *, replace: bool) -> list[Json]:
        if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
            raise _invalid(english("A record must be an object."))
        if not all(isinstance(record.get("id", ""), str) for record in records):
            raise _invalid(english("A record's id must be text."))
        if any(len(record.get("id", "")) > MAX_ID_LENGTH for record in records):
            raise Refusal("invalid", english("That name is too long: the limit is %(limit)s.", limit=MAX_ID_LENGTH))
        old = [row.data for record in records if "id" in record and (row := self._row(record["id"]))]
        self._require("read", old)
        if old and not replace:
            raise Refusal("exists", english("That already exists."))
        self._require("change", old)
        saved, existing = [], {record["id"] for record in old}
        for record in records:
            before = self._row(record["id"]) if "id" in record else None
            saved.append(record if "id" in record else {"id": self.new_id(), **record})
            self.overlay.write(self.collection, saved[-1]["id"], before, saved[-1])
        self._require("change", [record for record in saved if record["id"] in existing])
        self._require("add", added := [record for record in saved if record["id"] not in existing])
        if added and self.overlay.records_added > self.room:
            raise Refusal("quota", english("This app has no room for more. Remove something, or tell its owner."))
        return saved

    def _row(self, record_id: str) -> Row | None:
        return self.overlay.record(self.collection, record_id)

    def _add(self, given: Json) -> Json:
        saved = self._save([given.get("record")], replace=False)
        return {"result": {"record": saved[0]}, "written": saved}

    def _put(self, given: Json) -> Json:
        saved = self._save(given["records"] if "records" in given else [given.get("record")], replace=True)
        return {"result": {"records": saved} if "records" in given else {"record": saved[0]}, "written": saved}

    def _update(self, given: Json) -> Json:
        rows, fields = self._targets(given, needed=False), given.get("set")
        if not isinstance(fields, dict) or any(fields.get("id", row.data["id"]) != row.data["id"] for row in rows):
            raise _invalid("“set” must be an object, and cannot change a record's id.")
        self._require("change", [row.data for row in rows])
        saved = [row.data | fields for row in rows]
        for row, record in zip(rows, saved, strict=True):
            self.overlay.write(self.collection, record["id"], row, record)
        self._require("change", saved)
        return {"result": {"count": len(rows)}, "written": saved}

    def _remove(self, given: Json) -> Json:
        rows = self._targets(given, needed=False)
        self._require("change", [row.data for row in rows])
        for row in rows:
            self.overlay.write(self.collection, row.data["id"], row, None)
        return {"result": {"count": len(rows)}, "written": []}
