"""What the page shows of a run, as it stood after any entry of its journal."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from string import ascii_uppercase
from typing import Any

from django.utils.translation import gettext as _

from apps.councils.models import OWNER, Line, Run
from apps.councils.teams.documents import as_html, as_words
from apps.councils.telling import OFFICERS, STATUSES
from apps.deliberation import journal as kinds
from apps.deliberation.acting import RULES
from apps.deliberation.council import Council
from apps.deliberation.journal import Entry
from apps.deliberation.scenes import Desk, Scene, scene_of
from apps.deliberation.teams.team import INTERVENTION, MERGE, MESSAGE, TOOL, WORK, Team
from apps.deliberation.traces import IMPORTANCE, read_traces
from apps.stage import wording
from apps.stage.drawing import Drawing, Spot, draw
from apps.wording.stored import translated

MOST_LINES, MOST_CALLS = 80, 20
_HUES, _UNFOLDED = 6, 420
_SIGNS = {"completed": "✓", "working": "…", "paused": "‖", "cancelled": "✕", "stopped": "✕"}
_MILESTONES = (kinds.ROUND, kinds.DESK_END, kinds.END)
_GRAMMAR = re.compile(rf"(^!(?:{'|'.join([*IMPORTANCE, 'aside'])})\b|(?<!\S)(?:#\w\S*|[>^][0-9]+\b))", re.M)

Shown = dict[str, Any]


def stage_of(run: Run, state: Council | Team) -> Shown:
    """Call it with the run's project in scope."""
    journal, team = state.journal, state if isinstance(state, Team) else None
    scene = _worded(scene_of(state)) if team else _named(scene_of(state))
    teller, drawing = _Teller(scene, journal, is_team=bool(team)), draw(scene)
    recent = journal[-MOST_LINES:][::-1]
    calls = [entry for entry in journal if entry.kind == kinds.REQUEST and entry.data["want"] == TOOL]
    results = {entry.data["request"]: entry for entry in journal if entry.kind == kinds.RESULT}
    return {
        "scene": scene,
        "team": team,
        "met": sum(each["met"] for each in team.verdicts) if team else 0,
        "when": Line.objects.values_list("at", flat=True).get(run=run, seq=len(journal)),
        "drawing": drawing,
        "tables": [(table, teller.verdict(table.desk), map(teller.seat, table.spots)) for table in drawing.tables],
        "paths": teller.paths(drawing),
        "standings": [
            (desk, [(each, teller.keys.get(each.topic)) for each in desk.standings])
            for desk in scene.desks
            if desk.standings
        ],
        "journal": [teller.line(entry) for entry in recent if entry.kind != MESSAGE],
        "relay": [teller.line(entry) for entry in recent if entry.kind == MESSAGE],
        "earlier": recent[-1].seq - 1,
        "calls": [teller.call(entry, results.get(entry.seq)) for entry in calls[-MOST_CALLS:][::-1]],
        "call_count": len(calls),
    }


def _named(scene: Scene) -> Scene:
    """A council's one desk may have the name of its package."""
    return replace(scene, desks=[replace(desk, name=translated(desk.name)) for desk in scene.desks])


def _worded(scene: Scene) -> Scene:
    """A team's own desks and seats have names in the reader's language."""
    desks = [
        replace(
            desk,
            name=str(wording.TEAMS_DESKS[desk.id]),
            seats=[replace(seat, name=str(OFFICERS.get(seat.id, seat.name))) for seat in desk.seats],
        )
        for desk in scene.desks
    ]
    return replace(scene, desks=desks)


def _keys(journal: Sequence[Entry]) -> dict[str, Shown]:
    """A letter and a colour for each topic. In order of first mention, so a replay never changes them."""
    traces = (trace for entry in journal if entry.kind == kinds.TURN for trace in read_traces(entry.text))
    topics = dict.fromkeys(trace.topic for trace in traces if trace.topic and trace.kind in ("propose", "support"))
    return {
        topic: {"letter": ascii_uppercase[at] if at < len(ascii_uppercase) else str(at + 1), "hue": at % _HUES}
        for at, topic in enumerate(topics)
    }


def _addressees(entry: Entry) -> Sequence[str]:
    if entry.kind in (MESSAGE, INTERVENTION):
        return list(entry.data["to" if entry.kind == MESSAGE else "seats"])
    if entry.kind == kinds.REFERRAL:
        return [entry.data["seat"]]
    return [seat for seat in entry.audience if seat != entry.author]


