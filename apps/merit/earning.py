"""One project's awards and deeds, as the rules add them. rules.py says which rule takes which entry.

Work is public if the project was listed when it was accepted, is no replay, and has never been its author's.
Only public work gives shares, reputation and trophies. The nectar of other work stays inside the project.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from apps.merit.amounts import split
from apps.merit.deeds import FOUNDED, HOSTED

FOUNDING_BEES = 10

Facts = Mapping[str, Any]
Authors = dict[str, bool]
"""Whether each one's work was public. What is remembered is plain JSON, so people are keyed as text."""


class Award(NamedTuple):
    number: int
    """Of the entry that caused it."""
    at: datetime
    person: int
    cause: str
    amount: int
    is_public: bool


class Deed(NamedTuple):
    """Something that a person did in public, from which reputation and trophies follow."""

    number: int
    at: datetime
    person: int
    kind: str


@dataclass
class Memory:
    """What must be kept of the whole project between one entry and the next."""

    owners: list[int] = field(default_factory=list)
    """Everyone who has been one, with the present one last."""
    is_replay: bool = False
    is_published: bool = False
    scouts: dict[str, Authors] = field(default_factory=dict)
    """Of each plan that waits, and each split that waits or stands."""
    approved: str | None = None
    """The path of the split that the owner has approved, and which the next entry adopts."""
    splits: dict[str, bool] = field(default_factory=dict)
    """The paths of those that stand, and whether each has parts."""
    scouted: list[str] = field(default_factory=list)
    """The plans and splits that have paid."""
    public_work: dict[str, int] = field(default_factory=dict)
    inside_work: dict[str, int] = field(default_factory=dict)


class Earnings:
    """What has been earned by the entries that it was given since `memory` and `notes` were kept."""

    def __init__(self, memory: Memory | None = None) -> None:
        self.memory = memory or Memory()
        self.notes: dict[str, dict[str, Any]] = {}
        """What is kept of each cell and each open result. An entry needs only those that it names."""
        self.awards: list[Award] = []
        self.deeds: list[Deed] = []
        self._due: Counter[tuple[int, str, bool]] = Counter()
        self._done: dict[tuple[int, str], None] = {}

    @contextmanager
    def entry(self, number: int, at: datetime) -> Iterator[None]:
        """An entry gives a person at most one award for each cause, and one deed of each kind."""
        self._due, self._done = Counter(), {}
        yield
        for (person, cause, is_public), amount in self._due.items():
            self.awards.append(Award(number, at, person, cause, amount, is_public))
        self.deeds += [Deed(number, at, person, kind) for person, kind in self._done]

    def is_public(self, person: int, is_listed: bool) -> bool:
        return is_listed and not self.memory.is_replay and person not in self.memory.owners

    def authors(self, people: Iterable[int], is_listed: bool) -> Authors:
        return {str(person): self.is_public(person, is_listed) for person in people}

    def _is_recorded(self, person: int) -> bool:
        """In a replay, the owner's answers are the recording's."""
        return self.memory.is_replay and person in self.memory.owners

    def give(self, person: int, cause: str, amount: int, is_public: bool) -> None:
        if amount and not self._is_recorded(person):
            self._due[person, cause, is_public] += amount

    def pay(self, authors: Authors, cause: str, amount: int, *deeds: str) -> None:
        """For work, which also counts toward the bonus. Equally, since lines and files can be padded."""
        memory = self.memory
        for person, part in split(amount, dict.fromkeys(sorted(map(int, authors)), 1)).items():
            if self._is_recorded(person):
                continue
            if is_public := authors[str(person)]:
                self._welcome(person)
                self.credit(person, *deeds)
            self.give(person, cause, part, is_public)
            work = memory.public_work if is_public else memory.inside_work
            work[str(person)] = work.get(str(person), 0) + part

    def _welcome(self, person: int) -> None:
        earlier = self.memory.public_work
        if not earlier and self.memory.owners:
            self.credit(self.memory.owners[-1], HOSTED)
        if str(person) not in earlier and len(earlier) < FOUNDING_BEES:
            self.credit(person, FOUNDED)

    def credit(self, person: int, *deeds: str) -> None:
        """Only for what was public."""
        self._done |= {(person, kind): None for kind in deeds}


def if_still_listed(authors: Authors, is_listed: bool) -> Authors:
    """For what follows work later. Anyone may read a public award, which would show what a private project is doing."""
    return {person: is_listed and was_public for person, was_public in authors.items()}
