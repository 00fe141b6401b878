"""A journal as events of AG-UI 1.0. An entry always gives the same events, so a reader can resume anywhere.

A round is a step, words are a text message, a tool's request and result are a tool call, and any other entry is a
custom event. The shared state is the scene.
"""

import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

from apps.deliberation import journal as kinds
from apps.deliberation.council import Council
from apps.deliberation.journal import Entry
from apps.deliberation.scenes import scene_of
from apps.deliberation.teams.team import MESSAGE, TOOL, Team

Event = dict[str, Any]


class Projection:
    def __init__(self, state: Council | Team, run_id: str) -> None:
        """Goes on from the last entry of `state`, which it then appends to."""
        self._state, self._id = state, run_id
        self._scene = scene_of(state)
        self._steps: dict[str, str] = {}
        for entry in state.journal:
            self._move_steps(entry)

    def opening(self) -> list[Event]:
        """The first entry's events, for a state that has no other."""
        return [
            {"type": "RUN_STARTED", "threadId": self._id, "runId": self._id, "protocolVersion": "1.0"},
            *self._content(self._state.journal[0]),
            {"type": "STATE_SNAPSHOT", "snapshot": _plain(self._scene)},
        ]

    def take(self, entry: Entry) -> list[Event]:
        self._state.replay(entry)
        events = [*self._move_steps(entry), *self._content(entry)]
        before, self._scene = self._scene, scene_of(self._state)
        if delta := list(_patch(before, self._scene)):
            events.append({"type": "STATE_DELTA", "delta": delta})
        if entry.kind == kinds.END:
            events.append({"type": "RUN_FINISHED", "threadId": self._id, "runId": self._id, **self._outcome(entry)})
        return events

    def _outcome(self, end: Entry) -> Event:
        if end.data["outcome"] == "stopped":
            return {"outcome": {"type": "cancelled"}}
        document = {"document": self._state.document} if isinstance(self._state, Team) else {}
        return {"outcome": {"type": "success"}, "result": {**end.data, **document}}

    def _move_steps(self, entry: Entry) -> list[Event]:
        """A round lasts until its desk's next, or its end."""
        if entry.kind not in (kinds.ROUND, kinds.DESK_END, kinds.END):
            return []
        over = [desk for desk in self._steps if entry.kind == kinds.END or desk == entry.desk]
        events = [{"type": "STEP_FINISHED", "stepName": self._steps.pop(desk)} for desk in over]
        if entry.kind == kinds.ROUND:
            self._steps[entry.desk] = f"{entry.desk}/{entry.data['round']}/{entry.data['phase']}"
        return events

    def _content(self, entry: Entry) -> list[Event]:
        """The first of them has the entry, less its text, as its metadata."""
        first, *rest = self._told(entry)
        facts = {name: value for name, value in entry.as_json().items() if name != "text"}
        return [first | {"metadata": {"waggle": facts}}, *rest]

    def _told(self, entry: Entry) -> list[Event]:
        own, data = f"{self._id}-{entry.seq}", entry.data
        if entry.kind == kinds.ROUND:
            return [{"type": "STEP_STARTED", "stepName": self._steps[entry.desk]}]
        if entry.kind == kinds.REQUEST and data["want"] == TOOL:
            return [
                {"type": "TOOL_CALL_START", "toolCallId": own, "toolCallName": data["tool"]},
                {"type": "TOOL_CALL_ARGS", "toolCallId": own, "delta": json.dumps(data["input"])},
                {"type": "TOOL_CALL_END", "toolCallId": own},
            ]
        if entry.kind == kinds.RESULT and self._state.journal[data["request"] - 1].data["want"] == TOOL:
            call = f"{self._id}-{data['request']}"
            return [{"type": "TOOL_CALL_RESULT", "messageId": own, "toolCallId": call, "content": entry.text}]
        if entry.text and entry.kind in (kinds.QUESTION, kinds.PERSON, kinds.TURN, MESSAGE):
            is_persons = entry.kind in (kinds.QUESTION, kinds.PERSON) or data.get("type") == "human_intervention"
            role = "user" if is_persons else "assistant"
            return [
                {"type": "TEXT_MESSAGE_START", "messageId": own, "role": role, "name": entry.author},
                {"type": "TEXT_MESSAGE_CONTENT", "messageId": own, "delta": entry.text},
                {"type": "TEXT_MESSAGE_END", "messageId": own},
            ]
        return [{"type": "CUSTOM", "name": f"waggle.{entry.kind}", "value": entry.as_json()}]


def _patch(old: Any, new: Any, path: str = "") -> Iterator[Event]:
    """RFC 6902. Every key is the name of a field, so none needs escaping, and none comes or goes."""
    if old == new:
        return
    if is_dataclass(old) and is_dataclass(new):
        for name in (each.name for each in fields(new)):
            yield from _patch(getattr(old, name), getattr(new, name), f"{path}/{name}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, pair in enumerate(zip(old, new, strict=True)):
            yield from _patch(pair[0], pair[1], f"{path}/{at}")
    else:
        yield {"op": "replace", "path": path, "value": _plain(new)}


def _plain(value: Any) -> Any:
    """Only what has changed is converted, since a whole scene for each entry would be most of a stream's cost."""
    if is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name)) for each in fields(value)}
    return [*map(_plain, value)] if isinstance(value, list) else value
