"""A take is one turn of a Hive's work, kept so that another version of the app can be given the same turn.

It is `{at, seed}`, with `honey`, `user` and `fromBrowser` unless timers were due, and `then`: what came of it.
"""

import hashlib
from collections.abc import Callable
from itertools import count

from apps.formats.capabilities import RESULT
from apps.formats.capabilities.base import is_supplied
from apps.formats.capabilities.voice import SIGNAL
from apps.formats.files import Json
from apps.runtime.envelope import Envelope
from apps.runtime.program import Program
from apps.runtime.storage import Commit, to_tab


def entropy_from(seed: str) -> Callable[[int], bytes]:
    """The same ids and random numbers for the same seed, and no way to guess one from another."""
    draws = count()
    return lambda size: hashlib.shake_256(f"{seed} {next(draws)}".encode()).digest(size)


def what_came_of(commit: Commit) -> Json:
    replies = [body["error"] for _to, body in commit.messages if body["kind"] == "reply"]
    return {
        "refusal": next(filter(None, replies), None),
        "changes": [
            {"collection": each.collection, "id": each.record_id, "record": each.after and each.after.data}
            for each in commit.changes
            if not is_supplied(each.collection)
        ],
        "notified": sorted(to for to, body in commit.messages if body["kind"] == "notification"),
        "traces": [
            {"dance": trace["dance"], "steps": [each["step"] for each in trace["steps"] if "step" in each]}
            for trace in commit.traces
        ],
    }


def is_worth_a_take(program: Program, envelope: Envelope) -> bool:
    """A voice signal changes nothing, and holds its sender's network addresses."""
    honey = envelope.honey["type"]
    return honey == RESULT or (program.takes(honey) and honey != SIGNAL)


def take_of(now: int, seed: str, envelope: Envelope | None, commit: Commit) -> Json:
    take = {"at": now, "seed": seed, "then": what_came_of(commit)}
    if envelope is None:
        return take
    sender = {"user": envelope.user, "languages": envelope.languages} if envelope.user else {}
    return take | sender | {"honey": envelope.honey, "fromBrowser": envelope.reply_id is not None}


def envelope_of(take: Json) -> Envelope:
    user, from_browser = take.get("user"), "user" in take and take.get("fromBrowser", True)
    tab = to_tab(user["id"], "take") if from_browser else None
    return Envelope(take["honey"], user, tab, 1 if from_browser else None, take.get("languages", []))
