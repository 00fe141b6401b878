"""Seeded inputs for a Bee: some made from its schema, and some by changing one part of a test's input.

They are candidates. The guest's validator has the last word, which is how patterns are honoured.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from random import Random

from apps.formats.files import Json
from apps.formats.honey import MAX_HONEY_DEPTH, forms, types_of
from apps.runtime.values import is_number, rank, token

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
_FORMATTED = [
    "2030-01-07",
    "2032-02-29",
    "09:30",
    "2030-01-07T09:30",
    "ann@example.org",
    "#a1b2c3",
    "12.50",
    "AB12",
    "123456",
]
_NUMBERS = [0, 1, 2, 3, -1, 7, 10, 100, 999, -50, 1_900_000_000_000]
_LETTERS = "abcXYZ019 -_.,"
# From this level down, extra items and optional fields are rare, so that a type that holds itself ends.
_SPARSE_DEPTH = 3
# Nested minimum sizes multiply, so one input stops growing at about this many values.
_MOST_VALUES = 2000
_LETTERS_FOR_A_VALUE = 10
_WIDE = 16
_AFIELD = 2000
DAY = 86_400_000
LATEST_DAYS = 2 * 366


def leaves(value: Json) -> Iterator[Json]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def field_of(form: Json, name: str) -> Json:
    return form.get("properties", {}).get(name, form.get("additionalProperties"))


def _width_of(form: Json) -> int:
    return len(form.get("properties", ())) + len(form.get("required", ()))


class InputMaker:
    def __init__(
        self,
        schemas: Mapping[str, Json],
        samples: list[Json],
        seed: str,
        hints: Sequence[Json] = (),
        most_values: int = _MOST_VALUES,
    ) -> None:
        """`hints` are texts and numbers at which something may change, such as the limits that a contract names."""
        self._schemas, self._samples, self._most_values = schemas, samples, most_values
        self._forms: dict[str | int, tuple[Json, list[tuple[Json, int]]]] = {}
        self._random = Random(seed)
        known = list(leaves(samples))
        self._texts = [leaf for leaf in known if isinstance(leaf, str)] or ["a"]
        self._numbers = [leaf for leaf in known if is_number(leaf)] or [1]
        self._text_hints = [hint for hint in hints if isinstance(hint, str)] or self._texts
        self._number_hints = [hint for hint in hints if is_number(hint)] or self._numbers
        self._room, self._is_afield = 0, False
        self._made: list[Json] = []
        """The texts and numbers of this input so far. Using one again brings about ties, which chance rarely does."""

    def reseed(self, seed: str) -> None:
        """What follows depends on the seed alone."""
        self._random.seed(seed)
        self._forms.clear()

    def next(self, schema: Json) -> Json:
        if self._samples and self._random.random() < 0.5:
            return self.vary(self._random.choice(self._samples), schema)
        self._room, self._made = self._most_values, []
        return self._make(schema, 0)

    def afield(self, schema: Json) -> Json:
        """With numbers far from the samples and the hints, for a type so small that `next` soon repeats itself."""
        self._room, self._made, self._is_afield = self._most_values, [], True
        made, self._is_afield = self._make(schema, 0), False
        return made

    def vary(self, value: Json, schema: Json) -> Json:
        self._room, self._made = self._most_values, list(leaves(value))
        for _change in range(self._random.choice([1, 1, 2, 3])):
            value = self._vary(value, schema)
        return value

    def time_near(self, now: int) -> int:
        """Often the same, and otherwise any hour of the next two years, or the last moment of one of their days."""
        later = now + self._random.randrange(LATEST_DAYS * 24) * 3_600_000
        return self._random.choice([now, now, later, later - later % DAY - 1])

    def planted(self, value: Json) -> Iterator[Json]:
        """The value with each hint in each place, in turn."""
        if isinstance(value, dict):
            yield from (value | {key: each} for key, item in value.items() for each in self.planted(item))
        elif isinstance(value, list):
            for at, item in enumerate(value[:8]):
                yield from ([*value[:at], each, *value[at + 1 :]] for each in self.planted(item))
        elif isinstance(value, str) or is_number(value):
            yield from self._text_hints if isinstance(value, str) else self._number_hints

    def _form(self, schema: Json) -> Json:
        """One of its alternatives. A wide type uses up room, so that no type makes an input slow to make."""
        key = schema.get("$ref") or id(schema)
        if key not in self._forms:
            options = [(form, _width_of(form) // _WIDE) for form in forms(schema, self._schemas)]
            # Holding the schema keeps its id from being used again.
            self._forms[key] = schema, options
            self._room -= len(options) // _WIDE
        form, room = self._random.choice(self._forms[key][1])
        self._room -= room
        return form

    def _vary(self, value: Json, schema: Json) -> Json:
        form = self._form(schema)
        if isinstance(value, dict) and value:
            key = self._random.choice(list(value))
            if child := field_of(form, key):
                return value | {key: self._vary(value[key], child)}
        if isinstance(value, list) and value and "items" in form:
            index = self._random.randrange(len(value))
            item, other = value[index], self._vary(value[index], form["items"])
            if self._random.random() < 0.15:
                return self._random.choice([value[::-1], value[index:] + value[:index], sorted(value, key=rank)])
            changed = self._random.choice([[], [item, item], [other], [other], [item, other], [other, item]])
            return value[:index] + changed + value[index + 1 :]
        if self._random.random() < 0.6 and not form.keys() & {"enum", "const"}:
            if isinstance(value, str):
                return self._edit(value)
            if is_number(value):
                step = self._random.choice([1, -1, 1, -1, 2, -2, value, -2 * value])
                return self._random.choice(
                    [value + step if abs(value) < 2**53 else 0, self._random.choice(self._number_hints)]
                )
        return self._make(schema, 1)

    def _edit(self, text: str) -> str:
        """Mostly from its own characters, so that it often still fits a pattern."""
        pick, start = self._random.choice, self._random.randrange(len(text) + 1)
        end = pick([start, start + 1, start + 1, self._random.randint(start, len(text))])
        piece, own = text[start:end], pick(text or "a")
        next_one = chr(min(max(ord(own) + pick([1, -1]), 32), 0xD7FF))
        new = pick(
            ["", piece * 2, piece[::-1], piece.swapcase(), own, next_one, pick(_LETTERS), pick(self._text_hints)]
        )
        return text[:start] + new + text[end:]

    def _size(self) -> int:
        """A length at or beside a hint."""
        hint = self._random.choice(self._number_hints)
        return max(0, int(hint) + self._random.choice([-1, 0, 0, 1])) if 0 <= hint <= 300 else 4

    def _make(self, schema: Json, depth: int) -> Json:
        self._room -= 1
        if self._room < 0 or depth > MAX_HONEY_DEPTH:
            return None
        pick, form = self._random.choice, self._form(schema)
        if "const" in form or "enum" in form:
            fixed = form["const"] if "const" in form else pick(form["enum"] or [None])
            self._room -= len(repr(fixed)) // 32
            return fixed
        kind = pick(types_of(form) or ["object"])
        if kind in ("string", "number", "integer"):
            self._made.append(self._text(form) if kind == "string" else self._number(form, whole=kind == "integer"))
            return self._made[-1]
        if kind == "boolean":
            return pick([True, False])
        if kind == "null":
            return None
        return self._list(form, depth) if kind == "array" else self._object(form, depth)

    def _extra(self, depth: int) -> int:
        return self._random.choice([0, 1, 2, 3, 6] if depth < _SPARSE_DEPTH else [0, 0, 0, 1])

    def _list(self, form: Json, depth: int) -> list[Json]:
        least, most = int(form.get("minItems", 0)), int(form.get("maxItems", _MOST_VALUES))
        size, chance = least + self._extra(depth), self._random.random()
        if chance < 0.1 and depth < _SPARSE_DEPTH:
            size = most if chance < 0.03 and "maxItems" in form else max(self._size(), least)
        size = min(size, most)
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
        fields = {name: field_of(form, name) for name in names}
        return {name: self._make(child, depth + 1) for name, child in fields.items() if child}

    def _text(self, form: Json) -> str:
        pick, known = self._random.choice, self._random.choice(self._texts)
        longest = _LETTERS_FOR_A_VALUE * self._most_values
        least, most = (min(int(form.get(key, 0)), longest) for key in ("minLength", "maxLength"))
        match self._random.randrange(10 if "pattern" in form else 8):
            case 8 | 9:
                text = pick(_FORMATTED)
            case 0:
                text = pick([known, known.upper(), known.lower(), f" {known} "])
            case 1:
                text = pick(_TEXTS)
            case 2:
                text = pick([*self._text_hints, known])
            case 3:
                text = pick([each for each in self._made[-8:] if isinstance(each, str)] or [known])
            case 4 | 5:
                text = self._edit(known)
            case _:
                letters = pick([_LETTERS, known or "a", known[:2] or "a", "".join(self._text_hints) or "a"])
                text = "".join(self._random.choices(letters, k=pick([1, 2, 3, 5, 8, self._size(), most or 40])))
        text = text[: most if "maxLength" in form else None].ljust(least, "x")
        self._room -= len(text) // 32
        return text

    def _number(self, form: Json, *, whole: bool) -> Json:
        pick = self._random.choice
        low, high = form.get("minimum", -math.inf), form.get("maximum", math.inf)
        if whole:
            low, high = math.ceil(low) if "minimum" in form else low, math.floor(high) if "maximum" in form else high
        if self._is_afield:
            start = min(max(low, -_AFIELD), high - _AFIELD) if low < high - _AFIELD else low
            far = start + self._random.random() * (min(high, start + 2 * _AFIELD) - start)
            return min(max(round(far) if whole else round(far, 2), low), high)
        edges = [edge for edge in (low, high) if math.isfinite(edge)]
        again = [each for each in self._made[-8:] if is_number(each)]
        near = pick([edges or _NUMBERS, _NUMBERS, self._numbers, self._number_hints, again or self._number_hints])
        number: float = pick(near) + pick([0, 0, 0, 0, 1, -1])
        if (chance := self._random.random()) < 0.3:
            span = pick([5, 12, 40, 200, 2000])
            number = self._random.randint(-span if low < 0 and chance < 0.1 else 0, span)
        elif len(edges) == 2 and chance < 0.45:
            number = round(low / 2 + self._random.random() * (high / 2 - low / 2), 2) * 2
        elif not whole:
            number += pick([0, 0, 0, 0, 0.5, -0.5, 0.25, 0.01])
        return min(max(round(number) if whole else number, low), high)
