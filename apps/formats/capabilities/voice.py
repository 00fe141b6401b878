"""Voice rooms. The app's Dances decide who is in which room, and Dances that Waggle supplies do the rest."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from apps.formats.capabilities.base import Call, Capability, Supplies, Verb
from apps.formats.files import Json, Problem
from apps.formats.honey import STRING, record
from apps.formats.schemas import COUNT, FLAG, TRUE, WORDS
from apps.wording import _

if TYPE_CHECKING:
    from apps.formats.app import App

LARGEST_ROOM = 12
"""Each browser sends its sound to every other, so its upload grows with the room."""

SEATS = "__voice"
"""A record for each person who is in a room, and the feed of those in one's own."""
LEFT_ROOM, DROPPED = "__LeftRoom__", "__VoiceDropped__"
ARRIVE, SIGNAL, MUTE, LEAVE, HOLD = "__VoiceArrive", "__VoiceSignal", "__VoiceMute", "__VoiceLeave", "__VoiceHold"

_ID: Json = {"type": "string", "maxLength": 64}
_SIGNAL = record(to=_ID, line=_ID, data={"type": "string", "maxLength": 20_000})


def _takes(required: dict[str, Json], **optional: Json) -> Json:
    return record(**required, **optional) | {"required": list(required)}


def _passed_on(schema: Json) -> Json:
    return {name: f"${{input.{name}}}" for name in schema["properties"]}


def _dance(honey: str, description: str, *steps: tuple[str, str, Json], **fields: Json) -> Json:
    """Each step is its System Bee, its description and its `with`."""
    ids = [alias.rpartition(".")[2] for alias, _said, _given in steps]
    written = [
        {"id": name, "alias": alias, "description": said, "with": given} | ({"onSuccess": then} if then else {})
        for name, then, (alias, said, given) in zip(ids, [*ids[1:], None], steps, strict=True)
    ]
    return {"description": description, "input": honey, "steps": written, **fields}


def _supplied_dances() -> dict[str, Json]:
    from_tabs = {
        ARRIVE: (_("A page connects to its voice room"), "rtc.arrive", {}),
        SIGNAL: (_("Two pages in a voice room arrange their connection"), "rtc.signal", _passed_on(_SIGNAL)),
        MUTE: (_("A page turns its microphone on or off"), "rtc.mute", {"muted": "${input.muted}"}),
        LEAVE: (_("A person leaves a voice room from Waggle's bar"), "rtc.leave", {}),
    }
    dances = {
        name: _dance(name, said, (alias, said, given), startedBy="visitor")
        for name, (said, alias, given) in from_tabs.items()
    }
    dropped = _("A page drops out of its voice room")
    return dances | {
        DROPPED: _dance(DROPPED, dropped, ("rtc.drop", dropped, {})),
        HOLD: _dance(
            HOLD,
            _("A place in a voice room is kept for a page"),
            ("clock.wait", _("Give the page time to connect"), {"ms": "${input.ms}"}),
            ("rtc.expire", _("Give up the place, unless it has connected"), {"line": "${input.line}"}),
        ),
    }


def _steps(app: "App", *aliases: str) -> Iterator[tuple[str, Json, Json]]:
    """The name of the Dance, the step, and its `with`."""
    for name, dance in app.dances.items():
        for step in dance["steps"]:
            if step.get("alias") in aliases:
                yield name, step, step["with"] if isinstance(step.get("with"), dict) else {}


