"""Folds one project's entries, in order, into awards and deeds.

- A cell pays once in the project's life, however often it is reopened. A plan pays when it is approved.
- Work is public if the project was listed when it was accepted, and its author has never owned the project.
  Only public work gives shares, reputation and trophies. The nectar of other work stays inside the project.
- A plan's pay and a bonus come later, and are public only if the project is still listed then.
- A replay earns nothing, and neither do the cells that a copy began with.
- The first publication pays a bonus, never more than the work behind it, and the owner's part of other people's work.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from apps.merit.amounts import CELLS, MOST_BONUS, OWNERS_PERCENT, split

READS = ("project.created", "cells.inherited", "owner.changed", "cell.checked", "plan.adopted", "release.live")
"""The kinds of entry that matter. All are public, so whoever may see a project can audit what it paid."""

BONUS, OWNERS_PART = "bonus", "owner"
"""The causes of an award, besides each kind of cell."""

CONFIRMED, REJECTED = "confirmed", "rejected"
"""The deeds that move reputation, each at most once for a person and a cell."""
SCOUTED, ASSEMBLED, FOUNDED, FINISHED, HOSTED = "scouted", "assembled", "founded", "finished", "hosted"

FOUNDING_BEES = 10
# Hidden tests make a first correction part of honest work.
FREE_FAILURES = 1

_OF_A_BEE = ("tests", "bee", "ruling")
_UNCONFIRMABLE = ("review", "ruling")
_FEATS = {"plan": SCOUTED, "design": ASSEMBLED, "screen": ASSEMBLED}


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
    """All that must be kept between one entry and the next. It is plain JSON, so people are keyed as text."""

    owners: list[int] = field(default_factory=list)
    """Everyone who has been one, with the present one last."""
    paid: dict[str, int] = field(default_factory=dict)
    """The entry that settled each cell."""
    failures: dict[str, dict[str, int]] = field(default_factory=dict)
    """By unpaid cell and person."""
    scouts: dict[str, bool] = field(default_factory=dict)
    """The authors of the plan that waits, and whether their work was public."""
    public_work: dict[str, int] = field(default_factory=dict)
    inside_work: dict[str, int] = field(default_factory=dict)
    is_published: bool = False


def _job(label: str) -> tuple[str, str]:
    """A cell's kind, and the name under which it is paid. A screen under another name is still the screen."""
    kind = label.partition(" ")[0]
    return kind, label if kind in _OF_A_BEE else kind


class Earnings:
    """What has been earned by the entries that it was given since `memory` was kept."""

    def __init__(self, memory: Memory | None = None) -> None:
        self.memory = memory or Memory()
        self.awards: list[Award] = []
        self.deeds: list[Deed] = []

    def take(self, number: int, at: datetime, kind: str, facts: Mapping[str, Any]) -> None:
        self._number, self._at = number, at
        match kind, facts:
            case "project.created" | "owner.changed", {"actor": int(owner)}:
                self.memory.owners.append(owner)
            case "cells.inherited", {"cells": labels}:
                self.memory.paid |= {_job(label)[1]: number for label in labels}
            case "cell.checked", {"setting": "public" | "private" as setting, "cell": label}:
                self._judge(label, facts, is_listed=setting == "public")
            case "plan.adopted", _ if self.memory.scouts:
                is_listed = bool(facts.get("listed"))
                self._pay("plan", {int(each): is_listed and was for each, was in self.memory.scouts.items()})
                self.memory.scouts = {}
            case "release.live", _ if not self.memory.is_published:
                self.memory.is_published = True
                self._celebrate(is_listed=bool(facts.get("listed")))

    def _judge(self, label: str, facts: Mapping[str, Any], *, is_listed: bool) -> None:
        kind, job = _job(label)
        if job in self.memory.paid:
            return
        if (person := facts.get("failed")) and is_listed and person not in self.memory.owners:
            failures = self.memory.failures.setdefault(job, {})
            failures[str(person)] = failures.get(str(person), 0) + 1
            if failures[str(person)] == FREE_FAILURES + 1:
                self._note(person, REJECTED)
        authors = {each: is_listed and each not in self.memory.owners for each in facts.get("authors", [])}
        if kind == "plan":
            self.memory.scouts |= {str(person): is_public for person, is_public in authors.items()}
        elif authors:
            self._pay(job, authors)

    def _pay(self, job: str, authors: Mapping[int, bool]) -> None:
        """Equally, since lines and files can be padded."""
        memory, kind = self.memory, _job(job)[0]
        memory.paid[job] = self._number
        memory.failures.pop(job, None)
        for person, amount in split(CELLS[kind], dict.fromkeys(sorted(authors), 1)).items():
            self._award(person, kind, amount, authors[person])
            if authors[person]:
                self._honour(person, kind)
            work = memory.public_work if authors[person] else memory.inside_work
            work[str(person)] = work.get(str(person), 0) + amount

    def _honour(self, person: int, kind: str) -> None:
        earlier = self.memory.public_work
        if not earlier and self.memory.owners:
            self._note(self.memory.owners[-1], HOSTED)
        if str(person) not in earlier and len(earlier) < FOUNDING_BEES:
            self._note(person, FOUNDED)
        if kind not in _UNCONFIRMABLE:
            self._note(person, CONFIRMED)
        if kind in _FEATS:
            self._note(person, _FEATS[kind])

    def _celebrate(self, *, is_listed: bool) -> None:
        """Anyone may read a public award, so one would give away that a project was published after it went private."""
        public, inside = Counter(self.memory.public_work), Counter(self.memory.inside_work)
        books = {True: public, False: inside} if is_listed else {False: public + inside}
        work = {(int(person), is_public): amount for is_public in books for person, amount in books[is_public].items()}
        for (person, is_public), amount in split(
            min(MOST_BONUS, sum(work.values())), dict(sorted(work.items()))
        ).items():
            self._award(person, BONUS, amount, is_public)
            if is_public:
                self._note(person, FINISHED)
        for owner in self.memory.owners[-1:]:
            for is_public, book in books.items():
                others = sum(amount for person, amount in book.items() if int(person) not in self.memory.owners)
                self._award(owner, OWNERS_PART, others * OWNERS_PERCENT // 100, is_public)

    def _award(self, person: int, cause: str, amount: int, is_public: bool) -> None:
        if amount:
            self.awards.append(Award(self._number, self._at, person, cause, amount, is_public))

    def _note(self, person: int, kind: str) -> None:
        self.deeds.append(Deed(self._number, self._at, person, kind))
