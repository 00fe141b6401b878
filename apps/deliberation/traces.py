"""The trace grammar: `!kind [#topic] [>target] [^cite ...] free text`, at the start of a line and outside code."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

IMPORTANCE = {
    "commit": 1000,
    "propose": 900,
    "refute": 850,
    "object": 800,
    "evidence": 600,
    "support": 500,
    "question": 300,
    "defer": 200,
}
ADVOCACY = ("propose", "support")
MOST_TRACES = 16
FILLER = "!question Nothing to add."

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_INLINE_CODE = re.compile(r"(?<!`)(`{1,8})(?!`)(?:[^\n]|\n(?!\n))*?(?<!`)\1(?!`)")
_ROW = re.compile(r"[>^][0-9]{1,18}")
_MENTION = re.compile(r"(?<![\w@])@(#?\w(?:[\w.-]*\w)?)")


class Trace(NamedTuple):
    kind: str
    topic: str | None = None
    target: int | None = None
    cites: tuple[int, ...] = ()


def prose(text: str) -> str:
    """The text with its code blanked out."""
    if "`" not in text and "~~~" not in text:
        return text
    return _INLINE_CODE.sub("…", "\n".join(_outside_fences(text)))


def _outside_fences(text: str) -> Iterator[str]:
    fence = ""
    for line in text.split("\n"):
        found = _FENCE.match(line)
        yield "" if fence or found else line
        if found and not fence:
            fence = found[1]
        elif found and found[1].startswith(fence) and line.strip() == found[1]:
            fence = ""


def read_line(line: str) -> Trace | None:
    first, *tokens = line.split() or [""]
    if not first.startswith("!") or (kind := first[1:]) not in IMPORTANCE:
        return None
    topic = next((token[1:] for token in tokens if token[0] == "#" and token != "#"), None)
    rows = [token for token in tokens if _ROW.fullmatch(token)]
    target = next((int(token[1:]) for token in rows if token[0] == ">"), None)
    cites = tuple(dict.fromkeys(int(token[1:]) for token in rows if token[0] == "^"))
    if (kind in ("refute", "defer") and topic is None) or (kind == "refute" and not cites):
        return None
    return Trace(kind, topic, target, cites)


@lru_cache(maxsize=1024)
def read_traces(text: str) -> tuple[Trace, ...]:
    return tuple(filter(None, map(read_line, prose(text).split("\n"))))[:MOST_TRACES]


def mentions(text: str) -> list[str]:
    """Seats as `name`, and desks as `#name`, in order."""
    return _MENTION.findall(prose(text)) if "@" in text else []
