"""Waggle's entry in an agent's configuration.

An edit is used only if the new text reads as the old one did, but for that entry. Any other file is left alone.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from apps.client.agents import files
from apps.client.agents.known import AGENTS, Agent
from apps.client.agents.launcher import ARGUMENTS
from apps.client.agents.notation import NAME, Entry, Notation
from apps.client.home import Home
from apps.client.replies import TEXT, fits, having
from apps.signing.keyring import Unusable
from apps.wording import _

_FILE = "agents"
_BOOLEAN = {"type": "boolean"}
_STORED = {"additionalProperties": having(agent=TEXT | {"enum": list(AGENTS)}, had_file=_BOOLEAN, had_table=_BOOLEAN)}
_BOM = "\ufeff"


class Place(NamedTuple):
    agent: Agent
    path: Path


class Edit(NamedTuple):
    """A text is None where there is no file."""

    before: str | None
    after: str | None


def places(home: Home) -> list[Place]:
    """Where an entry may be: where one was put, whatever the environment says now, and where the agents look."""
    noted = [Place(AGENTS[note["agent"]], Path(path)) for path, note in _notes(home).items()]
    return list({each.path: each for each in [*noted, *(Place(one, one.file()) for one in AGENTS.values())]}.values())


def plan(home: Home, place: Place, launcher: Entry | None) -> Edit | None:
    """None if nothing need change. With no launcher, the entry is removed. Raises Unusable."""
    with _explaining(place):
        before = files.read(place.path)
        text, notation = (before or "").removeprefix(_BOM), place.agent.notation
        held: Any = _servers(notation, notation.read(text)).get(NAME)
        if launcher is None:
            if not _is_ours(held) or held["env"].get("WAGGLE_HOME") != str(home.folder.absolute()):
                return None
            note = _notes(home).get(str(place.path), {"had_file": True, "had_table": True})
            text = _without(notation, text, may_drop_table=not note["had_table"])
            is_spent = not note["had_file"] and text.strip() in ("", "{}")
        else:
            if held is not None and not _is_ours(held):
                raise _foreign(place)
            # What the person has added to the entry stays.
            wanted = held | launcher | {"env": held["env"] | launcher["env"]} if held else launcher | place.agent.extras
            if wanted == held:
                return None
            text, is_spent = _with(notation, _without(notation, text) if held else text, wanted), False
        files.require_writable(place.path)
    return Edit(before, None if is_spent else _BOM * (before or "").startswith(_BOM) + text)


def apply(home: Home, place: Place, launcher: Entry | None) -> None:
    """It plans afresh, since the agent may have written its file while the person was reading."""
    with _explaining(place), files.locked(place.path):
        if not (edit := plan(home, place, launcher)):
            return
        if launcher:
            notation = place.agent.notation
            config = notation.read((edit.before or "").removeprefix(_BOM))
            note = {"had_file": edit.before is not None, "had_table": notation.table in config}
            if NAME not in _servers(notation, config):
                with home.changing(_FILE, {}) as notes:
                    notes[str(place.path)] = {"agent": place.agent.program} | note
        files.replace(place.path, edit.after)
        if not launcher:
            with home.changing(_FILE, {}) as notes:
                notes.pop(str(place.path), None)


def _notes(home: Home) -> dict[str, Any]:
    if not fits(_STORED, notes := home.read(_FILE, {})):
        raise home.damaged(_FILE)
    return dict(notes)


def _servers(notation: Notation, config: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(servers := config.get(notation.table, {}), dict):
        raise ValueError
    return servers


def _is_ours(entry: Any) -> bool:
    match entry:
        case {"args": arguments, "env": {"WAGGLE_HOME": str()}}:
            return bool(arguments == ARGUMENTS)
    return False


def _with(notation: Notation, text: str, entry: Entry) -> str:
    config = notation.read(text)
    return _proven(notation, notation.adding(text, entry), config, _servers(notation, config) | {NAME: entry})


def _without(notation: Notation, text: str, *, may_drop_table: bool = False) -> str:
    config = notation.read(text)
    others = {name: entry for name, entry in _servers(notation, config).items() if name != NAME}
    return _proven(notation, notation.removing(text, with_table=may_drop_table and not others), config, others)


def _proven(notation: Notation, texts: Iterator[str], config: dict[str, Any], servers: dict[str, Any]) -> str:
    for text in texts:
        try:
            if {notation.table: {}} | notation.read(text) == config | {notation.table: servers}:
                return text
        except ValueError:
            continue
    raise ValueError


def _foreign(place: Place) -> Unusable:
    message = _(
        "%(agent)s already has another server called “waggle” in %(path)s, which is left alone. "
        "Rename or remove it, and run this again.",
        agent=place.agent.name,
        path=place.path,
    )
    return Unusable(message)


@contextmanager
def _explaining(place: Place) -> Iterator[None]:
    words = {"agent": place.agent.name, "path": place.path}
    try:
        yield
    except (ValueError, LookupError, RecursionError):
        message = _("%(agent)s’s file %(path)s is damaged, and is left alone. Correct it, and run this again.", **words)
        raise Unusable(message) from None
    except OSError as error:
        message = _(
            "%(agent)s’s file %(path)s cannot be changed: %(cause)s. Check its permissions, and run this again.",
            cause=error.strerror,
            **words,
        )
        raise Unusable(message) from None
