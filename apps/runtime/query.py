"""The one definition of `where`, search and order. Indexes only narrow the candidates."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from apps.formats.files import Json
from apps.runtime.access import Grant
from apps.runtime.storage import Entries, Records, Row
from apps.runtime.values import is_indexed, is_number, rank, token

Condition = tuple[str, str, Json]

_COMPARISONS = {"lt": operator.lt, "lte": operator.le, "gt": operator.gt, "gte": operator.ge}
_MOST_ENTRIES = 200


def holds(held: Json, test: str, wanted: Json) -> bool:
    """A missing field is null. Only two numbers or two texts can be compared."""
    if test in ("is", "not"):
        return (token(held) == token(wanted)) == (test == "is")
    if test in ("in", "contains"):
        items, item = (wanted, held) if test == "in" else (held, wanted)
        return isinstance(items, list) and token(item) in map(token, items)
    comparable = (is_number(held) and is_number(wanted)) or (isinstance(held, str) and isinstance(wanted, str))
    return comparable and _COMPARISONS[test](rank(held), rank(wanted))


@dataclass(frozen=True)
class Query:
    collection: str
    where: tuple[Condition, ...] = ()
    order: str = "added"
    limit: int | None = None
    words: tuple[str, ...] = ()
    """Each must occur, case-folded, in one of `searched`."""
    searched: tuple[str, ...] = ()

    @property
    def descending(self) -> bool:
        return self.order.startswith("-")

    def matches(self, record: Json) -> bool:
        if not all(holds(record.get(field), test, wanted) for field, test, wanted in self.where):
            return False
        if not self.words:
            return True
        held = (record.get(field) for field in self.searched)
        values = (item for value in held for item in (value if isinstance(value, list) else [value]))
        text = "\n".join(str(value) for value in values if isinstance(value, str) or is_number(value)).casefold()
        return all(word in text for word in self.words)

    def position(self, row: Row) -> Json:
        field = self.order.removeprefix("-")
        return row.added if field == "added" else (rank(row.data.get(field)), row.added)

    def ordered(self, rows: Iterable[Row]) -> list[Row]:
        return sorted(rows, key=self.position, reverse=self.descending)

    def _narrowings(self, grant: Grant) -> Iterator[Entries]:
        if (entries := grant.entries()) is not None:
            yield entries
        for field, test, wanted in sorted(self.where, key=lambda condition: isinstance(condition[2], bool)):
            values = wanted if test == "in" and isinstance(wanted, list) else [wanted]
            if test in ("is", "in", "contains") and all(is_indexed(value) for value in values):
                yield {(field, token(value)) for value in values}

    def _candidates(self, records: Records, grant: Grant) -> Iterable[Row]:
        usable = [entries for entries in self._narrowings(grant) if len(entries) <= _MOST_ENTRIES]
        if not all(usable):
            return []
        if by_id := [entries for entries in usable if all(field == "id" for field, _token in entries)]:
            ids = [value[1:] for _field, value in min(by_id, key=len) if value.startswith("'")]
            return self.ordered(filter(None, (records.record(self.collection, each) for each in ids)))
        among = min((each for each in usable if all(field != "id" for field, _token in each)), key=len, default=None)
        return records.scan(self.collection, among, newest_first=self.descending)

    def run(self, records: Records, grant: Grant) -> list[Row]:
        rows = (row for row in self._candidates(records, grant) if grant.allows(row.data) and self.matches(row.data))
        return list(islice(rows if self.order in ("added", "-added") else self.ordered(rows), self.limit))
