"""Which files an app may have, and how their text becomes data."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any

from apps.wording import _

Json = Any
Files = Mapping[str, str]

MAX_FILE_BYTES = 1_000_000
MAX_FILES = 1000
MAX_DEPTH = 100

_NAME = r"[A-Za-z][A-Za-z0-9_]{0,79}"
BEE_NAME = rf"^{_NAME}\Z"
_DANCE_NAME = r"[A-Za-z][A-Za-z0-9_-]{0,79}"
_KINDS = {
    "plan": r"plan\.json",
    "example": r"examples/(?P<name>[^/\\\x00-\x1f\ud800-\udfff]{1,100})\.json",
    "call": r"calls/(?P<name>[A-Za-z0-9][A-Za-z0-9_-]{0,99})\.json",
    "split": r"split\.json",
    "app": r"app\.json",
    "honey": rf"honey/(?P<name>{_NAME})\.json",
    "dance": rf"dances/(?P<name>{_DANCE_NAME})\.dance\.json",
    "scenarios": rf"dances/(?P<name>{_DANCE_NAME})\.test\.dance\.json",
    "contract": rf"bees/(?P<name>{_NAME})/contract\.json",
    "tests": rf"bees/(?P<name>{_NAME})/tests\.json",
    "properties": rf"bees/(?P<name>{_NAME})/properties\.js",
    "bee": rf"bees/(?P<name>{_NAME})/bee\.js",
    "reference": rf"bees/(?P<name>{_NAME})/reference\.js",
    "golden": r"golden/(?P<name>[A-Za-z0-9][\w-]{0,79})\.json",
    "style": r"style\.css",
    "seed": r"seed/(?P<name>[A-Za-z][\w-]{0,79})\.json",
    "language": r"languages/(?P<name>[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3})\.json",
}
_FOLDERS = ("examples", "calls", "honey", "dances", "bees", "seed", "languages", "golden")


@dataclass(frozen=True)
class Problem:
    """Something wrong in one file. `cause` says what, and how to cure it."""

    path: str
    cause: str

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class Unusable(Exception):
    """The input is not an app at all."""


@lru_cache(maxsize=4096)
def classify(path: str) -> tuple[str, str] | None:
    """A path's kind and the name of its artifact, or None if the format has no such file."""
    for kind, pattern in _KINDS.items():
        if found := re.fullmatch(pattern, path):
            return kind, found.groupdict().get("name") or path
    return None


def of_kinds(files: Files, *kinds: str) -> dict[str, str]:
    return {path: text for path, text in files.items() if (found := classify(path)) and found[0] in kinds}


def digest(value: Json) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _unique(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    found: dict[str, Json] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(_("the key “%(key)s” appears twice in one object", key=key))
        found[key] = value
    return found


def _number(text: str) -> float:
    """The number as the guest would give it back, so that 2.0 is 2 and both sides agree on which are equal."""
    if not math.isfinite(number := float(text)):
        raise ValueError(_("%(number)s is not a JSON number", number=text[:20]))
    return int(Decimal(repr(number))) if number.is_integer() and abs(number) < 1e21 else number


def _whole(text: str) -> float:
    """Up to 15 digits are exact in the guest."""
    return int(text) if len(text) <= 15 else _number(text)


def depth_of(value: Json) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    return depth


def parse_json(text: str | bytes) -> Json:
    """Strict JSON. Raises ValueError, whose text is the cause."""
    try:
        value = json.loads(
            text, object_pairs_hook=_unique, parse_constant=_number, parse_float=_number, parse_int=_whole
        )
        if depth_of(value) <= MAX_DEPTH:
            return value
    except RecursionError:
        pass
    raise ValueError(_("it is nested more than %(limit)s levels deep", limit=MAX_DEPTH))


def text_of(content: bytes, errors: str = "strict") -> str:
    """A file as people save it: UTF-8, or UTF-16 from Notepad and PowerShell, with any byte order mark or line ends.

    An older encoding raises `UnicodeDecodeError`, since a guess at it could misread a letter.
    """
    return content.decode(json.detect_encoding(content), errors).replace("\r\n", "\n").replace("\r", "\n")


def read_file(folder: Path, name: str) -> str:
    path = folder / name
    if not path.resolve().is_relative_to(folder.resolve()):
        raise Unusable(_("%(path)s is a link to a file outside the app. Copy the file in instead.", path=name))
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Unusable(_("%(path)s is larger than 1 MB. Make it smaller.", path=name))
    try:
        return text_of(path.read_bytes())
    except UnicodeDecodeError:
        raise Unusable(_("%(path)s is not UTF-8 text. Save it again as UTF-8.", path=name)) from None
    except OSError as error:
        raise Unusable(_("%(path)s cannot be read: %(cause)s.", path=name, cause=error.strerror)) from None


def read_folder(folder: Path) -> dict[str, str]:
    """The app's files. Notes and the like beside them are left alone; a misnamed source file is kept, to be named."""
    if not folder.is_dir():
        raise Unusable(_("%(path)s is not a folder. Give the folder that holds plan.json or bees/.", path=folder))
    candidates = [folder / name for name in ("plan.json", "app.json", "style.css")]
    candidates += [path for name in _FOLDERS for path in sorted((folder / name).rglob("*"))]
    paths = [
        path.relative_to(folder).as_posix()
        for path in candidates
        if path.is_file()
        and path.suffix.lower() in (".json", ".js", ".css")
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not paths:
        raise Unusable(_("%(path)s holds no app. Give the folder that holds plan.json or bees/.", path=folder))
    if len(paths) > MAX_FILES:
        raise Unusable(_("%(path)s holds more than %(limit)s files. Split the app.", path=folder, limit=MAX_FILES))
    return {name: read_file(folder, name) for name in paths}