def _is_persons(entry: Entry) -> bool:
    """A person may have the same name as a seat."""
    by_kind = entry.kind in (kinds.QUESTION, kinds.PERSON, INTERVENTION)
    return by_kind or "approved" in entry.data or entry.data.get("type") == "human_intervention"


@lru_cache(MOST_LINES)
def _rendered(markdown: str) -> tuple[str, str]:
    """Its opening words, and the whole of it. A live page shows the same entries at every change."""
    return as_words(markdown[: 2 * _UNFOLDED]), as_html(markdown, demoted=2)


def _person(entry: Entry) -> str:
    """The owner's acts are entered under that role, and what people say under their usernames."""
    if entry.author == RULES:
        return _("The approval rules")
    return _("Owner") if entry.author == OWNER and entry.kind != kinds.PERSON else entry.author


class _Teller:
    def __init__(self, scene: Scene, journal: Sequence[Entry], *, is_team: bool) -> None:
        self._journal, self._latest, self._is_team = journal, journal[-1], is_team
        self._names: Mapping[str, object] = (OFFICERS if is_team else {}) | {
            seat.id: seat.name for desk in scene.desks for seat in desk.seats
        }
        self._desks = {desk.id: desk.name for desk in scene.desks}
        self.keys = {} if is_team else _keys(journal)

    def verdict(self, desk: Desk) -> str:
        return wording.outcome_of(desk.ending) if desk.ending else ""

    def seat(self, spot: Spot) -> Shown:
        seat = spot.seat
        key = self.keys.get(seat.backs[0]) if seat.backs else None
        is_under_way = seat.progress and seat.status in ("working", "waiting")
        # In a council, a tick would pass for a vote.
        resting = _SIGNS.get(seat.status, "") if self._is_team or seat.status == "working" else ""
        return {
            "spot": spot,
            "key": key,
            "sign": key["letter"] if key else f"{seat.progress}%" if is_under_way else resting,
            "status": STATUSES[seat.status],
            "is_speaking": self._latest.author == seat.id and not _is_persons(self._latest),
        }

    def paths(self, drawing: Drawing) -> list[Shown]:
        """Links between desks, and who has addressed whom. The latest entry's are lit."""
        latest = self._latest
        crossed = {(entry.data["from"], entry.desk) for entry in self._journal if "from" in entry.data}
        pairs = [(each.author, to) for each in self._journal if not _is_persons(each) for to in _addressees(each)]
        lit = {(latest.author, to) for to in _addressees(latest)}
        links = (
            {"d": path, "kind": "link", "is_used": pair in crossed}
            | {"is_lit": pair == (latest.data.get("from"), latest.desk)}
            for pair, path in drawing.links.items()
        )
        threads = drawing.threads(pairs[-MOST_LINES:]).items()
        return [*links, *({"d": path, "kind": "thread", "is_lit": pair in lit} for pair, path in threads)]

    def line(self, entry: Entry) -> Shown:
        told, is_persons = wording.told(entry), _is_persons(entry)
        has_grammar = not self._is_team and not is_persons
        is_markdown = self._is_team and entry.kind == kinds.TURN and entry.data["phase"] in (WORK, MERGE)
        opening, html = _rendered(told.text) if is_markdown else (told.text, "")
        return {
            "entry": entry,
            "told": told,
            "author": _person(entry) if is_persons else self._names.get(entry.author, entry.author),
            "to": [self._names.get(seat, seat) for seat in _addressees(entry)],
            # A lone desk is named only where it ends, which would otherwise read the same as the council's end.
            "desk": self._desks.get(entry.desk, "") if len(self._desks) > 1 or entry.kind == kinds.DESK_END else "",
            "is_milestone": entry.kind in _MILESTONES,
            "is_long": len(told.text) > _UNFOLDED,
            "opening": opening,
            "html": html,
            # Every second piece is a mark of the grammar.
            "pieces": _GRAMMAR.split(told.text) if has_grammar else [told.text],
        }

    def call(self, request: Entry, result: Entry | None) -> Shown:
        return {
            "request": request,
            "author": self._names.get(request.author, request.author),
            "input": json.dumps(request.data["input"], ensure_ascii=False),
            "result": result,
            "told": result and wording.told(result),
        }
