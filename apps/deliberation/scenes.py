"""How a council or a team looks at one point of its journal, in terms that are the same for both."""

from dataclasses import dataclass, field

from apps.deliberation.council import Council
from apps.deliberation.journal import Ending
from apps.deliberation.standings import Standing
from apps.deliberation.teams.casting import CASTER, CHECKER, EDITOR
from apps.deliberation.teams.team import CAST, CHECK, MERGE, WORK, Team


@dataclass(frozen=True)
class Seat:
    id: str
    name: str
    status: str
    """`working`, `waiting`, `completed`, `paused`, `cancelled` or `stopped`."""
    backs: list[str] = field(default_factory=list)
    progress: int | None = None
    """An expert's own estimate, out of 100."""


@dataclass(frozen=True)
class Desk:
    id: str
    name: str
    seats: list[Seat]
    links: list[str]
    quorum: int = 0
    standings: list[Standing] = field(default_factory=list)
    ending: Ending | None = None
    about: str = ""


@dataclass(frozen=True)
class Scene:
    desks: list[Desk]
    rounds: int
    turns: int
    ending: Ending | None


def scene_of(state: Council | Team) -> Scene:
    desks = _teams_desks(state) if isinstance(state, Team) else [_desk(state, desk) for desk in state.floors]
    return Scene(desks, state.rounds, state.turns, state.ending)


def _desk(council: Council, name: str) -> Desk:
    floor, standings = council.floors[name], council.standings(name)
    resting = "completed" if floor.ending and floor.watermark is not None else "waiting"
    seats = [
        Seat(
            seat,
            council.package.seats[seat].label or seat,
            "working" if seat in floor.waiting else resting,
            [each.topic for each in standings if seat in each.supporters],
        )
        for seat in floor.desk.members
    ]
    return Desk(name, floor.desk.name, seats, list(floor.desk.links), floor.desk.quorum, standings, floor.ending)


def _teams_desks(team: Team) -> list[Desk]:
    """A team's journal has one desk. Its phases are shown as three."""
    working = {turn.seat for turn in team.wanted.turns}

    def officer(seat: str, has_done: object) -> Seat:
        resting = "completed" if has_done else "stopped" if team.ending else "waiting"
        return Seat(seat, seat, "working" if seat in working else resting)

    experts = [
        Seat(seat, member.expert.name, team.status(seat), progress=member.progress)
        for seat, member in team.members.items()
    ]
    return [
        Desk(CAST, CAST, [officer(CASTER, team.cast)], [WORK]),
        Desk(WORK, WORK, experts, [MERGE]),
        Desk(MERGE, f"{MERGE}, {CHECK}", [officer(EDITOR, team.document), officer(CHECKER, team.verdicts)], []),
    ]
