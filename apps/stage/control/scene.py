"""A run as the stage draws it. Each problem is a desk with the seats that work on it, and the links are the graph."""

from typing import Any

from apps.deliberation.journal import Ending
from apps.deliberation.scenes import Desk, Scene, Seat
from apps.repair.rules.repair import Repair
from apps.repair.rules.state import State
from apps.stage.control.wording import word
from apps.stage.drawing import draw
from apps.wording import _

_FIRST, _LAST = " first", " last"
_STATUSES = {"done": "completed", "failed": "stopped"}


def problem_of(state: State, ref: str) -> str:
    """What a problem, a cause or a fix belongs to. Empty for the whole change."""
    ref = state.fixes[ref].cause if ref in state.fixes else ref
    ref = state.causes[ref].problem if ref in state.causes else ref
    return ref if ref in state.problems else ""


def drawn(repair: Repair) -> dict[str, Any]:
    """What `stage/_drawing.html` takes."""
    state, latest = repair.state, repair.journal[-1]
    seats: dict[str, list[Seat]] = {desk: [] for desk in (_FIRST, *state.problems, _LAST)}
    for seat in state.seats.values():
        desk = problem_of(state, seat.ref) or (_FIRST if seat.role in ("scout", "planner") else _LAST)
        seats[desk].append(Seat(seat.name, seat.name, _STATUSES.get(seat.status, seat.status)))
    fixes = [each for each in state.fixes.values() if not each.dropped]
    arrows = [(before, each.id) for each in state.problems.values() for before in each.after]
    arrows += [(problem_of(state, x.onto) or _LAST, problem_of(state, x.id) or _LAST) for x in fixes if x.onto]

    def links(desk: str) -> list[str]:
        return list(dict.fromkeys(to for source, to in arrows if source == desk != to))

    problems = [
        Desk(
            each.id,
            " · ".join([each.id, *(fix.id for fix in fixes if problem_of(state, fix.id) == each.id)]),
            seats[each.id],
            links(each.id),
            ending=Ending("converged") if each.status == "fixed" else None,
            about=each.title,
        )
        for each in state.problems.values()
    ]
    first = Desk(_FIRST, _("Reconnaissance"), seats[_FIRST], [])
    last = Desk(_LAST, _("The whole change"), seats[_LAST], links(_LAST))
    drawing = draw(Scene([first, *problems, last], 0, 0, None))

    def shown(name: str) -> dict[str, Any]:
        seat = state.seats[name]
        status = f"{word(seat.status).label} · {word(seat.tier).label}"
        return {"sign": word(seat.role).label[0], "status": status, "is_speaking": latest.author == name}

    verdicts = {each.id: word(each.status).label for each in state.problems.values()}
    return {
        "drawing": drawing,
        "tables": [
            (table, verdicts.get(table.desk.id, ""), [{"spot": spot, **shown(spot.seat.id)} for spot in table.spots])
            for table in drawing.tables
        ],
        "paths": [{"d": path, "kind": "link", "is_used": True} for path in drawing.links.values()],
    }
