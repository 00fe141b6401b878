"""The server's Hive: routes each Honey to the Dances that it starts or wakes, and gathers one Commit.

- A browser's Honey starts a Dance only by its `startedBy`, and wakes a step only by its `from`.
- A segment that fails leaves nothing behind. Its effects on people happen only when the Commit is saved.
"""

import os
import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from apps.formats.app import is_system_honey
from apps.formats.files import Json
from apps.formats.schedules import next_time
from apps.runtime.access import has_role
from apps.runtime.overlay import Overlay
from apps.runtime.program import Program, Wait, claim_key
from apps.runtime.segment import SegmentHost
from apps.runtime.storage import EVERYONE, Commit, Message, Run, Storage, to_person
from apps.sandbox.guest import KernelFault
from apps.wording import _

MAX_CHAIN = 1000
_USER_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


@dataclass(frozen=True)
class Envelope:
    honey: Json
    user: Json
    """None when the app itself sent it."""
    tab: str | None = None
    """The address that hears of failures."""
    reply_id: int | None = None
    """Set when a browser sent it, which is also what makes it untrusted."""


def _fault(detail: str) -> Json:
    message = _("Something went wrong in this app, and nothing was changed.")
    return {
        "status": "failed",
        "effects": [],
        "trace": [],
        "error": {"code": "limit", "message": message, "detail": detail},
    }


