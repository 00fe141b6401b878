"""What a FileHoney is, and which files an app takes. The server and the gate's fake both go by this."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import PurePosixPath

from apps.formats.files import Json
from apps.formats.honey import STRING, record
from apps.wording import _

FILE = "FileHoney"
FILE_SCHEMA = record(id=STRING, name=STRING, type=STRING, size={"type": "integer", "minimum": 0})
FILE_ID = "[0-9a-f]{32}"
FILE_FIELDS = frozenset(FILE_SCHEMA["properties"])

MEGABYTE = 1_000_000
USUAL_MEGABYTES, MOST_MEGABYTES = 20, 50
UNKNOWN_TYPE = "application/octet-stream"

_OFFICE, _OPEN = "application/vnd.openxmlformats-officedocument", "application/vnd.oasis.opendocument"
# Not `mimetypes`, which reads the machine's own tables.
_TYPES = {
    "picture": {
        **dict.fromkeys(("jpg", "jpeg", "jfif", "heic", "heif"), "image/jpeg"),
        **dict.fromkeys(("png", "bmp"), "image/png"),
        **dict.fromkeys(("webp", "avif"), "image/webp"),
        "gif": "image/gif",
    },
    "document": {
        "pdf": "application/pdf",
        "txt": "text/plain",
        "md": "text/markdown",
        "csv": "text/csv",
        "rtf": "application/rtf",
        "doc": "application/msword",
        "xls": "application/vnd.ms-excel",
        "ppt": "application/vnd.ms-powerpoint",
        "docx": f"{_OFFICE}.wordprocessingml.document",
        "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
        "pptx": f"{_OFFICE}.presentationml.presentation",
        "odt": f"{_OPEN}.text",
        "ods": f"{_OPEN}.spreadsheet",
        "odp": f"{_OPEN}.presentation",
    },
}
KINDS = (*_TYPES, "any")

_LONGEST_NAME_BYTES = 200
# Besides what file systems refuse: control characters, and those that would show “exe.jpg” for “gpj.exe”.
_UNFIT = re.compile('[<>:"|?*\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]')


def is_file(value: Json) -> bool:
    """A static check keeps every other type of an app from having this shape."""
    return (
        isinstance(value, dict)
        and value.keys() == FILE_FIELDS
        and isinstance(value["id"], str)
        and isinstance(value["size"], int)
    )


def files_in(value: Json) -> Iterator[Json]:
    ahead = [value]
    while ahead:
        if is_file(each := ahead.pop()):
            yield each
        elif isinstance(each, dict | list):
            ahead += each.values() if isinstance(each, dict) else each


def tidy_name(given: str) -> str:
    """Fit to show, and to save under on any system. It keeps its ending."""
    name = _UNFIT.sub("_", unicodedata.normalize("NFC", re.split(r"[/\\]", given)[-1])).strip().rstrip(". ")
    ending = suffix if len(suffix := PurePosixPath(name).suffix) <= 10 else ""
    stem = name.removesuffix(ending).encode()[: _LONGEST_NAME_BYTES - len(ending.encode())].decode(errors="ignore")
    return (stem or "file") + ending


def ending_of(name: str) -> str:
    return PurePosixPath(name).suffix[1:].lower()


def type_by_name(name: str) -> str:
    """What the name claims. A picture's is the type in which it would be kept."""
    return (_TYPES["picture"] | _TYPES["document"]).get(ending_of(name), UNKNOWN_TYPE)


def is_picture(media_type: str) -> bool:
    return media_type in _TYPES["picture"].values()


def kinds_in_words(kinds: list[str]) -> str:
    words = {
        "picture": _("pictures (such as JPEG, PNG, GIF and HEIC)"),
        "document": _("documents (PDF, text and office files)"),
    }
    if "any" in kinds:
        return _("files of any kind")
    return _("%(picture)s and %(document)s", **words) if kinds[1:] else words[kinds[0]]


def size_refusal(policy: Json, name: str, size: int) -> str | None:
    """`policy` is what a bundle holds for the permission."""
    if not size:
        return _("“%(name)s” is empty. Choose another file.", name=name)
    if size > policy["megabytes"] * MEGABYTE:
        message = _("“%(name)s” is too large: the limit is %(limit)s MB. Choose a smaller file.")
        return message % {"name": name, "limit": policy["megabytes"]}
    return None


def kind_refusal(policy: Json, name: str, media_type: str) -> str | None:
    if any(kind == "any" or media_type in _TYPES[kind].values() for kind in policy["kinds"]):
        return None
    message = _("“%(name)s” cannot be used: this app takes only %(kinds)s. Choose another file.")
    return message % {"name": name, "kinds": kinds_in_words(policy["kinds"])}
