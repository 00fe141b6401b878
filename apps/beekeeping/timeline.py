"""A run, in sentences."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from django.utils.translation import gettext as _

from apps.beekeeping.diagram import Diagram, draw
from apps.formats.app import App
from apps.formats.files import Json
from apps.formats.sentences import plain_value
from apps.formats.text import legible
from apps.hives.history import RunHistory
from apps.wording.stored import translated

_LONGEST_VALUE = 300


@dataclass(frozen=True)
class Line:
    text: str
    state: str
    depth: int
    notes: list[str]


def _action(app: App, dance: str) -> str:
    return str(legible(app.action(dance) or dance))


def _moment(segment: Json) -> datetime:
    return datetime.fromtimestamp(segment["at"] / 1000, UTC)


def _reason(code: str) -> str:
    reasons = {
        "forbidden": _("The person was not allowed to."),
        "not_found": _("What it looked for was not there."),
        "exists": _("That already existed."),
        "timeout": _("Its time ran out."),
        "terminated": _("It was stopped."),
        "invalid": _("Something was not in the expected form."),
        "too_large": _("Something was too large."),
        "full": _("There was no room."),
        "not_in_room": _("The person was in no voice room."),
        "quota": _("The app had reached one of its limits."),
        **dict.fromkeys(("crashed", "limit", "no_value"), _("The app has a fault here.")),
    }
    return reasons.get(code) or _("The app refused: %(code)s.") % {"code": code.replace("_", " ")}


def headline(run: RunHistory) -> Json:
    status = run.last["status"]
    labels = {"done": _("Finished"), "waiting": _("Waiting"), "terminated": _("Stopped"), "refused": _("Refused")}
    return {
        "id": run.last["run"],
        "action": _action(run.app, run.last["dance"]),
        "at": _moment(run.last),
        "status": status,
        "label": labels.get(status) or _("Did not finish"),
        "reason": _reason(run.last["code"]) if "code" in run.last else "",
    }


def _state(entry: Json) -> str:
    return "failed" if "code" in entry else "waiting" if entry.get("waits") else "done"


def _lines(app: App, segment: Json) -> Iterator[Line]:
    for entry in segment["steps"]:
        if "step" not in entry:
            sentence = _("Begins: %(action)s") if "opens" in entry else _("Is stopped: %(action)s")
            yield Line(sentence % {"action": _action(app, entry["dance"])}, "child", entry["depth"], [])
            continue
        steps = (app.dances | app.supplied("dances")).get(entry["dance"], {}).get("steps", [])
        text = next((step["description"] for step in steps if step["id"] == entry["step"]), entry["step"])
        notes = [_reason(entry["code"])] if "code" in entry else [_("It waits here.")] if entry.get("waits") else []
        notes += [translated(entry["detail"])] if "detail" in entry else []
        for key, sentence in (("input", _("Given %(value)s")), ("result", _("Gave %(value)s"))):
            if entry.get(key):
                notes.append(sentence % {"value": plain_value(entry[key])[:_LONGEST_VALUE]})
        yield Line(legible(text), _state(entry), entry["depth"], legible(notes))


def _fault(segment: Json) -> str:
    return "" if any("detail" in entry for entry in segment["steps"]) else translated(segment.get("detail", ""))


def timeline(run: RunHistory) -> list[Json]:
    causes = {
        "start": _("It starts"),
        "offer": _("What it waited for arrives"),
        "wake": _("Its time comes"),
        "terminate": _("It is told to stop"),
    }
    app = run.app
    return [
        {
            "at": _moment(segment),
            "cause": causes[segment["op"]],
            "lines": list(_lines(app, segment)),
            "undone": segment["status"] == "failed",
            "fault": _fault(segment),
        }
        for segment in run.segments
    ]


def diagrams(run: RunHistory) -> list[Diagram]:
    """One for the run's Dance, and one for each child that it entered."""
    app = run.app
    states: dict[str, dict[str, str]] = {run.last["dance"]: {}}
    for entry in (entry for segment in run.segments for entry in segment["steps"] if "step" in entry):
        states.setdefault(entry["dance"], {})[entry["step"]] = _state(entry)
    dances = app.dances | app.supplied("dances")
    return [draw(_action(app, name), legible(dances[name]), states[name]) for name in states if name in dances]
