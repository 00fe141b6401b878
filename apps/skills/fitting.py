"""Makes a card fit a free chat, by giving up what its reader needs least."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache

MOST_CARD_TOKENS = 8000
MOST_ANSWER_TOKENS = 6000

_MARGIN = 1.12
_PIECE = re.compile(r"[A-Z]?[a-z]{1,9}|[A-Z]{1,4}|\d|[!-/:-@\[-`{-~]{1,3}|\s{2,}|[^\0-\x7f]")
_FENCE = re.compile(r"\s*(?:```|~~~)")


def tokens_in(text: str) -> int:
    """An estimate, on the high side for the tokenizers of chat models."""
    return round(len(_PIECE.findall(text)) * _MARGIN)


def opening_of(markdown: str, characters: int, tokens: int) -> str:
    """As much as is within both limits. If it can, it ends with a whole line, outside code and not on a heading."""
    room = markdown[:characters]
    while tokens_in(room) > tokens:
        room = room[: len(room) * 19 // 20]
    if room == markdown:
        return markdown
    lines = room.splitlines(keepends=True)[:-1]
    if len(fences := [at for at, line in enumerate(lines) if _FENCE.match(line)]) % 2:
        del lines[fences[-1] :]
    while lines and lines[-1].strip()[:1] in ("", "#"):
        lines.pop()
    return "".join(lines).rstrip() or room


@lru_cache(maxsize=4)
def _fits(text: str) -> bool:
    # No piece is shorter than a character, so most cards need no counting.
    return len(text) * _MARGIN <= MOST_CARD_TOKENS or tokens_in(text) <= MOST_CARD_TOKENS


class Form(Enum):
    OUTLINE = 1
    ABSENT = 2


Cut = tuple[str, Form]
"""A file's path or the heading of a section, such as “## Honey”, and what becomes of it."""


@dataclass
class Fitting:
    forms: dict[str, Form] = field(default_factory=dict)
    text: str = ""

    @property
    def fits(self) -> bool:
        return _fits(self.text)


def fit(write: Callable[[dict[str, Form]], str], always: Iterable[Cut], cuts: Iterable[Cut]) -> Fitting:
    """Makes the cuts in turn until the card fits, and then takes back each one that there is room to spare for."""
    fitting, made = Fitting(dict(always)), []
    fitting.text = write(fitting.forms)
    for name, form in cuts:
        if fitting.fits:
            break
        made.append((name, fitting.forms.get(name)))
        fitting = Fitting(forms := fitting.forms | {name: form}, write(forms))
    for name, before in reversed(made[:-1]) if fitting.fits else ():
        forms = {key: form for key, form in (fitting.forms | {name: before}).items() if form}
        if (roomier := Fitting(forms, write(forms))).fits:
            fitting = roomier
    return fitting
