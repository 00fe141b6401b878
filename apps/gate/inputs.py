"""Seeded inputs for a Bee: some made from its schema, and some by changing one part of a test's input.

They are candidates. The guest's validator has the last word, which is how patterns are honoured.
"""

import copy
import math
from collections.abc import Iterator, Mapping
from random import Random

from apps.formats.files import Json
from apps.formats.honey import forms, types_of
from apps.runtime.values import is_number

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
_DEEPEST = 6


def _leaves(value: Json) -> Iterator[Json]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value


class InputMaker:
    def __init__(self, schemas: Mapping[str, Json], samples: list[Json], seed: str) -> None:
        self._schemas, self._samples = schemas, samples
        self._random = Random(seed)
        leaves = list(_leaves(samples))
        self._texts = [leaf for leaf in leaves if isinstance(leaf, str)] or ["a"]
        self._numbers = [leaf for leaf in leaves if is_number(leaf)] or [1]

    def next(self, schema: Json) -> Json:
        if self._samples and self._random.random() < 0.5:
            return self._vary(copy.deepcopy(self._random.choice(self._samples)), schema)
        return self._make(schema, 0)

    def _vary(self, value: Json, schema: Json) -> Json:
        form = self._random.choice(forms(schema, self._schemas))
        if isinstance(value, dict) and value and "properties" in form:
            key = self._random.choice(list(value))
            if key in form["properties"]:
                return value | {key: self._vary(value[key], form["properties"][key])}
        if isinstance(value, list) and value and "items" in form:
            index = self._random.randrange(len(value))
            changed = self._random.choice([[], [value[index]] * 2, [self._vary(value[index], form["items"])]])
            return value[:index] + changed + value[index + 1 :]
        return self._make(schema, 1)

    def _make(self, schema: Json, depth: int) -> Json:
        pick, form = self._random.choice, self._random.choice(forms(schema, self._schemas))
        if "const" in form or "enum" in form:
            return form["const"] if "const" in form else pick(form["enum"] or [None])
        kind = pick(types_of(form))
        if kind == "string":
            return self._text(form)
        if kind in ("number", "integer"):
            return self._number(form, whole=kind == "integer")
        if kind == "boolean":
            return pick([True, False])
        if kind == "null" or depth > _DEEPEST:
            return None
        extra = pick([0, 1, 2, 3, 6]) if depth < 3 else 0
        if kind == "array":
            size = min(min(int(form.get("minItems", 0)), 400 >> depth) + extra, int(form.get("maxItems", 1000)))
            return [self._make(form["items"], depth + 1) for _ in range(size)]
        others = form.get("additionalProperties")
        fields = {pick(self._texts + _TEXTS): others for _ in range(extra)} if others else {}
        for name, child in form.get("properties", {}).items():
            if name in form.get("required", []) or (depth < 3 and pick([True, False])):
                fields[name] = child
        return {name: self._make(child, depth + 1) for name, child in fields.items()}

    def _text(self, form: Json) -> str:
        pick, known = self._random.choice, self._random.choice(self._texts)
        least, most = min(int(form.get("minLength", 0)), 2000), min(int(form.get("maxLength", 40)), 2000)
        at = self._random.randrange(len(known) + 1)
        text = pick(
            [
                known,
                pick(_TEXTS),
                pick([known.upper(), known.lower(), f" {known} "]),
                known[:at] + pick(_LETTERS) + known[at + 1 :],
                "".join(self._random.choices(_LETTERS, k=pick([1, 3, 8, most]))),
            ]
        )
        return text[: form.get("maxLength") and most].ljust(least, "x")

    def _number(self, form: Json, *, whole: bool) -> Json:
        pick = self._random.choice
        low, high = form.get("minimum", -math.inf), form.get("maximum", math.inf)
        edges = [edge for edge in (low, high) if math.isfinite(edge)]
        number: float = pick([*edges, pick(_NUMBERS), pick(self._numbers), pick(self._numbers) + pick([-1, 1])])
        if len(edges) == 2 and pick([True, False]):
            number = round(low / 2 + self._random.random() * (high / 2 - low / 2), 2) * 2
        elif not whole:
            number += pick([0, 0, 0.5, 0.01])
        return min(max(round(number) if whole else number, low), high)
