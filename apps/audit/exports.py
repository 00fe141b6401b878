"""An export: one JSON record on each line. docs/audit.md describes them.

    opening → for each chain: (chain → entry… → work… → rows… → state → files…) → end

Nothing in one is trusted, so each record's shape is checked before anything reads it.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO

from nacl.signing import SigningKey

from apps.audit.anchors import DEEPEST
from apps.audit.links import sign
from apps.audit.readers import Readers
from apps.formats.files import MAX_FILE_BYTES, MAX_FILES, Json, Unusable
from apps.wording import _

FORMAT = "waggle-registry-1"
MEDIA_TYPE = "application/x-ndjson"
WITHHELD, ERASED = "withheld", "erased"
MOST_BYTES, LONGEST_LINE = 1 << 30, 1 << 25
MOST_RELEASES, MOST_ROWS = 20, 1000

_Shape = Callable[[Json], object]
_SURROGATE = re.compile("[\ud800-\udfff]")


def _text(longest: int) -> _Shape:
    return lambda value: type(value) is str and len(value) <= longest and not _SURROGATE.search(value)


def _like(pattern: str) -> _Shape:
    return lambda value: type(value) is str and re.fullmatch(pattern, value)


def _number(value: Json) -> bool:
    return type(value) is int and 0 < value < 2**53


def _group(**fields: _Shape) -> _Shape:
    return lambda value: type(value) is dict and all(key in value and fits(value[key]) for key, fits in fields.items())


def _or(shape: _Shape, *others: Json) -> _Shape:
    return lambda value: value in others or shape(value)


def _path(value: Json) -> bool:
    return type(value) is list and len(value) <= DEEPEST and all(map(_like("[0-9a-f]{64}"), value))


def _files(value: Json) -> bool:
    if type(value) is not dict or len(value) > MAX_FILES:
        return False
    return all(type(text) is str and len(text) <= MAX_FILE_BYTES for text in value.values())


# Hashes may be any short text here, so that a changed one is named as that and not as a broken file.
_SHORT = _text(200)
_ENTRY = _group(
    number=_number,
    **dict.fromkeys(["at", "readers", "body_hash", "previous", "hash", "signature"], _SHORT),
    body=_or(_group(salt=_SHORT, kind=_SHORT, text=_text(LONGEST_LINE)), WITHHELD, ERASED),
)
_SHAPES = {
    "opening": _group(
        format=_like(FORMAT),
        reader=_like("|".join(Readers)),
        founding=_ENTRY,
        anchors=_SHORT,
        seal=_or(_group(entry=_ENTRY, signature=_text(40_000)), None),
    ),
    "chain": _group(
        chain=_like("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
        slug=_SHORT,
        anchor=_or(_group(number=_number, hash=_SHORT, blind=_SHORT, path=_path), None),
    ),
    "entry": _ENTRY,
    "work": _group(section=_SHORT, work=_group()),
    "rows": _group(section=_SHORT, name=_SHORT, rows=lambda value: type(value) is list),
    "state": _group(sections=_group()),
    "files": _group(release=_number, files=_files),
    "end": _group(signature=_SHORT),
}
_FOLLOWERS = {
    "": ("opening",),
    "opening": ("chain",),
    "chain": ("entry", "work", "rows", "state"),
    "entry": ("entry", "work", "rows", "state"),
    "work": ("work", "rows", "state"),
    "rows": ("rows", "state"),
    "state": ("files", "chain", "end"),
    "files": ("files", "chain", "end"),
    "end": (),
}


def _not_an_export(line: int) -> Unusable:
    if line == 1:
        return Unusable(_("This is not a registry export that this version of Waggle reads. Check what you gave."))
    return Unusable(_("Line %(line)s of the export is damaged. Download it again.", line=line))


def in_order(records: Iterable[Json]) -> Iterator[Json]:
    """Raises Unusable at the first that has the wrong shape or is out of place."""
    last = ""
    for line, record in enumerate(records, 1):
        if type(record) is not dict or record.get("is") not in _FOLLOWERS[last] or not _SHAPES[record["is"]](record):
            raise _not_an_export(line)
        last = record["is"]
        yield record


def state_records(sections: Json) -> Iterator[Json]:
    """A section's iterators and long lists go ahead of the rest in pieces, so that no line grows with the site."""
    rest = {section: dict(parts) for section, parts in sections.items()}
    for section, parts in sections.items():
        for name, rows in parts.items():
            if isinstance(rows, Iterator) or (type(rows) is list and len(rows) > MOST_ROWS):
                del rest[section][name]
                left = iter(rows)
                while some := list(islice(left, MOST_ROWS)):
                    yield {"is": "rows", "section": section, "name": name, "rows": some}
    yield {"is": "state", "sections": rest}


def line_of(record: Json) -> bytes:
    return json.dumps(record, separators=(",", ":")).encode() + b"\n"


def statement(digest: str) -> str:
    """What an export's last record signs. It cannot be mistaken for an entry's hash."""
    return f"export {digest}"


def write(records: Iterable[Json], key: SigningKey, file: IO[bytes]) -> None:
    """The site signs the whole, and so answers for the state that it shows and for what it leaves out."""
    digest = hashlib.sha256()
    for line in map(line_of, records):
        digest.update(line)
        file.write(line)
    file.write(line_of({"is": "end", "signature": sign(key, statement(digest.hexdigest()))}))


def too_large() -> Unusable:
    return Unusable(_("The export is larger than Waggle reads. Audit the site's data folder instead."))


def read(file: IO[bytes]) -> Iterator[Json]:
    """Its last record gains the `digest` of all the lines before it."""
    digest, size, count, has_ended = hashlib.sha256(), 0, 0, False
    while line := file.readline(LONGEST_LINE + 1):
        size, count = size + len(line), count + 1
        if size > MOST_BYTES or len(line) > LONGEST_LINE:
            raise too_large()
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            raise _not_an_export(count) from None
        if has_ended := type(record) is dict and record.get("is") == "end":
            record["digest"] = digest.hexdigest()
        digest.update(line)
        yield record
    if not has_ended:
        raise _not_an_export(count + 1)
