"""Seeded inputs for a Bee: some made from its schema, and some by changing one part of a test's input.

They are candidates. The guest's validator has the last word, which is how patterns are honoured.
"""

import math
from collections.abc import Iterator, Mapping
from random import Random

from apps.formats.files import Json
from apps.formats.honey import MAX_HONEY_DEPTH, forms, types_of
from apps.runtime.values import is_number, token

_TEXTS = [
    "",
    " ",
    "a",
    "A",
    "0",
    "  two words  ",
    "Two  Words",
    "line\nbreak",
    "é",
    "你好",
    "🐝",
    "<b>&\"'",
    "constructor",
]
_NUMBERS = [0, 1, 2, 3, -1, 7, 10, 100, 999, -50, 1_900_000_000_000]
_LETTERS = "abcXYZ019 -_.,"
# From this level down, extra items and optional fields are rare, so that a type that holds itself ends.
_SPARSE_DEPTH = 3
# Nested minimum sizes multiply, so one input stops growing at about this many values.
_MOST_VALUES = 2000
_LONGEST_TEXT = 20_000


def _leaves(value: Json) -> Iterator[Json]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value


def _field(form: Json, name: str) -> Json:
    return form.get("properties", {}).get(name, form.get("additionalProperties"))


class InputMaker:
    def __init__(self, schemas: Mapping[str, Json], samples: list[Json], seed: str) -> None:
        self._schemas, self._samples = schemas, samples
        self._random = Random(seed)
        leaves = list(_leaves(samples))
        self._texts = [leaf for leaf in leaves if isinstance(leaf, str)] or ["a"]
        self._numbers = [leaf for leaf in leaves if is_number(leaf)] or [1]
        self._room = 0

    def next(self, schema: Json) -> Json:
        self._room = _MOST_VALUES
        if self._samples and self._random.random() < 0.5:
            return self._vary(self._random.choice(self._samples), schema)
        return self._make(schema, 0)

    def _vary(self, value: Json, schema: Json) -> Json:
        form = self._random.choice(forms(schema, self._schemas))
        if isinstance(value, dict) and value:
            key = self._random.choice(list(value))
            if child := _field(form, key):
                return value | {key: self._vary(value[key], child)}
        if isinstance(value, list) and value and "items" in form:
            index = self._random.randrange(len(value))
            changed = self._random.choice([[], [value[index]] * 2, [self._vary(value[index], form["items"])]])
            return value[:index] + changed + value[index + 1 :]
        return self._make(schema, 1)

    def _make(self, schema: Json, depth: int) -> Json:
        self._room -= 1
        if self._room < 0 or depth > MAX_HONEY_DEPTH:
            return None
        pick, form = self._random.choice, self._random.choice(forms(schema, self._schemas))
        if "const" in form or "enum" in form:
            return form["const"] if "const" in form else pick(form["enum"] or [None])
        kind = pick(types_of(form) or ["object"])
        if kind == "string":
            return self._text(form)
        if kind in ("number", "integer"):
            return self._number(form, whole=kind == "integer")
        if kind == "boolean":
            return pick([True, False])
        if kind == "null":
            return None
        return self._list(form, depth) if kind == "array" else self._object(form, depth)

    def _extra(self, depth: int) -> int:
        return self._random.choice([0, 1, 2, 3, 6] if depth < _SPARSE_DEPTH else [0, 0, 0, 1])

    def _list(self, form: Json, depth: int) -> list[Json]:
        least, most = int(form.get("minItems", 0)), int(form.get("maxItems", _MOST_VALUES))
        size = most if "maxItems" in form and self._random.random() < 0.15 else min(least + self._extra(depth), most)
        items: dict[str | int, Json] = {}
        for attempt in range(size * 10):
            if len(items) == size or self._room < 0 or "items" not in form:
                break
            item = self._make(form["items"], depth + 1)
            items[token(item) if form.get("uniqueItems") else attempt] = item
        return list(items.values())

    def _object(self, form: Json, depth: int) -> dict[str, Json]:
        names = [name for name in form.get("properties", {}) if self._extra(depth) % 2] + form.get("required", [])
        if form.get("additionalProperties"):
            names += self._random.choices(self._texts + _TEXTS, k=self._extra(depth))
        fields = {name: _field(form, name) for name in names}
        return {name: self._make(child, depth + 1) for name, child in fields.items() if child}

    def _text(self, form: Json) -> str:
        pick, known = self._random.choice, self._random.choice(self._texts)
        least, most = (min(int(form.get(key, 0)), _LONGEST_TEXT) for key in ("minLength", "maxLength"))
        at = self._random.randrange(len(known) + 1)
        text = pick(
            [
                known,
                pick(_TEXTS),
                pick([known.upper(), known.lower(), f" {known} "]),
                known[:at] + pick(_LETTERS) + known[at + 1 :],
                "".join(self._random.choices(_LETTERS, k=pick([1, 3, 8, most or 40]))),
            ]
        )
        text = text[: most if "maxLength" in form else None].ljust(least, "x")
        self._room -= len(text) // 32
        return text

    def _number(self, form: Json, *, whole: bool) -> Json:
        pick = self._random.choice
        low, high = form.get("minimum", -math.inf), form.get("maximum", math.inf)
        if whole:
            low, high = math.ceil(low) if "minimum" in form else low, math.floor(high) if "maximum" in form else high
        edges = [edge for edge in (low, high) if math.isfinite(edge)]
        number: float = pick([*edges, pick(_NUMBERS), pick(self._numbers), pick(self._numbers) + pick([-1, 1])])
        if len(edges) == 2 and pick([True, False]):
            number = round(low / 2 + self._random.random() * (high / 2 - low / 2), 2) * 2
        elif not whole:
            number += pick([0, 0, 0.5, 0.01])
        return min(max(round(number) if whole else number, low), high)
