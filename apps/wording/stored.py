"""Stored English, in its reader's language.

The gate, the answer reader and a running app write English, so that verdicts, fingerprints and cards are the same for
everyone. They write it by filling messages, which `locale/stored.json` lists. Here that is undone: a line is divided
into the messages that account for the most of it, and each is filled again in the reader's language. What stands in
quotation marks is somebody's own words and is never touched, and whatever fits no message stays as it is.
"""

import json
import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple
from unicodedata import east_asian_width

from apps.wording import LOCALE, _, english

_PLACE = re.compile(r"%\((\w+)\)[sdg]")
_QUOTED = re.compile(r'“(?:[^“”]|“[^“”]*”)*”|"(?:[^"\\]|\\.)*"')
_SENTENCE_GAP = re.compile(r"(?<=[.?!]) (?=[A-Z“])")
_FULL_STOP = english(".")
_MARKS = (english(", "), english("; "), english(": "), english(". "), _FULL_STOP)
_UNTRANSLATED_MARKS = (" (", ")", "- ", "  ")
_WITHIN_VALUES = (", ", ": ", " (", ")")
_NUMBERS = ("n", "count")
# Shorter words, such as “the page”, are a message only between marks: they also occur in other people's prose.
_DISTINCTIVE = 10
# The work grows with the square of the places at which a line may be divided, and apps choose some of its text.
_MOST_CUTS, _LONGEST_LINE = 60, 4000
_LONGEST_REFUSAL = 300
# No more of one text is read, and a message within a message is followed no deeper.
_MOST_READ, _DEEPEST = 8000, 12


class _Filled(NamedTuple):
    message: str
    values: tuple[tuple[str, "_Parts"], ...] = ()
    has_stop: bool = True


_Parts = tuple[str | _Filled, ...]


class _Reading(NamedTuple):
    explained: float
    """How many characters its messages account for."""
    parts: _Parts


def _masked(text: str) -> str:
    return _QUOTED.sub(lambda found: found[0][0] + "\0" * (len(found[0]) - 2) + found[0][-1], text)


def _fill(message: str, values: dict[str, str]) -> str:
    return _PLACE.sub(lambda place: values[place[1]], message)


