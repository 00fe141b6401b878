"""Text and JSON as people save them, and refusals that name the file and the field."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from apps.formats.files import text_of
from apps.wording import _

_DEEPEST = 32
_MOST_VALUES = 20_000
"""In one file. Each may cost several errors, and pydantic collects them all before it reports one."""

S = TypeVar("S", bound=BaseModel)


class InvalidPackage(Exception):
    def __init__(self, file: str, field: str, problem: str) -> None:
        super().__init__(": ".join(part for part in (file, field, problem) if part))
        self.file, self.field, self.problem = file, field, problem


def field_name(path: Sequence[str | int]) -> str:
    """Such as `seats[2].role`."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")


def plain_text(file: str, content: str | bytes) -> str:
    """Without a byte order mark, and with one kind of line end."""
    with suppress(UnicodeError):
        saved = content if isinstance(content, bytes) else content.removeprefix("\ufeff").encode("utf-8-sig")
        if "\0" not in (text := text_of(saved)):
            return text
    raise InvalidPackage(file, "", _("This is not UTF-8 text. Save it again as UTF-8."))


def json_object(file: str, text: str) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, value in pairs:
            if name in found:
                raise InvalidPackage(file, name, _("This field is given twice. Keep one."))
            found[name] = value
        return found

    try:
        value = json.loads(text, object_pairs_hook=without_repeats)
        # What cannot be stored again is refused now: NaN, 1e999, half of a surrogate pair.
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        problem = _(
            "This is not valid JSON at line %(line)d, column %(column)d. Look there for a stray comma or quote.",
            line=error.lineno,
            column=error.colno,
        )
        raise InvalidPackage(file, "", problem) from None
    except (ValueError, RecursionError):
        _refuse_unusable(file)
    if not isinstance(value, dict):
        raise InvalidPackage(file, "", _("This must be an object, in curly brackets."))
    level: list[Any] = [value]
    room = _MOST_VALUES
    for _depth in range(_DEEPEST):
        level = [inner for each in level for inner in _within(each)]
        if (room := room - len(level)) < 0:
            raise InvalidPackage(file, "", _("This holds more than %(n)d values. Remove some.", n=_MOST_VALUES))
    if level:
        _refuse_unusable(file)
    return value


def _within(value: object) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []


def _refuse_unusable(file: str) -> NoReturn:
    problem = _("This JSON is nested too deeply, or holds a number or character that cannot be stored. Simplify it.")
    raise InvalidPackage(file, "", problem) from None


def shaped(shape: type[S], value: object, file: str, within: Sequence[str | int] = ()) -> S:
    """`within` is where the value lies in its file."""
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        # A misspelt field is both unknown and missing, and the first says more.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        path = [part for part in first["loc"] if not str(part).startswith(("dict[", "list["))]
        raise InvalidPackage(file, field_name([*within, *path]), _problem(first)) from None


def _problem(error: ErrorDetails) -> str:
    limits = error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            return _("There is no such field. Check its spelling, or remove it.")
        case "missing":
            return _("This field is missing. Add it.")
        case "model_type" | "dict_type":
            return _("This must be an object, in curly brackets.")
        case "list_type":
            return _("This must be a list, in square brackets.")
        case "string_type":
            return _("This must be text, in quotation marks.")
        case "int_type":
            return _("This must be a whole number.")
        case "bool_type":
            return _("This must be true or false.")
        case "string_too_short" | "too_short":
            return _("This must not be empty.")
        case "string_too_long" | "too_long":
            return _("This is too long. The most is %(n)d.", n=limits["max_length"])
        case "string_pattern_mismatch":
            return _("This must be a name made of letters, digits, dots and dashes, without spaces.")
        case "greater_than_equal":
            return _("This must be at least %(n)s.", n=limits["ge"])
        case "less_than_equal":
            return _("This must be at most %(n)s.", n=limits["le"])
        case "literal_error":
            return _("This must be %(choices)s.", choices=limits["expected"])
    return error["msg"]