class Voice(Capability):
    permission = "voice"
    title = "Voice"
    calls = {
        "rtc.join": Call("server", _takes({"room": STRING}, name=STRING, limit={"type": "number"}, listed=FLAG)),
        "rtc.leave": Call("server", _takes({}, person=STRING)),
        "rtc.mute": Call("server", _takes({"muted": FLAG}, person=STRING)),
        "rtc.close": Call("server", record(room=STRING)),
        "rtc.people": Call("server", record(room=STRING), record(ids={"type": "array", "items": STRING}, count=COUNT)),
        "media.microphone": Call("browser", record(), record(microphone=STRING), waits=True),
        "media.release": Call("browser", record(microphone=STRING)),
        "rtc.arrive": Call("server", record(), is_waggles=True),
        "rtc.signal": Call("server", _SIGNAL, is_waggles=True),
        "rtc.drop": Call("server", record(), is_waggles=True),
        "rtc.expire": Call("server", record(line=_ID), is_waggles=True),
    }
    honey = {LEFT_ROOM: record(room=STRING)}
    arrives_on = {LEFT_ROOM: "server"}
    verbs = {
        **dict.fromkeys(("hears", "doesNotHear"), Verb(is_check=True)),
        **dict.fromkeys(("disconnects", "reconnects", "refusesMicrophone", "allowsMicrophone"), Verb()),
    }
    step_fields = {name: WORDS if verb.is_check else TRUE for name, verb in verbs.items()}

    def sentences(self, app: "App") -> list[str]:
        return [
            _(
                "The app may put people into voice rooms, where they hear each other. Each person is asked before "
                "their microphone is used, and Waggle records no sound."
            )
        ]

    def exceptions(self, app: "App") -> list[str]:
        said = []
        for name, step, given in _steps(app, "rtc.join", "rtc.leave", "rtc.mute", "rtc.close"):
            if given.get("listed", False) is not False:
                sentence = _("After “%(action)s”, anyone who opens the app can see who is in that voice room.")
            elif step["alias"] == "rtc.close":
                sentence = _("During “%(action)s”, the app may end a voice room for everyone in it.")
            elif given.get("person", "${user.id}") != "${user.id}":
                sentence = _("During “%(action)s”, the app may mute someone else, or take them out of a voice room.")
            else:
                continue
            said.append(sentence % {"action": app.plan["actions"][name]})
        return list(dict.fromkeys(said))

    def step_templates(self) -> dict[str, str]:
        return {
            "hears": _("%(who)s hears “%(hears)s”"),
            "doesNotHear": _("%(who)s does not hear “%(doesNotHear)s”"),
            "disconnects": _("%(who)s loses the connection"),
            "reconnects": _("%(who)s gets the connection back"),
            "refusesMicrophone": _("%(who)s will refuse the microphone"),
            "allowsMicrophone": _("%(who)s will allow the microphone"),
        }

    def plan_problems(self, app: "App") -> Iterator[Problem]:
        for name, example in app.all("example").items():
            people = {step.get("who") for step in example["steps"]}
            for number, step in enumerate(example["steps"], 1):
                speaker = step.get("hears") or step.get("doesNotHear")
                if speaker and speaker not in people - {step.get("who")}:
                    cause = _(
                        "Step %(number)s listens for “%(name)s”. Write the name of another person who has a step in "
                        "this example.",
                        number=number,
                        name=speaker[:80],
                    )
                    yield Problem(f"examples/{name}.json", cause)

    def design_problems(self, app: "App") -> Iterator[Problem]:
        joins = list(_steps(app, "rtc.join"))
        if not joins and not any(_steps(app, "media.microphone")):
            cause = _("The plan has the permission “voice”, but no Dance has an rtc.join step. Add one.")
            yield Problem("app.json", cause)
        for name, step, given in joins:
            dance, limit = app.dances[name], given.get("limit", 2)
            if "schedule" in dance or dance.get("input", "").startswith("__"):
                cause = _("A page joins a room only by something that its person did. Move rtc.join to such a Dance.")
            elif isinstance(limit, int | float) and not 2 <= limit <= LARGEST_ROOM:
                cause = _("A room holds 2 to %(most)s people. Correct “limit”.", most=LARGEST_ROOM)
            else:
                continue
            yield Problem(f"dances/{name}.dance.json", _("Step “%(step)s”: %(cause)s", step=step["id"], cause=cause))

    def supplies(self) -> Supplies:
        shown = ["room", "name", "muted"]
        return Supplies(
            dances=_supplied_dances(),
            honey={
                **dict.fromkeys((ARRIVE, LEAVE, DROPPED), record()),
                SIGNAL: _SIGNAL,
                MUTE: record(muted=FLAG),
                HOLD: record(line=_ID, ms=COUNT),
            },
            feeds={
                SEATS: {"collection": SEATS, "fields": [*shown, "state", "tab", "line"]},
                "__voiceListed": {"collection": SEATS, "fields": shown, "where": {"listed": True}, "as": "app"},
            },
            access={SEATS: {"read": [{"via": SEATS, "same": "room", "own": "id"}], "change": []}},
        )
