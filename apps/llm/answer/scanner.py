"""What the JSON, JavaScript and CSS scanners share.

A scanner starts at a file's first line and moves only forward. It returns the file or raises `Refusal` at the first
fault. Its repairs remove or replace damage between tokens; none adds a bracket or a quote.
"""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass

from apps.llm.answer import reasoning
from apps.llm.answer.elision import PLACEHOLDER, stands_in_for_code
from apps.llm.answer.paths import is_unmistakable
from apps.llm.answer.problems import Fault
from apps.llm.answer.signs import HINT, MAX_SIGN, End, Fence, Name, Style, is_label, read_sign

MAX_DEPTH = 100

WIDE_SPACES = "\u00a0\u2002\u2003\u2007\u2009\u202f\u3000"
INVISIBLE = "\u200b\u2060\ufeff"
ODD_SPACE = rf"[{WIDE_SPACES}{INVISIBLE}][ {WIDE_SPACES}{INVISIBLE}]*+"
CITATION = (
    r"\[cite_start\](?=[\w\"“/{@#])|\[cite: ?[\d, -]{1,60}\]|【[^】\n]{1,60}】"
    r"|:contentReference\[oaicite:\d{1,6}\]\{index=\d{1,6}\}"
)
# A line break before a line that may end the file even though a bracket is open.
BREAK_BEFORE_SIGN = rf"\n(?=[^\n]{{0,{MAX_SIGN}}}?{HINT}|[^\S\n]*+(?:{reasoning.TAG}|{PLACEHOLDER}))"

_PLAIN_SPACES = str.maketrans(WIDE_SPACES, " " * len(WIDE_SPACES), INVISIBLE)
_TAG = re.compile(rf"\s*{reasoning.TAG}")
_PLACEHOLDER = re.compile(rf"[^\S\n]*+{PLACEHOLDER}")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CLOSER = re.compile(rf"(?P<closer>[}}\]])|{BREAK_BEFORE_SIGN}")
_SIGN_IN_COMMENT = re.compile(r"\n(?:```|(?://|/\*|#) ?file:)")
_HALF_A_SIGN = re.compile(r"\s*(?:(?://|/\*|#) ?(?:file(?::[^\n]*)?|end of[ answer]*)|``?)")


class Refusal(Exception):
    def __init__(self, fault: Fault, at: int, quote: str | None = None) -> None:
        self.fault, self.at, self.quote = fault, at, quote


@dataclass(frozen=True)
class Place:
    """Where a file starts, and what surrounds it."""

    text: str
    start: int
    name: Name
    fenced: bool
    margin: int


def line_at(text: str, position: int) -> str:
    """The rest of the line, or enough of it to judge it by."""
    return text[position : position + MAX_SIGN].partition("\n")[0]


def plain_spaces(text: str) -> str:
    return text.translate(_PLAIN_SPACES)


def is_half_a_sign(text: str, position: int) -> bool:
    """Whether the answer stops in the middle of a marker or fence that starts here."""
    return len(text) - position < MAX_SIGN and bool(_HALF_A_SIGN.fullmatch(text, position))


