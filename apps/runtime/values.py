"""Equality and order for JSON values. Python's own would take True for 1."""

import json
from collections.abc import Iterator

from apps.formats.files import Json
from apps.formats.uploads import files_in

_LONGEST_INDEXED = 200


def token(value: Json) -> str:
    """Text that is the same for exactly the equal values."""
    if isinstance(value, str):
        return f"'{value}"
    return json.dumps(_with_whole_numbers(value), sort_keys=True)


def same(first: Json, second: Json) -> bool:
    """Whether their tokens are equal, mostly without making them."""
    return bool(first == second) and (first is second or repr(first) == repr(second) or token(first) == token(second))


def _with_whole_numbers(value: Json) -> Json:
    """JSON has one kind of number, so 2.0 is 2 at any depth."""
    if isinstance(value, dict):
        return {key: _with_whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_whole_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def is_number(value: Json) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def rank(value: Json) -> tuple[int, Json]:
    """A sort key: nothing, then booleans, numbers, text without regard to case, and the rest."""
    if value is None:
        return 0, 0
    if isinstance(value, bool):
        return 1, value
    if is_number(value):
        return 2, value
    return (3, (value.casefold(), value)) if isinstance(value, str) else (4, token(value))


def is_indexed(value: Json) -> bool:
    return isinstance(value, int | float) or (isinstance(value, str) and len(value) <= _LONGEST_INDEXED)


def file_entry(file_id: str) -> tuple[str, str]:
    return "$file", token(file_id)


def index_entries(record: Json) -> Iterator[tuple[str, str]]:
    """The (field, token) pairs by which a record can be found: each short value and item of a list, and each file."""
    for name, held in record.items():
        for value in held if isinstance(held, list) else [held]:
            if name != "id" and is_indexed(value):
                yield name, token(value)
    yield from (file_entry(each["id"]) for each in files_in(record))