class _Template:
    """A message without its full stop, which is often dropped when it becomes a clause."""

    def __init__(self, message: str) -> None:
        self.message, self.text = message, message.removesuffix(".").replace("%%", "%")
        masked, places = _masked(self.text), list(_PLACE.finditer(self.text))
        edges = [0, *(edge for place in places for edge in place.span()), len(masked)]
        self.literals = [masked[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        self.names = [place[1] for place in places]
        self.quoted = [masked[place.start()] == "\0" for place in places]
        self.weight = sum(map(len, self.literals))
        # A clause that opens a sentence is given a capital.
        self.clues = [self.literals[0][1:], *self.literals[1:]]
        self.clue = max(self.clues, key=len)
        # Such as “%(others)s and %(last)s”, which fits much that it did not make.
        self.is_loose = bool(places) and not self.literals[0] and not self.literals[-1] and self.weight < _DISTINCTIVE

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Every value but the last ends at the first place that it can, so nothing is tried twice."""
        first, *rest = self.literals
        parts = [f"(?:{re.escape(first[:1])}|{re.escape(first[:1].upper())}){re.escape(first[1:])}"]
        for name, quoted, literal in zip(self.names, self.quoted, rest, strict=True):
            value = "\0*?" if quoted else r"[\d.,]+?" if name in _NUMBERS else ".*?"
            # Where only a space parts two values, the first is most likely a sentence.
            value = rf".*?\.|{value}" if literal == " " else value
            parts.append(f"({value}){re.escape(literal)}")
        return re.compile("".join([parts[0], *(f"(?>{part})" for part in parts[1:-1]), *parts[1:][-1:]]))


@cache
def _messages() -> list[str]:
    return list(json.loads((LOCALE / "stored.json").read_bytes()))


@cache
def _joints() -> list[str]:
    """What stands between the parts of a list, such as “, or if ”."""
    return [each for each in _messages() if each in _MARKS or (each[0] in " ," and each[-1] == " ")]


def _has_words(message: str) -> bool:
    return any(map(str.isalpha, _PLACE.sub("", message)))


@cache
def _templates() -> list[_Template]:
    return [_Template(each) for each in _messages() if each not in _joints() and _has_words(each)]


class _Line:
    def __init__(self, text: str) -> None:
        self._text, self._masked = text, (masked := _masked(text))
        likely = (each for each in _templates() if each.clue in masked)
        self._templates = [each for each in likely if all(clue in masked for clue in each.clues)]
        self.cuts = sorted(set(self._cuts()))
        if len(self.cuts) > _MOST_CUTS // 2:
            self.cuts = [cut for cut in self.cuts if text[slice(*cut)] not in _WITHIN_VALUES]
        self._wholes: dict[tuple[int, int], _Reading] = {}
        self._readings: dict[tuple[int, int], _Reading] = {}
        self._depth = 0

    def _cuts(self) -> Iterator[tuple[int, int]]:
        def spans(pattern: str) -> Iterator[tuple[int, int]]:
            return (found.span(1) for found in re.finditer(pattern, self._masked))

        for joint in (*_joints(), *_UNTRANSLATED_MARKS):
            if joint in self._masked:
                yield from spans(r"(\.)(?=$|[ )])" if joint == _FULL_STOP else f"({re.escape(joint)})")
        distinctive = (each for each in self._templates if each.weight >= _DISTINCTIVE)
        for first, last in ((each.literals[0], each.literals[-1]) for each in distinctive):
            yield from spans(rf"(?<![.,:;])( ){re.escape(first)}") if first else ()
            yield from spans(f"(){re.escape(first)}") if first.startswith(", ") else ()
            yield from spans(rf"{re.escape(last)}( )") if last else ()

    def whole(self, start: int, end: int) -> _Reading:
        """The text as one message, or else as it is."""
        if (start, end) not in self._wholes:
            self._wholes[start, end] = _Reading(0, (self._text[start:end],))
            templates = () if self._text.endswith(".", start, end) else self._templates
            fillings = (self._filled(template, start, end) for template in templates)
            self._wholes[start, end] = max([self._wholes[start, end], *filter(None, fillings)], key=_explained)
        return self._wholes[start, end]

    def _filled(self, template: _Template, start: int, end: int) -> _Reading | None:
        if not (found := template.pattern.fullmatch(self._masked, start, end)):
            return None
        texts = {name: self._text[slice(*found.span(at))] for at, name in enumerate(template.names, 1)}
        if _fill(template.text, texts)[1:] != self._text[start + 1 : end]:
            return None
        self._depth += 1
        values = {
            name: _Reading(0, (texts[name],)) if quoted or self._depth > _DEEPEST else self.read(*found.span(at))
            for at, (name, quoted) in enumerate(zip(template.names, template.quoted, strict=True), 1)
        }
        self._depth -= 1
        if template.is_loose and not all(values[name].explained or texts[name].startswith("“") for name in texts):
            return None
        filled = _Filled(template.message, tuple((name, each.parts) for name, each in values.items()), has_stop=False)
        # One message is likelier than two, and a value that holds a further sentence has run on past its end.
        doubt = 0.001 + 0.5 * self._masked.count(". ", start, end)
        return _Reading(template.weight + sum(map(_explained, values.values())) - doubt, (filled,))

    def read(self, start: int, end: int) -> _Reading:
        """The text as a message, or as a message or other words, then a joint, and then the rest."""
        if (start, end) not in self._readings:
            inside = [cut for cut in self.cuts if start <= cut[0] and start < cut[1] <= end]
            readings = [self.whole(start, end), *(self._divided(start, end, *cut) for cut in inside)]
            self._readings[start, end] = max(readings, key=_explained)
        return self._readings[start, end]

    def _divided(self, start: int, end: int, before: int, after: int) -> _Reading:
        left, right, joint = self.whole(start, before), self.read(after, end), self._text[before:after]
        explained = left.explained + right.explained
        is_between_quotes = self._text.endswith("”", start, before) and self._text.startswith("“", after, end)
        if joint not in _joints() or not (left.explained or is_between_quotes):
            return _Reading(explained - 0.01, (*left.parts, joint, *right.parts))
        worth = 0.1 if joint in _MARKS else len(joint)
        # Only a full stop or a semicolon follows a sentence. Any other joint is more likely within its last value.
        follows_sentence = isinstance(last := left.parts[-1], _Filled) and last.message.endswith(_FULL_STOP)
        if (joint in _WITHIN_VALUES and not is_between_quotes) or (follows_sentence and joint not in _MARKS):
            worth -= 0.2
        return _Reading(explained + worth, (*left.parts, _Filled(joint), *right.parts))


def _explained(reading: _Reading) -> float:
    return reading.explained


@lru_cache(maxsize=2048)
def _parts(text: str) -> _Parts:
    line = _Line(text)
    if len(line.cuts) <= _MOST_CUTS:
        reading = line.read(0, len(text))
        is_whole = all(isinstance(part, _Filled) or not part.strip() for part in reading.parts)
        return reading.parts if is_whole or reading.explained >= _DISTINCTIVE else (text,)
    gaps = [found.start() for found in _SENTENCE_GAP.finditer(_masked(text))]
    if not gaps:
        return (text,)
    middle = gaps[len(gaps) // 2]
    return (*_parts(text[:middle]), " ", *_parts(text[middle + 1 :]))


@lru_cache(maxsize=256)
def _as_one_sentence(text: str) -> _Parts:
    """It tries no division, because a socket waits for it."""
    line = _Line(text)
    line.cuts = []
    return line.whole(0, len(text) - 1).parts


def _word(part: str | _Filled) -> str:
    if isinstance(part, str):
        return part
    message = _(part.message) if part.has_stop else _(part.message).removesuffix(_(_FULL_STOP))
    values, pieces = dict(part.values), _PLACE.split(message.replace("%%", "%"))
    words = ([_written(values[each])] if at % 2 else re.split("( )", each) for at, each in enumerate(pieces))
    return _joined([word for some in words for word in some if word])


def _joined(words: list[str]) -> str:
    """Chinese has a space only beside a Latin word or a number."""
    return "".join(
        word
        for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False)
        if word != " " or not (_is_wide(before[-1:]) and _is_wide(after[:1]))
    )


def _is_wide(letter: str) -> bool:
    return bool(letter) and (letter in "“”" or east_asian_width(letter) in "WF")


def _written(parts: _Parts) -> str:
    return _joined([_word(part) for part in parts])


def _is_wanted() -> bool:
    return any(_(each) != each for each in _messages()[:10])


def translated(text: str) -> str:
    """Text that Waggle wrote in English, which may quote and join any of its stored messages."""
    if not _is_wanted():
        return text
    lines, room = text.split("\n"), _MOST_READ
    for at, line in enumerate(lines):
        if len(line) <= min(room, _LONGEST_LINE):
            lines[at], room = _written(_parts(line)), room - len(line)
    return "\n".join(lines)


def translated_if_ours(text: str) -> str:
    """For text that may be an app's own, which is left alone unless all of it is one sentence of Waggle's."""
    if not (text.endswith(_FULL_STOP) and len(text) <= _LONGEST_REFUSAL and _is_wanted()):
        return text
    match _as_one_sentence(text):
        case (_Filled(message) as sentence,) if message.endswith(_FULL_STOP):
            return _word(sentence._replace(has_stop=True))
    return text