class Hive:
    def __init__(
        self, program: Program, storage: Storage, *, counter: int, entropy: Callable[[int], bytes] = os.urandom
    ) -> None:
        self._program = program
        self._overlay = Overlay(storage, counter)
        self._entropy = entropy
        self._messages: list[Message] = []
        self._traces: list[Json] = []
        self._sent_here: deque[Envelope] = deque()

    def commit(self) -> Commit:
        overlay = self._overlay
        return Commit(overlay.counter, overlay.changes(), overlay.runs, self._messages, self._traces)

    def plant(self, collection: str) -> None:
        """Add a collection's seed records."""
        for record in self._program.bundle["seeds"].get(collection, []):
            data = {"id": self._entropy(12).hex(), **record}
            self._overlay.write(collection, data["id"], self._overlay.record(collection, data["id"]), data)

    def schedule(self, dance: str, now: int, number: int | None = None) -> None:
        number = number or self._overlay.next_number()
        due = next_time(self._program.dances[dance]["schedule"], now)
        self._overlay.runs[number] = Run(number, {"schedule": dance}, due, frozenset())

    def start_afresh(self, now: int) -> None:
        for collection in self._program.bundle["collections"]:
            self.plant(collection)
        for name, dance in self._program.dances.items():
            if "schedule" in dance:
                self.schedule(name, now)

    def deliver(self, envelope: Envelope, now: int) -> None:
        self._route(envelope, now)
        self._follow_up(now)

    def wake(self, now: int, limit: int) -> None:
        """Move up to `limit` stored runs whose time has come."""
        for stored in self._overlay.base.runs_due(now, limit):
            if stored.number in self._overlay.runs:
                continue
            if dance := stored.state.get("schedule"):
                self.schedule(dance, now, stored.number)
                self._segment("start", dance, None, None, None, now, dance=dance, honey=None)
            else:
                self._tell(stored.tab, [self._resume("wake", stored, stored.user, stored.tab, now)])
            self._follow_up(now)

    def terminate(self, run: Run, reason: str, now: int) -> None:
        if "schedule" not in run.state:
            self._resume("terminate", run, run.user, run.tab, now, reason=reason)
        self._overlay.runs[run.number] = None
        self._follow_up(now)

    def _follow_up(self, now: int) -> None:
        for _count in range(MAX_CHAIN):
            if not self._sent_here:
                return
            self._route(self._sent_here.popleft(), now)
        if self._sent_here:
            outcome = _fault(f"Dances sent each other {MAX_CHAIN} Honey without waiting, so the rest were dropped.")
            self._trace(self._sent_here[0].honey["type"], outcome)
            self._sent_here.clear()

    def _route(self, envelope: Envelope, now: int) -> None:
        honey, user, tab = envelope.honey, envelope.user, envelope.tab
        trusted = envelope.reply_id is None
        outcomes = []
        if trusted or not is_system_honey(honey["type"]):
            waits = {wait.key(honey["payload"]): wait for wait in self._program.waits.get(honey["type"], [])}
            for run in self._overlay.runs_with(waits) if waits else []:
                wait = next(waits[key] for key in run.keys if key in waits)
                if self._may_wake(envelope, wait, run):
                    actor, listener = (user, tab) if wait.sender and user else (run.user, run.tab)
                    outcome = self._resume("offer", run, actor, listener, now, honey=honey)
                    if listener == tab:
                        outcomes.append(outcome)
                    else:
                        self._tell(listener, [outcome])
            for name in self._program.starts.get(honey["type"], []):
                role = self._program.dances[name].get("startedBy")
                if trusted or (role and has_role(user, role)):
                    outcomes.append(self._segment("start", name, None, user, tab, now, dance=name, honey=honey))
        if trusted:
            self._tell(tab, outcomes)
        else:
            self._reply(envelope, outcomes)

    @staticmethod
    def _may_wake(envelope: Envelope, wait: Wait, run: Run) -> bool:
        # `from` also picks whose coming and going a step cares about.
        if envelope.reply_id is None and not (wait.sender and is_system_honey(envelope.honey["type"])):
            return True
        if wait.sender == "starter":
            return bool(envelope.user["id"] == run.state["starter"])
        return wait.sender is not None and has_role(envelope.user, wait.sender)

    def _resume(self, op: str, run: Run, user: Json, tab: str | None, now: int, **request: Json) -> Json:
        return self._segment(op, run.state["frames"][0]["dance"], run, user, tab, now, run=run.state, **request)

    def _segment(
        self, op: str, name: str, previous: Run | None, user: Json, tab: str | None, now: int, /, **request: Json
    ) -> Json:
        number, entropy = previous.number if previous else None, self._entropy(20)
        host = SegmentHost(self._program, self._overlay, user=user, run=number, secret=entropy[:16])
        seed = int.from_bytes(entropy[16:], "little")
        try:
            outcome = self._program.guest.call(op, now=now, host=host, user=user, seed=seed, **request)
        except KernelFault as fault:
            host.restart()
            outcome = _fault(str(fault))
        if outcome["status"] in ("unmatched", "duplicate"):
            return outcome
        self._trace(name, outcome)
        if outcome["status"] == "waiting":
            starter = previous.state["starter"] if previous else user and user["id"]
            self._keep(number or self._overlay.next_number(), outcome["run"] | {"starter": starter}, user, tab)
        elif number and outcome["status"] != "refused":
            self._overlay.runs[number] = None
        for effect in outcome["effects"]:
            self._act(effect, user, tab)
        return outcome

    def _keep(self, number: int, state: Json, user: Json, tab: str | None) -> None:
        keys, wait = {claim_key(claim) for claim in state["claims"]}, state["wait"]
        if "types" in wait:
            keys.add(self._program.wait_at[wait["dance"], wait["step"]].key(wait["match"]))
        self._overlay.runs[number] = Run(number, state, state["due"], frozenset(keys), user, tab)

    def _trace(self, dance: str, outcome: Json) -> None:
        error = outcome.get("error", {})
        summary = {"dance": dance, "status": outcome["status"], "steps": outcome["trace"]}
        self._traces.append(summary | {key: error[key] for key in ("code", "detail") if key in error})

    def _act(self, effect: Json, user: Json, tab: str | None) -> None:
        if effect["kind"] == "notify":
            body = {"kind": "notification", "message": effect["message"]}
        elif effect["kind"] != "send" or is_system_honey(effect["honey"]["type"]):
            return
        elif effect["to"] == "here":
            self._sent_here.append(Envelope(effect["honey"], user, tab))
            return
        else:
            signed = effect["honey"]["type"] in self._program.bundle["signed"]
            body = {"kind": "honey", "honey": effect["honey"], "user": user if signed else None}
        if effect["to"] == EVERYONE:
            self._messages.append(Message(EVERYONE, body))
        else:
            people = dict.fromkeys(effect["to"] if isinstance(effect["to"], list) else [effect["to"]])
            self._messages += [Message(to_person(each), body) for each in people if _USER_ID.fullmatch(each)]

    def _tell(self, tab: str | None, outcomes: list[Json]) -> None:
        """Pass on what came of work that no browser is awaiting a reply to."""
        if tab is None:
            return
        for outcome in outcomes:
            if page := _page_fields([outcome]):
                self._messages.append(Message(tab, {"kind": "page", "page": page}))
            if outcome["status"] == "failed":
                self._messages.append(Message(tab, {"kind": "notice", "message": outcome["error"]["message"]}))

    def _reply(self, envelope: Envelope, outcomes: list[Json]) -> None:
        taken = [outcome for outcome in outcomes if outcome["status"] not in ("unmatched", "duplicate")]
        errors = [outcome["error"]["message"] for outcome in taken or outcomes if "error" in outcome]
        if not taken and not errors:
            errors = [self._refusal(envelope)]
        body = {
            "kind": "reply",
            "id": envelope.reply_id,
            "error": next(iter(errors), None),
            "page": _page_fields(taken),
        }
        assert envelope.tab is not None
        self._messages.append(Message(envelope.tab, body))

    def _refusal(self, envelope: Envelope) -> str:
        honey, user = envelope.honey["type"], envelope.user
        roles = {self._program.dances[name].get("startedBy") for name in self._program.starts.get(honey, [])}
        roles |= {wait.sender for wait in self._program.waits.get(honey, [])}
        if any(role == "starter" or (role and has_role(user, role)) for role in roles):
            return _("That is not possible just now.")
        if user["role"] == "visitor" and any(roles):
            return _("Sign in to do that.")
        return _("You are not allowed to do that.")


def _page_fields(outcomes: list[Json]) -> Json:
    effects = (effect for outcome in outcomes for effect in outcome["effects"] if effect["kind"] == "page")
    return {name: value for effect in effects for name, value in effect["fields"].items()} or None
