"""Makes a counterexample small, by taking any simpler value that still shows the fault."""

import json
import math
from collections.abc import Callable, Iterator
from typing import TypeVar

from apps.formats.files import Json
from apps.runtime.values import is_number, token

Sized = TypeVar("Sized", str, list[Json])

_MOST_TRIES = 400


def _shorter(items: Sized) -> Iterator[Sized]:
    size = len(items)
    while size:
        yield from (items[:start] + items[start + size :] for start in range(0, len(items), size))
        size //= 2


def _smaller(number: float) -> Iterator[float]:
    yield from (0, 1, abs(number), math.trunc(number), round(number, 1), round(number, 2))
    step = math.trunc(number)
    while step := math.trunc(step / 2):
        yield number - step


def _simpler(value: Json) -> Iterator[Json]:
    """The boldest cuts come first."""
    if isinstance(value, dict):
        yield from ({name: item for name, item in value.items() if name != key} for key in value)
        yield from (value | {key: each} for key, item in value.items() for each in _simpler(item))
    elif isinstance(value, list):
        yield from _shorter(value)
        yield from ([*value[:at], each, *value[at + 1 :]] for at, item in enumerate(value) for each in _simpler(item))
    elif isinstance(value, str):
        yield "a" * len(value)
        yield from _shorter(value)
    elif is_number(value):
        yield from (each for each in _smaller(value) if abs(each) <= abs(value))
    elif value is True:
        yield False


def size_of(value: Json) -> int:
    return len(json.dumps(value))


def shrink(value: Json, still_fails: Callable[[Json], bool], tries: int = _MOST_TRIES) -> Json:
    """`still_fails` must be false for a value that does not fit its type. It is called at most `tries` times."""
    seen = {token(value)}
    while True:
        for candidate in _simpler(value):
            if len(seen) > tries:
                return value
            if (key := token(candidate)) not in seen:
                seen.add(key)
                if size_of(candidate) <= size_of(value) and still_fails(candidate):
                    value = candidate
                    break
        else:
            return value
