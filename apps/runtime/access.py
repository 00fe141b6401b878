"""The plan's access rules. A person's rules resolve to a Grant, which then judges records with no further reads."""

from collections.abc import Mapping
from dataclasses import dataclass

from apps.formats.checks import linked_fields
from apps.formats.files import Json
from apps.formats.shapes import ROLES
from apps.runtime.storage import Entries, Records
from apps.runtime.values import is_indexed, token


def has_role(user: Json, role: str) -> bool:
    return ROLES.index(user["role"]) >= ROLES.index(role)


def names(record: Json, field: str, user_id: str) -> bool:
    held = record.get(field)
    return held == user_id or (isinstance(held, list) and user_id in held)


@dataclass(frozen=True)
class Grant:
    """People with equal grants may see the same records, and so can share a feed."""

    everything: bool = False
    owned: frozenset[tuple[str, str]] = frozenset()
    """(field, user id): the record names this person."""
    linked: frozenset[tuple[str, str]] = frozenset()
    """(field, token): the record holds this value."""
    linked_fields: frozenset[str] = frozenset()
    indexed: bool = True

    def allows(self, record: Json) -> bool:
        return (
            self.everything
            or any(names(record, field, user_id) for field, user_id in self.owned)
            or any((field, token(record.get(field))) in self.linked for field in self.linked_fields)
        )

    def entries(self) -> Entries | None:
        """Index entries that cover every allowed record, if there are such."""
        if self.everything or not self.indexed:
            return None
        return self.linked | {(field, token(user_id)) for field, user_id in self.owned}


EVERYTHING = Grant(everything=True)


def resolve(rules: list[Json], user: Json, records: Records) -> Grant:
    if any(isinstance(rule, str) and has_role(user, rule) for rule in rules):
        return EVERYTHING
    owned, linked, indexed = set(), set(), True
    for rule in (rule for rule in rules if isinstance(rule, dict)):
        if "via" not in rule:
            owned.add((rule["own"], user["id"]))
            continue
        here, there = linked_fields(rule)
        if rule["own"] == "id":
            rows = list(filter(None, [records.record(rule["via"], user["id"])]))
        else:
            rows = list(records.scan(rule["via"], [(rule["own"], token(user["id"]))], newest_first=False))
        for row in rows:
            if names(row.data, rule["own"], user["id"]) and (value := row.data.get(there)) is not None:
                linked.add((here, token(value)))
                indexed = indexed and is_indexed(value)
    return Grant(False, frozenset(owned), frozenset(linked), frozenset(field for field, _token in linked), indexed)


def rules_for(access: Mapping[str, Json], act: str) -> list[Json]:
    """`act` is read, change or add."""
    return list(access.get(act, access["change"]))
