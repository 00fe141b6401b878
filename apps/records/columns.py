"""A stored type as a table: one column for each field. The form, the list and CSV files all use it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from apps.formats.evolution import Type
from apps.formats.files import Json
from apps.formats.honey import forms, types_of
from apps.formats.sentences import spoken

ABSENT: Json = object()
"""The value of a field that a record does not have."""

_KINDS = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}
# No date since 1973 is a smaller number of ms, and few counts or amounts are larger.
SMALLEST_TIME = 10**11
_SURELY_TIME = re.compile(r"\b(at|date|timestamp)\n|\b(1970|epoch)\b")
_MAYBE_TIME = re.compile(
    r"\b(ms|milliseconds|time|when|date|day|on|due|deadline|starts?|ends?|from|to|until|since|expires|expiry|birthday"
    r"|born|opens|closes|slot|sent|seen|paid|last|next|[a-z]+ed)\b"
)


class Time(Enum):
    """The format has no type for times, so a number's name and description are all that can say it is one."""

    NO = auto()
    MAYBE = auto()
    SURELY = auto()


@dataclass(frozen=True)
class Column:
    name: str
    kinds: frozenset[str]
    """JSON's own: an integer is a number."""
    required: bool = False
    description: str = ""
    choices: tuple[Json, ...] = ()
    """Empty unless the type lists every value."""
    time: Time = Time.NO
    item: "Column | None" = None

    @property
    def label(self) -> str:
        return spoken(self.name).capitalize()

    @cached_property
    def kind(self) -> str:
        """Its one kind besides null, or "" if it has several."""
        kinds = self.kinds - {"null"}
        return next(iter(kinds)) if len(kinds) == 1 else ""

    @property
    def blank(self) -> Json:
        """What it holds when it is left empty."""
        empty: dict[str, Json] = {"null": None, "string": "", "array": []}
        return next((value for kind, value in empty.items() if self.required and kind in self.kinds), ABSENT)


def kind_of(value: Json) -> str:
    return _KINDS.get(type(value), "null")


def _listed(option: Json) -> list[Json]:
    return [option["const"]] if "const" in option else list(option.get("enum", []))


def _time(name: str, description: str, options: list[Json]) -> Time:
    words = f"{spoken(name)}\n{' '.join(description.lower().split())}"
    if all(option.get("maximum", SMALLEST_TIME) < SMALLEST_TIME for option in options if option.get("type") != "null"):
        return Time.NO
    return Time.SURELY if _SURELY_TIME.search(words) else Time.MAYBE if _MAYBE_TIME.search(words) else Time.NO


def _column(name: str, places: list[Json], schemas: Mapping[str, Json], required: bool, *, outer: bool) -> Column:
    options = [form for place in places for form in forms(place, schemas)]
    listed = [value for option in options for value in _listed(option)]
    free = {kind.replace("integer", "number") for each in options if not _listed(each) for kind in types_of(each)}
    kinds = frozenset(free | set(map(kind_of, listed)))
    description = next((each["description"] for each in places + options if "description" in each), "")
    items = [option["items"] for option in options if "items" in option]
    return Column(
        name,
        kinds,
        required,
        description,
        choices=() if free - {"null"} else tuple(listed),
        time=_time(name, description, options) if free - {"null"} == {"number"} else Time.NO,
        item=_column(name, items, schemas, False, outer=False) if outer and items else None,
    )


class Table:
    """`id` comes first. A type that takes fields of any name has one more column, which holds all of those."""

    def __init__(self, stored: Type) -> None:
        shapes = forms(stored.schemas[stored.name], stored.schemas)
        self.columns = {"id": Column("id", frozenset({"string"}))}
        for name in dict.fromkeys(name for shape in shapes for name in shape["properties"] if name != "id"):
            places = [shape["properties"][name] for shape in shapes if name in shape["properties"]]
            required = all(name in shape.get("required", []) for shape in shapes)
            self.columns[name] = _column(name, places, stored.schemas, required, outer=True)
        self._named, self._rest = set(self.columns), None
        if any(shape.get("additionalProperties") for shape in shapes):
            self._rest = "other fields"
            while self._rest in self._named:
                self._rest += "*"
            self.columns[self._rest] = Column(self._rest, frozenset({"object"}))

    def values(self, record: Json) -> dict[str, Json]:
        """By column."""
        values = {name: record.get(name, ABSENT) for name in self.columns}
        if self._rest:
            values[self._rest] = {name: value for name, value in record.items() if name not in self._named} or ABSENT
        return values

    def record(self, values: Mapping[str, Json]) -> Json:
        record = {name: value for name, value in values.items() if value is not ABSENT}
        if self._rest and isinstance(record.get(self._rest), dict):
            rest = record.pop(self._rest)
            record |= {name: value for name, value in rest.items() if name not in self._named}
        return record
