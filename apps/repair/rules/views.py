"""The files in `.swarm/`, as functions of a run's journal."""

import json
from collections.abc import Iterator
from typing import Any

from apps.deliberation import journal as kinds
from apps.deliberation.journal import Entry
from apps.repair.rules.repair import Repair
from apps.repair.rules.run import EVENT


def views(repair: Repair) -> dict[str, str]:
    """Each file's text, by its name. `learnings.md` is left out until the survey has read the earlier one."""
    files = {
        "ledger.md": ledger(repair),
        "events.jsonl": "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in events(repair)),
    }
    return files if repair.state.learnings is None else {**files, "learnings.md": repair.state.learnings}


def events(repair: Repair) -> Iterator[dict[str, Any]]:
    """A longer journal only adds to them."""
    told = ((entry, event) for entry in repair.journal if (event := _event(entry, repair.journal)))
    for seq, (entry, event) in enumerate(told, 1):
        yield {"ts": entry.data.get("at", ""), "run_id": repair.id, "seq": seq, **event}


def _event(entry: Entry, journal: list[Entry]) -> dict[str, Any] | None:
    data = entry.data
    if entry.kind == EVENT:
        shared = {name: data[name] for name in ("type", "phase", "actor", "ref")}
        return {**shared, "summary": entry.text, "data": data["detail"]}
    if entry.kind == kinds.QUESTION:
        return {"type": "run.started", "summary": entry.text}
    if entry.kind == kinds.END:
        return {"type": "run.finished", "summary": data["reason"], "data": {"outcome": data["outcome"]}}
    if entry.kind == kinds.ROUND:
        sent = {"role": data["role"], "model": data["tier"], "scope": data["topic"]}
        return {"type": "dispatch.sent", "phase": data["phase"], "actor": entry.author, "data": sent}
    if entry.kind == kinds.PERSON:
        return {"type": "decision", "actor": entry.author, "summary": entry.text, "data": {"text": entry.text}}
    if entry.kind == kinds.REQUEST and data["want"] == "question":
        asked = {"kind": data["input"]["kind"], "question": entry.text, "options": data["input"]["options"]}
        return {"type": "blocker.raised", "ref": f"blk-{entry.seq}", "summary": entry.text, "data": asked}
    if entry.kind == kinds.RESULT and journal[data["request"] - 1].data["want"] == "question":
        return {
            "type": "blocker.resolved",
            "actor": entry.author,
            "ref": f"blk-{data['request']}",
            "summary": entry.text,
        }
    return None


def ledger(repair: Repair) -> str:
    """A line for each event, under its phase. It only grows, and ends with the hand-off."""
    lines = [f"# Repair run {repair.id}", ""]
    for event in events(repair):
        if event["type"] == "phase.entered":
            lines += ["", f"## Round {event['data']['round']}: {event['data']['name']}", ""]
        elif event["type"] != "dispatch.sent":
            about = " ".join(filter(None, [f"`{event['type']}`", event.get("ref"), *event["summary"].split()]))
            lines.append(f"- {about}")
    return "\n".join([*lines, *(["", repair.handoff] if repair.ending else [""])])
