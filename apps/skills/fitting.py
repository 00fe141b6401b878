"""Makes a card fit a free chat, by giving up what its reader needs least."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cache

MOST_CARD_TOKENS = 8000
MOST_ANSWER_TOKENS = 6000

_MARGIN = 1.12
_PIECE = re.compile(r"[A-Z]?[a-z]{1,9}|[A-Z]{1,4}|\d|[!-/:-@\[-`{-~]{1,3}|\s{2,}|[^\0-\x7f]")
_FENCE = re.compile(r"\s*(?:```|~~~)")


def tokens_in(text: str) -> int:
    """An estimate, on the high side for the tokenizers of chat models."""
    return round(_pieces_in(text) * _MARGIN)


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


def _pieces_in(text: str) -> int:
    return len(_PIECE.findall(text))


def _fits(text: str, pieces_in: Callable[[str], int]) -> bool:
    # No piece is shorter than a character, so most cards need no counting.
    if len(text) * _MARGIN <= MOST_CARD_TOKENS:
        return True
    # No piece runs on into a line that starts a file or a section, so these stretches can be counted apart.
    stretches = text.replace("\n// file: ", "\n\0// file: ").replace("\n#", "\n\0#").split("\0")
    return round(sum(map(pieces_in, stretches)) * _MARGIN) <= MOST_CARD_TOKENS


class Form(Enum):
    OUTLINE = 1
    ABSENT = 2


Cut = tuple[str, Form]
"""A file's path or the heading of a section, such as “## Honey”, and what becomes of it."""


@dataclass
class Fitting:
    forms: dict[str, Form]
    text: str
    fits: bool


def fit(write: Callable[[dict[str, Form]], str], always: Iterable[Cut], cuts: Iterable[Cut]) -> Fitting:
    """Makes the cuts in turn until the card fits, and then takes back each one that there is room to spare for."""
    # A cut leaves nearly every stretch as it was.
    pieces_in = cache(_pieces_in)

    def tried(forms: dict[str, Form]) -> Fitting:
        return Fitting(forms, text := write(forms), _fits(text, pieces_in))

    fitting, made = tried(dict(always)), []
    for name, form in cuts:
        if fitting.fits:
            break
        made.append((name, fitting.forms.get(name)))
        if fitting.forms.get(name) != form:
            fitting = tried(fitting.forms | {name: form})
    for name, before in reversed(made[:-1]) if fitting.fits else ():
        forms = {key: form for key, form in (fitting.forms | {name: before}).items() if form}
        if forms != fitting.forms and (roomier := tried(forms)).fits:
            fitting = roomier
    return fitting
