"""Seats with no model behind them: a package's own lines, or seeded ones that only show the protocol at work."""

from collections.abc import Callable, Mapping, Sequence

from pydantic import ConfigDict, RootModel

from apps.deliberation.council import Council
from apps.deliberation.journal import TURN, Turn
from apps.deliberation.package import SCRIPT, Package
from apps.deliberation.reading import InvalidPackage, json_object, shaped
from apps.deliberation.streams import stream
from apps.deliberation.traces import FILLER
from apps.wording import _

Speaker = Callable[[Council, Turn], str]


class _Lines(RootModel[dict[str, list[str]]]):
    model_config = ConfigDict(strict=True, defer_build=True)


def read_script(package: Package) -> dict[str, list[str]]:
    lines = shaped(_Lines, json_object(SCRIPT, package.files[SCRIPT]), SCRIPT).root
    for seat in lines:
        if seat not in package.seats:
            raise InvalidPackage(SCRIPT, seat, _("The package has no such seat. Check its spelling, or remove it."))
    return lines


def _commit(turn: Turn) -> str:
    return f"!commit #{turn.topic} ^1" if turn.topic else FILLER


def _turns_taken(council: Council, seat: str) -> int:
    """Counted from the journal, so that a script can take up a stored run."""
    return sum(entry.kind == TURN and entry.author == seat for entry in council.journal)


def scripted(lines: Mapping[str, Sequence[str]]) -> Speaker:
    """Each seat says its lines in order, and then has nothing to add. Commits need no line."""

    def speak(council: Council, turn: Turn) -> str:
        own, taken = lines.get(turn.seat, ()), _turns_taken(council, turn.seat)
        return _commit(turn) if turn.phase == "commit" else own[taken] if taken < len(own) else FILLER

    return speak


def seeded(seed: int) -> Speaker:
    """Each seat proposes an option blind, and then mostly backs the leader."""

    def speak(council: Council, turn: Turn) -> str:
        if turn.phase == "commit":
            return _commit(turn)
        draws, floor = stream(seed, turn.seat), council.floors[turn.desk]
        roll = [next(draws) for _turn in range(_turns_taken(council, turn.seat) + 1)][-1]
        standings = floor.standings(turn.horizon)
        if turn.blind or not standings:
            options = "abc" if len(floor.desk.members) > 4 else "ab"
            return f"!propose #option-{options[roll % len(options)]} ^1"
        leader = standings[0].topic
        votes = [(row, each.topic) for row in council.view(turn) for each in row.traces if floor.counter.is_vote(each)]
        rivals = [row.number for row, topic in votes if topic != leader and row.author != turn.seat]
        if roll % 100 < 60:
            return f"!support #{leader} ^{next(row.number for row, topic in votes if topic == leader)}"
        if roll % 100 < 85 and rivals:
            return f"!object >{rivals[-1]} ^1"
        return f"!evidence #{leader} ^1"

    return speak
