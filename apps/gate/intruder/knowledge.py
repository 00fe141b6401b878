"""What a person can put in a forgery, and what they would first have to find out."""

import re
from collections.abc import Callable, Collection, Iterator
from enum import IntEnum
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

from apps.formats.files import Json
from apps.gate.intruder.moments import EARLIEST_TIME, Moment
from apps.gate.page import Person
from apps.runtime.values import is_number, token

Place = tuple[str | int, ...]

_RANDOM_ID = re.compile(r"[0-9a-f]{24}")
_SMALL_NUMBER = 10
_ALPHABETS = (ascii_lowercase, ascii_uppercase, digits)
_NEXT_LETTER = str.maketrans("".join(_ALPHABETS), "".join(each[1:] + each[0] for each in _ALPHABETS))


def places(value: Json, at: Place = ()) -> Iterator[tuple[Place, Json]]:
    """Each plain value inside a value, with the way to it."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, (*at, key))
    else:
        yield at, value


def put(value: Json, place: Place, new: Json) -> Json:
    """A copy with `new` at that place."""
    if not place:
        return new
    key, rest = place[0], place[1:]
    if isinstance(key, int):
        return [*value[:key], put(value[key], rest, new), *value[key + 1 :]]
    fields = value if isinstance(value, dict) else {}
    return fields | {key: put(fields.get(key), rest, new)}


def field_at(place: Place) -> str:
    return next((key for key in reversed(place) if isinstance(key, str)), "")


def plain(value: Json) -> str:
    """A token that ignores what a Bee might tidy."""
    return token(value.strip().casefold() if isinstance(value, str) else value)


def made_up(value: Json) -> Json:
    """Another value of the same shape, and so one that probably fits the same type."""
    if not isinstance(value, str):
        return value + 1
    shifted = value.translate(_NEXT_LETTER)
    return "x" * len(value) if shifted == value else shifted


def holds(value: Json, text: str) -> bool:
    """Whether a person who was sent this value has received the text, as an example means it."""
    person = Person(None)
    person.received.append(value)
    return person.has_received(text)


class Lack(IntEnum):
    """From the easiest to come by to the hardest."""

    NOTHING = 0
    PERSON = 1
    VALUE = 2
    CODE = 3


class Need(NamedTuple):
    lack: Lack = Lack.NOTHING
    subject: str = ""
    """The field that holds a value, or the collection whose record has a code."""


class Knowledge:
    def __init__(self, moment: Moment, public: Collection[str], handed_over: Collection[str]) -> None:
        """`handed_over` names the fields in which this app uses a person's id as a code to share."""
        self._moment, self._public, self._handed_over = moment, public, handed_over
        self._known: set[str] = set()

    def learn(self, value: Json) -> None:
        for place, leaf in places(value):
            self._known.add(plain(leaf))
            self._known.update(plain(code) for code in _RANDOM_ID.findall(f"{place} {leaf}"))

    def has(self, leaf: Json) -> bool:
        """Flags, single letters, small numbers and times are guessed too easily to be secrets."""
        if is_number(leaf) and not _SMALL_NUMBER < abs(leaf) < EARLIEST_TIME:
            return True
        return (
            leaf in (None, True, False)
            or len(str(leaf)) < 2
            or plain(leaf) in self._known
            or plain(leaf) in self._public
        )

    def _need(self, place: Place, leaf: Json) -> Need:
        if self.has(leaf):
            return Need()
        if leaf in self._moment.ids:
            return Need(Lack.CODE) if field_at(place) in self._handed_over else Need(Lack.PERSON)
        if not (codes := _RANDOM_ID.findall(str(leaf))):
            return Need(Lack.VALUE, field_at(place))
        if not (unknown := [code for code in codes if not self.has(code)]):
            return Need()
        if all(code in self._moment.ids for code in unknown):
            return Need(Lack.PERSON)
        holders = (name for name, rows in self._moment.storage.rows.items() if leaf in rows or unknown[0] in rows)
        return Need(Lack.CODE, next(holders, ""))

    def within_reach(self, forgery: Json) -> Json:
        """The forgery with each secret made up. A person's id is no secret: it travels with what they write."""
        for place, leaf in list(places(forgery)):
            if self._need(place, leaf).lack > Lack.PERSON:
                forgery = put(forgery, place, made_up(leaf))
        return forgery

    def least_need(self, forgery: Json, works: Callable[[Json], bool]) -> Need:
        """The hardest thing in a working forgery that cannot simply be made up."""
        hardest = Need()
        for place, leaf in list(places(forgery)):
            if (need := self._need(place, leaf)).lack:
                if works(guess := put(forgery, place, made_up(leaf))):
                    forgery = guess
                else:
                    hardest = max(hardest, need)
        return hardest
