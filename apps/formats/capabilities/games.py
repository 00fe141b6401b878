"""Page-wide keys, the pointer, dragging, a tick and tones. All of it stays in the browser."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from apps.formats.capabilities.base import Call, Capability, Verb
from apps.formats.files import Json, Problem
from apps.formats.fit import Types
from apps.formats.honey import record
from apps.formats.schemas import OBJECT, TRUE, WORDS, group, text_or
from apps.formats.templates import BadTemplate, Node, parse
from apps.wording import _

if TYPE_CHECKING:
    from apps.formats.app import App

TICK = "__Tick__"
SHORTEST_TICK_MS = 16

_NUMBER: Json = {"type": "number"}
_TUNE: Json = {
    "type": "object",
    "required": ["notes"],
    "properties": {
        "notes": {"type": "array", "maxItems": 32, "items": {"type": "number", "minimum": 0, "maximum": 8000}},
        "ms": {"type": "number", "minimum": 10, "maximum": 2000},
        "wave": {"type": "string", "enum": ["sine", "square", "triangle", "sawtooth"]},
    },
}
_PLACE = ("near", "on")


def _field(path: str) -> Node:
    return parse(f"${{page.{path}?}}")


class Games(Capability):
    permission = "games"
    title = "Games"
    calls: ClassVar = {"sound.play": Call("browser", _TUNE)}
    honey: ClassVar = {TICK: record(ms={"type": "integer"})}
    arrives_on: ClassVar = {TICK: "browser"}
    verbs: ClassVar = {
        **dict.fromkeys(("holdsKey", "releasesKey", "swipes", "rolls"), Verb()),
        **dict.fromkeys(("taps", "points"), Verb(("who", "at"), _PLACE)),
        "drag": Verb(("who", "onto"), _PLACE),
        **dict.fromkeys(("hearsTone", "hearsNoTone"), Verb(is_check=True)),
    }
    step_fields: ClassVar = {
        **dict.fromkeys(("holdsKey", "releasesKey", "taps", "points", "drag", "onto"), WORDS),
        **dict.fromkeys(("hearsTone", "hearsNoTone"), TRUE),
        "swipes": {"enum": ["left", "right", "up", "down"]},
        "at": {"type": "string", "pattern": r"^(100|\d\d?)% (100|\d\d?)%\Z"},
        "rolls": {"type": "string", "pattern": r"^0(\.\d{1,9})?(,? 0(\.\d{1,9})?){0,199}\Z"},
    }
    config_fields: ClassVar = {
        "tick": group(
            {"every": text_or({"type": "integer", "minimum": SHORTEST_TICK_MS, "maximum": 60_000})}, {"while": OBJECT}
        )
    }

    def sentences(self, app: "App") -> list[str]:
        return [_("On its own page, the app may follow keys, the pointer and dragging, animate, and play tones.")]

    def step_templates(self) -> dict[str, str]:
        return {
            "holdsKey": _("%(who)s holds down the “%(holdsKey)s” key"),
            "releasesKey": _("%(who)s lets go of the “%(releasesKey)s” key"),
            "swipes": _("%(who)s swipes “%(swipes)s”"),
            "taps": _("%(who)s taps “%(taps)s” at “%(at)s” across and down"),
            "points": _("%(who)s moves the pointer over “%(points)s” to “%(at)s” across and down"),
            "drag": _("%(who)s drags “%(drag)s” onto “%(onto)s”"),
            "rolls": _("%(who)s gets “%(rolls)s” as the next random numbers"),
            "hearsTone": _("%(who)s has heard a tone"),
            "hearsNoTone": _("%(who)s has heard no tone"),
        }

    def design_problems(self, app: "App") -> Iterator[Problem]:
        takers = [
            name
            for name, dance in app.dances.items()
            if dance.get("input") == TICK or any(TICK in app.received_by(step) for step in dance["steps"])
        ]
        if "tick" not in app.config:
            for name in takers:
                cause = _("%(dance)s takes __Tick__, but nothing ticks. Add “tick”: {every, while}.", dance=name)
                yield Problem("app.json", cause)
        elif not takers:
            yield Problem("app.json", _("No Dance takes the tick. Give a browser Dance the “input” __Tick__."))
        else:
            yield from (Problem("app.json", f"“tick”: {cause}") for cause in _tick_faults(app))

    def compiled(self, app: "App", side: str) -> Json:
        if side != "browser":
            return {}
        aliases = {step.get("alias") for dance in app.dances.values() for step in dance["steps"]}
        granted: Json = {"sounds": "sound.play" in aliases}
        if tick := app.config.get("tick"):
            conditions = [[_field(path), value] for path, value in tick.get("while", {}).items()]
            granted["tick"] = {"every": parse(tick["every"]), "while": conditions, "shortest": SHORTEST_TICK_MS}
        return granted


def _tick_faults(app: "App") -> Iterator[str]:
    types, tick = Types(app.schemas), app.config["tick"]
    scope = {"page": types.named(app.config["page"]["type"])} if "page" in app.config else {}
    try:
        yield from filter(None, [types.clash(types.of(parse(tick["every"]), scope), _NUMBER, "every")])
        for path, value in tick.get("while", {}).items():
            if "$" in path or isinstance(value, dict | list):
                yield _("“while” maps fields of the page state to plain values, as in {“status”: “playing”}.")
            elif reason := types.clash({"const": value}, types.of(_field(path), scope), f"while.{path}"):
                yield reason
    except BadTemplate as error:
        yield str(error)
