"""What a live app holds of one person. Its project must be in scope."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from apps.formats.checks import linked_fields
from apps.formats.files import Json
from apps.hives.models import Hive, Record, WaitingRun
from apps.hives.programs import Compiled, compiled
from apps.hives.statements import text
from apps.hives.storage import DatabaseStorage
from apps.projects.fields import mentioning
from apps.releases.history import last_release_with, storing_releases
from apps.runtime.access import EVERYTHING, Grant, resolve, rules_for
from apps.runtime.query import Query
from apps.runtime.storage import Row, Run
from apps.runtime.values import token


def _people_in(record: Json, field: str) -> set[str]:
    held = record.get(field)
    return {each for each in (held if isinstance(held, list) else [held]) if each and isinstance(each, str)}


@dataclass
class Holdings:
    hive: Hive
    ids: frozenset[str]
    """All that they have gone by."""

    @cached_property
    def storage(self) -> DatabaseStorage:
        return DatabaseStorage(self.hive)

    @cached_property
    def shelves(self) -> dict[str, "Shelf"]:
        """With the collections that only an earlier release has."""
        releases = storing_releases(self.hive)
        return {name: Shelf(self, name, compiled(self.hive.project_id, each)) for name, each in releases.items()}

    def shelf(self, name: str) -> "Shelf":
        """Also of a removed collection, of which only copies for an undo are left."""
        if name in self.shelves:
            return self.shelves[name]
        return Shelf(self, name, compiled(self.hive.project_id, last_release_with(self.hive, name)))

    def runs(self) -> list[Run]:
        """Those that name them."""
        found = WaitingRun.objects.filter(mentioning("content", self.ids), hive=self.hive).order_by("number")
        return [Run(each.number, each.content["state"], each.due, frozenset(each.content["keys"])) for each in found]


class Shelf:
    """Their share of one collection."""

    def __init__(self, holdings: Holdings, name: str, release: Compiled) -> None:
        self.name, self.release = name, release
        self._hive, self._ids, self._storage = holdings.hive, holdings.ids, holdings.storage
        self._access = release.app.plan["data"][name]
        self._circles: dict[tuple[str, str], set[str]] = {}

    def naming(self) -> list[Row]:
        found = Record.objects.filter(mentioning("data", self._ids), hive=self._hive, collection=self.name)
        return list(map(Row._make, found.order_by("added").values_list("added", "data")))

    def readable(self, role: str) -> list[Row]:
        """The records that name them and that the rules show them, and any others that are theirs alone."""
        grants = self._grants("read", role)
        shown = [row for row in self.naming() if any(grant.allows(row.data) for grant in grants)]
        return sorted({row.added: row for row in shown + self.private()}.values())

    def private(self) -> list[Row]:
        grants = [] if self._is_read_by_a_role else self._grants("read", "signedIn")
        rows = {row.added: row for grant in grants for row in Query(self.name).run(self._storage, grant)}
        return [row for row in rows.values() if self.is_private(row.data)]

    def is_private(self, record: Json) -> bool:
        """Nobody else may read it, and it is no mere thing that they were shown, such as a course's lesson."""
        if self._is_read_by_a_role or not (readers := set(self._readers(record))) or readers - self._ids:
            return False
        return any(each in text(record) for each in self._ids) or any(each.allows(record) for each in self._may_change)

    @property
    def _is_read_by_a_role(self) -> bool:
        return any(isinstance(rule, str) for rule in self._access["read"])

    @cached_property
    def _may_change(self) -> list[Grant]:
        return self._grants("change", "signedIn")

    def _grants(self, act: str, role: str) -> list[Grant]:
        rules = rules_for(self._access, act)
        return [resolve(rules, {"id": each, "role": role}, self._storage) for each in self._ids]

    def _readers(self, record: Json) -> Iterator[str]:
        for rule in self._access["read"]:
            yield from self._circle(rule, record) if "via" in rule else _people_in(record, rule["own"])

    def _circle(self, rule: Json, record: Json) -> set[str]:
        """Everyone whom a `via` rule lets in."""
        here, there = linked_fields(rule)
        if (value := record.get(here)) is None:
            return set()
        if (key := (token(rule), token(value))) not in self._circles:
            rows = Query(rule["via"], ((there, "is", value),)).run(self._storage, EVERYTHING)
            self._circles[key] = {person for row in rows for person in _people_in(row.data, rule["own"])}
        return self._circles[key]
