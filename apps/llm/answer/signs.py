"""Recognises the lines that give an answer its shape: names, fences, the end line and the chat page's labels.

Each line is judged alone. Whether it lies inside a string is for the scanners to know.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from apps.llm.answer.paths import is_unmistakable, tidy_path

MAX_SIGN = 400

# Every sign holds one of these, so that all other lines can be skipped at the speed of a search.
HINT = r"(?:```|~~~|\.js|\.css|(?i:file(?:name|path)?\s?:|end\s(?:of\s)?(?:the\s)?answer))"


class Style(Enum):
    MARKER = auto()  # // file: app.json
    COMMENT = auto()  # // app.json
    HEADING = auto()  # ### app.json, or the path on the fence
    MENTION = auto()  # Here is app.json:


@dataclass(frozen=True)
class Name:
    path: str
    style: Style
    note: str = ""


@dataclass(frozen=True)
class Fence:
    info: str
    name: Name | None


@dataclass(frozen=True)
class End:
    pass


Sign = Name | Fence | End

_LANGUAGE = r"(?:jsonc|json5|json|javascript|js|css|plaintext|text|txt|code(?:\ssnippet)?)"
_BUTTON = r"(?:copy(?:\scode|\sto\sclipboard)?|copied!?|edit|download|content_copy|run|wrap|collapse)"
_LABEL = re.compile(rf"{_LANGUAGE}?(?:\s?{_BUTTON}){{0,4}}", re.IGNORECASE)
_GLUED = re.compile(
    rf"(?i:{_LANGUAGE})?Copy(?:\scode|\s?Edit|(?=[/{{\[]|export))(?=\S)"
    rf"|(?i:{_LANGUAGE})(?=//|/\*|\{{|export\s|const\s|function\s|class\s)"
    r"|(?i:json)(?=\[\s*[\[{\"\]])|(?i:css)(?=[.:@*#]|body|main|html)"
)
_FENCE = re.compile(r"(?:`{3,}+|~{3,}+)([^`]*)")
_END = re.compile(r"(?://|/\*|#|<!--)?[\s*=-]*+end (?:of )?(?:the )?answer[\s.*/=>`-]*", re.IGNORECASE)
_MARKER = re.compile(r"(?://+|/\*+|#|<!--|--)[\s=-]*+file(?:name|path)? ?: *(.+)", re.IGNORECASE)
_NOTE = r"(?P<note> \(.*\)| [-–—] .*)?"
_MARKED = re.compile(r"(?P<path>(?=\S*[./\\]\S)\S*[^\s.,;:]|(?:\S++ ){1,2}\S+\.(?:json|js|css))" + _NOTE)
_RUN_ON = re.compile(r"(?>(?P<path>\S+?\.(?:json|js|css)))(?P<note>[^{\[]*+.+)")
_PATH = re.compile(r"(?<![^\s`*\"'“‘(\[=])[^\s`*\"'“‘(\[=]+\.(?:json|js|css)(?![\w/-]|\.\w)")
_BEFORE_HEADING = re.compile(r"[\W\d_]*(?:(?:file ?name|file|path)[\W\d_]*)?", re.IGNORECASE)
_AFTER_HEADING = re.compile(r"[\s`*\"'”’\]:=#-]*")
_DESCRIPTION = re.compile(r"[`*]*(?: +\(.*\)[*:]*| +[-–—] .*|:[`*]* .*)")


def read_sign(line: str) -> Sign | None:
    line = line[:MAX_SIGN].replace("\u200b", "").replace("\ufeff", "")
    line = " ".join(line.split())
    line = line[glued_label(line) :]
    if fence := _FENCE.fullmatch(line):
        return _fence(fence[1].strip())
    if _END.fullmatch(line):
        return End()
    return _marker(line) or _heading(line)


def is_label(line: str) -> bool:
    """A language name or a button's caption, which selecting by hand picks up."""
    line = line.strip()
    return bool(line and _LABEL.fullmatch(line))


def glued_label(line: str) -> int:
    """The length of a label that runs straight into the code, as in `jsonCopy code{`."""
    label = _GLUED.match(line)
    return label.end() if label and not is_label(line) else 0


def _fence(info: str) -> Fence:
    path = _PATH.search(re.sub(r"^\w{2,}:", "", info))
    return Fence(info, Name(tidy_path(path[0]), Style.HEADING) if path else None)


def _marker(line: str) -> Name | None:
    marker = _MARKER.fullmatch(line)
    if not marker:
        return None
    rest = marker[1].removesuffix("*/").removesuffix("-->").rstrip(" =-")
    named = _RUN_ON.fullmatch(rest) or _MARKED.fullmatch(rest)
    return Name(tidy_path(named["path"]), Style.MARKER, (named["note"] or "").strip()) if named else None


def _heading(line: str) -> Name | None:
    found = _PATH.search(line)
    if not found:
        return None
    path, before, after = tidy_path(found[0]), line[: found.start()], line[found.end() :]
    if before.startswith(("//", "/*")):
        alone = not before.strip("/*=- ") and not after.strip("/*=- ")
        return Name(path, Style.COMMENT) if alone else None
    leads = bool(_BEFORE_HEADING.fullmatch(before))
    if leads and _AFTER_HEADING.fullmatch(after):
        return Name(path, Style.HEADING)
    if not is_unmistakable(path):
        return None
    if leads and _DESCRIPTION.fullmatch(after):
        return Name(path, Style.HEADING if after.endswith((")", ")**")) else Style.MENTION, after.strip("`* "))
    introduces = line.startswith(("#", "**")) or line.endswith(":") or not after.strip("`*) ")
    return Name(path, Style.MENTION) if introduces and not _PATH.search(after) else None
