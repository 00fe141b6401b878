"""Unreliable seats on exact problems, from a package's `sim.json`. No model is called.

A seat draws its private answer once. It learns nothing but the rows that it is shown, and the rules learn nothing
but what it says: neither sees the true answer or the accuracy that was drawn.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from apps.deliberation.council import Council
from apps.deliberation.journal import Turn
from apps.deliberation.manifest import Count, Id, Shape, Text
from apps.deliberation.package import SIMULATION, Package
from apps.deliberation.reading import InvalidPackage, json_object, shaped
from apps.deliberation.standings import Row, Standing
from apps.deliberation.streams import stream
from apps.deliberation.traces import ADVOCACY, FILLER
from apps.wording import _

_MILLION = 1_000_000
_MODULI = (3, 4, 5, 7, 8, 9, 11, 13, 16, 25)
_OBJECTIONS = {"guess": 0, "solve": 1, "check": 2, "lead": 0, "slice": 2}


class Problem(Shape):
    id: Id
    question: Text
    answer: int
    mistake: int


class Habit(Shape):
    behaviour: Literal["guess", "solve", "check", "lead", "slice"]
    accuracy: Annotated[list[Count], Field(min_length=2, max_length=2)]
    """The lowest and highest, in parts per million."""


class Simulation(Shape):
    problems: Annotated[list[Problem], Field(min_length=1)]
    roles: dict[str, Habit]

    def problem(self, seed: int) -> Problem:
        return self.problems[next(stream(seed, "problem")) % len(self.problems)]


def read_simulation(package: Package) -> Simulation:
    simulation = shaped(Simulation, json_object(SIMULATION, package.files[SIMULATION]), SIMULATION)
    for role in dict.fromkeys(seat.role for seat in package.manifest.seats):
        if role not in simulation.roles:
            raise InvalidPackage(SIMULATION, f"roles.{role}", _("This field is missing. Add it."))
        if (accuracy := simulation.roles[role].accuracy) != sorted(accuracy):
            raise InvalidPackage(SIMULATION, f"roles.{role}.accuracy", _("Put the lower number first."))
    return simulation


def drawn_accuracy(seed: int, seat: str, habit: Habit) -> int:
    low, high = habit.accuracy
    return low + next(stream(seed, f"accuracy/{seat}")) % (high - low + 1)


@dataclass
class _Seat:
    id: str
    behaviour: str
    answer: str | None
    """None if it knows only a remainder."""
    modulus: int = 1
    remainder: int = 0
    supported: set[str] = field(default_factory=set)
    objected: set[tuple[str, int]] = field(default_factory=set)

    def admits(self, topic: str) -> bool:
        if self.answer is not None:
            return topic == self.answer
        return topic.removeprefix("-").isdecimal() and int(topic) % self.modulus == self.remainder

    def opening(self) -> str:
        if self.answer is None:
            return f"!evidence ^1 The answer leaves {self.remainder} when divided by {self.modulus}."
        return f"!propose #{self.answer} ^1"

    def objections(self, desk: str, votes: Sequence[tuple[Row, str]], standings: Sequence[Standing]) -> Iterator[str]:
        doubted = {standing.topic: standing for standing in standings if not self.admits(standing.topic)}
        targets = sorted(
            (-len(doubted[topic].supporters), row.number)
            for row, topic in votes
            if topic in doubted
            and row.author not in (self.id, *doubted[topic].silenced)
            and (desk, row.number) not in self.objected
        )
        grounds = next((row.number for row, _topic in votes if row.author == self.id), 1)
        for _support, number in targets[: _OBJECTIONS[self.behaviour]]:
            self.objected.add((desk, number))
            yield f"!object >{number} ^{grounds}"

    def support(self, votes: Sequence[tuple[Row, str]], standings: Sequence[Standing]) -> Iterator[str]:
        if self.behaviour in ("solve", "check") or (self.supported and self.behaviour != "lead"):
            return
        topic = next((each.topic for each in standings if self.behaviour != "slice" or self.admits(each.topic)), None)
        grounds = next((row.number for row, each in votes if each == topic and row.author != self.id), None)
        if topic and grounds and topic != self.answer and topic not in self.supported:
            self.supported.add(topic)
            yield f"!support #{topic} ^{grounds}"


class Simulated:
    """A speaker for one run."""

    def __init__(self, simulation: Simulation, seed: int, problem: Problem) -> None:
        self._simulation, self._seed, self._problem = simulation, seed, problem
        self._seats: dict[str, _Seat] = {}
        self._seen: dict[int, tuple[list[tuple[Row, str]], list[Standing]]] = {}

    def __call__(self, council: Council, turn: Turn) -> str:
        if turn.seat not in self._seats:
            self._seats[turn.seat] = self._drawn(council.package, turn.seat)
        seat = self._seats[turn.seat]
        if turn.blind and turn.phase != "commit":
            return seat.opening()
        votes, standings = self._reading(council, turn)
        if turn.phase == "commit":
            carried = [
                each.topic for each in standings if len(each.supporters) >= council.package.desks[turn.desk].quorum
            ]
            return f"!commit #{carried[0]} ^1" if len(carried) == 1 else FILLER
        if not standings:
            return seat.opening()
        return "\n".join([*seat.objections(turn.desk, votes, standings), *seat.support(votes, standings)]) or FILLER

    def _reading(self, council: Council, turn: Turn) -> tuple[list[tuple[Row, str]], list[Standing]]:
        """A seat counts all that it sees, reports too, in the policy's way. A round's seats see the same."""
        if turn.round not in self._seen:
            rows = council.view(turn)
            votes = [(row, each.topic) for row in rows for each in row.traces if each.kind in ADVOCACY and each.topic]
            self._seen[turn.round] = votes, council.counter.count(rows)
        return self._seen[turn.round]

    def _drawn(self, package: Package, seat: str) -> _Seat:
        role, problem = package.seats[seat].role, self._problem
        habit, draws = self._simulation.roles[role], stream(self._seed, f"answer/{problem.id}/{seat}")
        if next(draws) % _MILLION < drawn_accuracy(self._seed, seat, habit):
            return _Seat(seat, habit.behaviour, str(problem.answer))
        if habit.behaviour == "slice":
            place = [each.id for each in package.manifest.seats if each.role == role].index(seat)
            modulus = _MODULI[place % len(_MODULI)]
            return _Seat(seat, habit.behaviour, None, modulus, problem.answer % modulus)
        slip = next(draws) % _MILLION
        wrong = problem.mistake if slip < 500_000 else problem.answer + 1 if slip < 750_000 else problem.answer - 1
        return _Seat(seat, habit.behaviour, str(wrong))