class Scanner(ABC):
    def __init__(self, place: Place) -> None:
        self.place = place
        self.text = place.text
        self.position = place.start
        self._repairs: list[tuple[int, int, str]] = []
        self._spaces_damaged = False
        self._layout: list[tuple[int, int]] = []

    @staticmethod
    @abstractmethod
    def starts_at(text: str, position: int) -> bool:
        """Whether an unfenced line is code of this language rather than prose."""

    @abstractmethod
    def scan(self) -> None:
        """Move `position` to the end of the file."""

    def read(self) -> str:
        self.scan()
        if unstorable := _UNSTORABLE.search(self.text, self.place.start, self.position):
            raise Refusal(Fault.STRAY_CHARACTER, unstorable.start())
        content = self.repaired(self.place.start, self.position).rstrip()
        if not content:
            raise Refusal(Fault.EMPTY, self.position)
        return _dedent(content, self.place.margin) + "\n"

    def repair(self, start: int, end: int, replacement: str) -> None:
        self._repairs.append((start, end, replacement))

    def repair_spaces(self, start: int, end: int) -> None:
        self._spaces_damaged = True
        self._repairs.append((start, end, plain_spaces(self.text[start:end])))

    def note_layout(self, start: int, end: int) -> None:
        """Odd spaces in a comment or a template's indentation are damage only if the code around them has some."""
        self._layout.append((start, end))

    def repaired(self, start: int, end: int) -> str:
        repairs = self._repairs
        if self._spaces_damaged and self._layout:
            repairs = sorted(repairs + [(a, b, plain_spaces(self.text[a:b])) for a, b in self._layout])
        pieces = []
        for repair_start, repair_end, replacement in repairs:
            if start <= repair_start < end:
                pieces += [self.text[start:repair_start], replacement]
                start = repair_end
        return "".join(pieces) + self.text[start:end]

    def ends_file(self, position: int, *, nested: bool) -> bool:
        """Whether the line that starts here belongs to the answer rather than to this file."""
        if _PLACEHOLDER.match(self.text, position):
            raise Refusal(Fault.ELIDED, position)
        line = line_at(self.text, position)
        if _TAG.match(line) or is_half_a_sign(self.text, position):
            return True
        sign = read_sign(line)
        if not isinstance(sign, Name):
            return sign is not None
        if nested and len(line) - len(line.lstrip()) > self.place.margin:
            return False
        if sign.style is Style.COMMENT:
            return self.place.name.style is Style.COMMENT
        if sign.style is Style.HEADING:
            return is_unmistakable(sign.path) or not nested
        return sign.style is Style.MARKER

    def is_marker(self, position: int) -> bool:
        sign = read_sign(line_at(self.text, position))
        return isinstance(sign, End) or (isinstance(sign, Name) and sign.style is Style.MARKER)

    def skip_comment(self, start: int) -> int:
        """The end of the comment that starts here, unless it is unclosed or stands in for code."""
        text = self.text
        if text[start + 1] == "/":
            end = text.find("\n", start)
            end = len(text) if end < 0 else end
        else:
            end = text.find("*/", start + 2) + 2
            if end < 2:
                self.position = len(text)
                raise Refusal(Fault.CUT_OFF, len(text))
            sign = _SIGN_IN_COMMENT.search(text, start, end)
            if sign and text.find("/*", sign.start(), end) >= 0:
                # The closing mark belongs to a comment in a later file.
                self.position = end
                raise Refusal(Fault.CUT_OFF, sign.start())
        comment = text[start:end]
        if len(comment) > 2:
            before = text[max(self.place.start, start - 80) : start].rpartition("\n")[2].rstrip()
            if stands_in_for_code(comment, alone=not before or before[-1] in "{[("):
                raise Refusal(Fault.ELIDED, start)
            if not comment.isascii():
                self.note_layout(start, end)
        return end

    def cut_off_or(self, fault: Fault, at: int) -> Refusal:
        """A fault after which no bracket closes is where the file was cut, whatever else it looks like."""
        position = self.text.find("\n", at)
        while position >= 0 and (found := _CLOSER.search(self.text, position)):
            position = self.position = found.end()
            if found["closer"]:
                return Refusal(fault, at)
            if self.ends_file(position, nested=True):
                return Refusal(Fault.CUT_OFF, at)
        self.position = len(self.text)
        return Refusal(Fault.CUT_OFF, at)

    def require_closed_block(self) -> None:
        """Code can be cut between two statements, which only a fence that never closes shows."""
        if not self.place.fenced:
            return
        at_end = self.position == len(self.text) or self.text.count("`", self.position, self.position + 3) in (1, 2)
        line = line_at(self.text, self.position)
        sign = read_sign(line)
        if (at_end and sign is None) or (isinstance(sign, Fence) and sign.info) or is_label(line):
            raise Refusal(Fault.CUT_OFF, self.position)


def _dedent(content: str, margin: int) -> str:
    """Remove the indentation that a list item or an indented block gives to every line."""
    if not margin:
        return content
    lines = content.split("\n")
    if any(line[:margin].strip() for line in lines):
        return content
    return "\n".join(line[margin:] for line in lines)
