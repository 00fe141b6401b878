"""The server's Hive: routes each Honey to the Dances that it starts or wakes, and gathers one Commit.

- A browser's Honey starts a Dance only by its `startedBy`, and wakes a step only by its `from`.
- A segment that fails leaves nothing behind. Its effects on people happen only when the Commit is saved.
- Honey that nothing is waiting for is refused or dropped, never queued.
"""

import json
import os
import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from apps.formats.app import is_system_honey
from apps.formats.files import Json
from apps.formats.schedules import next_time
from apps.runtime.access import has_role
from apps.runtime.overlay import Overlay
from apps.runtime.program import Program, claim_key, offspring_key
from apps.runtime.segment import Mocks, SegmentHost
from apps.runtime.storage import EVERYONE, Allowance, Commit, Message, Run, Storage, to_person
from apps.runtime.traces import recording, trace_of
from apps.sandbox.guest import KernelFault
from apps.wording import _

MAX_CHAIN = 1000
MAX_CHAIN_INSTRUCTIONS = 250_000_000
MAX_RUN_BYTES = 2_000_000
_USER_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
_PASSED_OVER = ("unmatched", "duplicate")


@dataclass(frozen=True)
class Envelope:
    honey: Json
    user: Json
    """None when the app itself sent it."""
    tab: str | None = None
    """The address that hears of failures."""
    reply_id: int | None = None
    """Set when a browser sent it, which is also what makes it untrusted."""
    languages: list[str] = field(default_factory=list)

    @property
    def sender(self) -> str | None:
        return str(self.user["id"]) if self.user else None

    @property
    def people(self) -> dict[str, Json]:
        return {self.user["id"]: {"user": self.user, "tab": self.tab, "languages": self.languages}} if self.user else {}


def _fault(code: str, detail: str, message: str = "") -> Json:
    message = message or _("Something went wrong in this app, and nothing was changed.")
    return {
        "status": "failed",
        "effects": [],
        "trace": [],
        "error": {"code": code, "message": message, "detail": detail},
    }


class Hive:
    def __init__(
        self,
        program: Program,
        storage: Storage,
        *,
        counter: int,
        allowance: Allowance | None = None,
        entropy: Callable[[int], bytes] = os.urandom,
        mocks: Mocks | None = None,
    ) -> None:
        self._program = program
        self._overlay = Overlay(storage, counter)
        self._allowance, self._entropy, self._mocks = allowance or Allowance(), entropy, mocks
        self._messages: list[Message] = []
        self._traces: list[Json] = []
        self._sent_here: deque[Envelope] = deque()
        self._endings: deque[Callable[[], None]] = deque()
        self._runs_added = 0
        self.instructions = 0

    def commit(self) -> Commit:
        overlay = self._overlay
        counts = self.instructions, overlay.records_added, self._runs_added
        return Commit(overlay.counter, overlay.changes(), overlay.runs, self._messages, self._traces, *counts)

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
        began = self.instructions
        self._route(envelope, now)
        self._follow_up(now, began)

    def start(self, dance: str, envelope: Envelope, now: int) -> None:
        """Start one Dance by its name, as the Hive itself."""
        began = self.instructions
        self._tell([self._segment("start", None, envelope, now, dance=dance, honey=envelope.honey)])
        self._follow_up(now, began)

    def wake(self, now: int, limit: int) -> None:
        """Move up to `limit` stored runs whose time has come. It stops early when they prove costly."""
        began = self.instructions
        for stored in self._overlay.base.runs_due(now, limit):
            if self.instructions - began > MAX_CHAIN_INSTRUCTIONS:
                return
            if stored.number in self._overlay.runs:
                continue
            if dance := stored.state.get("schedule"):
                self.schedule(dance, now, stored.number)
                self.start(dance, Envelope(None, None), now)
            else:
                self._tell([self._segment("wake", stored, None, now)])
                self._follow_up(now, self.instructions)

    def terminate(self, run: Run, reason: str, now: int) -> None:
        if "schedule" in run.state:
            self._overlay.runs[run.number] = None
        else:
            self._end(run, reason, now)
            self._follow_up(now, self.instructions)

    def _end(self, stored: Run, reason: str, now: int, instance: str | None = None) -> None:
        if run := self._overlay.runs.get(stored.number, stored):
            self._tell([self._segment("terminate", run, None, now, reason=reason, instance=instance)])

    def _end_all(self, key: str, reason: str, now: int, instance: str | None = None) -> None:
        for run in self._overlay.runs_with([key]):
            self._end(run, reason, now, instance)

    def _follow_up(self, now: int, began: int) -> None:
        """Endings always happen, because they only ever lessen the work. A chain of Honey is cut off."""
        chain = 0
        while self._endings or self._sent_here:
            if self._endings:
                self._endings.popleft()()
            elif chain < MAX_CHAIN and self.instructions - began < MAX_CHAIN_INSTRUCTIONS:
                chain += 1
                self._route(self._sent_here.popleft(), now)
            else:
                outcome = _fault(
                    "limit", "Dances kept sending each other Honey without waiting. The rest were dropped."
                )
                self._traces.append(trace_of(self._sent_here[0].honey["type"], "start", now, None, outcome))
                self._sent_here.clear()

    def _route(self, envelope: Envelope, now: int) -> None:
        honey, trusted = envelope.honey, envelope.reply_id is None
        outcomes = []
        if trusted or not is_system_honey(honey["type"]):
            keys = {wait.key(honey["payload"]) for wait in self._program.waits.get(honey["type"], [])}
            for run in self._overlay.runs_with(keys) if keys else []:
                if waits := [wait["id"] for wait in run.state["waits"] if self._may_wake(envelope, wait)]:
                    outcomes.append(self._segment("offer", run, envelope, now, honey=honey, waits=waits))
            for name in self._program.starts.get(honey["type"], []):
                role = self._program.dances[name].get("startedBy")
                if trusted or (role and has_role(envelope.user, role)):
                    outcomes.append(self._segment("start", None, envelope, now, dance=name, honey=honey))
        self._tell(outcomes, but=None if trusted else envelope.sender)
        if not trusted:
            self._reply(envelope, outcomes)

    def _may_wake(self, envelope: Envelope, wait: Json) -> bool:
        if envelope.honey["type"] not in wait["types"]:
            return False
        sender = self._program.wait_at[wait["dance"], wait["step"]].sender
        # `from` also picks whose coming and going a step cares about.
        if envelope.reply_id is None and not (sender and is_system_honey(envelope.honey["type"])):
            return True
        if sender == "starter":
            return bool(envelope.sender == wait.get("starter"))
        return sender is not None and has_role(envelope.user, sender)

    def _segment(self, op: str, previous: Run | None, envelope: Envelope | None, now: int, /, **request: Json) -> Json:
        """Runs one segment and acts on it. Its outcome gains `people`: those who have a part in it."""
        state, number, entropy = (
            previous.state if previous else {},
            previous.number if previous else None,
            self._entropy(28),
        )
        people = state.get("people", {}) | (envelope.people if envelope else {})
        request |= {"people": people, "seed": int.from_bytes(entropy[16:20]), "nonce": entropy[20:].hex()}
        request |= ({"run": state} if previous else {}) | ({"by": envelope.sender} if envelope else {})
        host = SegmentHost(
            self._program, self._overlay, people, number, entropy[:16], self._allowance.records, self._mocks
        )
        try:
            outcome = self._program.guest.call(op, now=now, host=host, **request)
            self.instructions += outcome["cost"]
            refusal = self._no_room_for(outcome, previous)
        except KernelFault as fault:
            self.instructions += MAX_CHAIN_INSTRUCTIONS
            refusal = _fault("limit", str(fault))
        if refusal:
            host.restart()
            outcome = refusal | {"error": refusal["error"] | {"by": request.get("by") or next(iter(people), None)}}
        outcome["people"] = people
        if outcome["status"] in _PASSED_OVER:
            return outcome
        name = state.get("dance") or request["dance"]
        if (log := self._program.dances[name].get("log")) != "none":
            trace = trace_of(name, op, now, state.get("id"), outcome) | {"release": self._program.release}
            self._traces.append(
                trace | {"replay": recording(request, host.answers, outcome)} if log == "detail" else trace
            )
        if "run" in outcome:
            self._keep(outcome["run"], people, number)
        elif previous and outcome["status"] != "refused":
            self._overlay.runs[previous.number] = None
            self._runs_added -= 1
            if refusal:
                self._endings.append(partial(self._end_all, offspring_key(state["id"]), "parent", now))
        for effect in outcome["effects"]:
            self._act(effect, people, now)
        return outcome

    def _no_room_for(self, outcome: Json, previous: Run | None) -> Json:
        spawned = [effect["run"] for effect in outcome["effects"] if effect["kind"] == "spawn"]
        runs = [*spawned, outcome["run"]] if "run" in outcome else spawned
        if (added := len(runs) - (previous is not None)) > 0 and self._runs_added + added > self._allowance.runs:
            message = _("Too much is under way in this app just now. Try again later, or tell its owner.")
            return _fault("quota", "It has reached its quota of waiting runs.", message)
        if any(len(json.dumps(run)) > MAX_RUN_BYTES for run in runs):
            return _fault("limit", "What it must remember while it waits is over 2 MB.")
        return None

    def _keep(self, run: Json, people: dict[str, Json], number: int | None = None) -> None:
        self._runs_added += number is None
        number = number or self._overlay.next_number()
        state = run | {"people": {each: people[each] for each in run["people"]}}
        self._overlay.runs[number] = Run(number, state, state["due"], self._program.keys_of(state))

    def _act(self, effect: Json, people: dict[str, Json], now: int) -> None:
        actor = people.get(effect.get("by", ""), {"user": None})
        match effect:
            case {"kind": "spawn", "run": run}:
                self._keep(run, people)
            case {"kind": "cascade", "parent": parent}:
                self._endings.append(partial(self._end_all, offspring_key(parent), "parent", now))
            case {"kind": "terminate", "id": instance}:
                self._endings.append(partial(self._end_all, claim_key(instance), "queen-bee", now, instance))
            case {"kind": "notify", "to": to, "message": message}:
                self._address(to, {"kind": "notification", "message": message})
            case {"kind": "send", "to": "here", "honey": honey} if not is_system_honey(honey["type"]):
                self._sent_here.append(Envelope(honey, **actor))
            case {"kind": "send", "to": to, "honey": honey} if not is_system_honey(honey["type"]):
                signed = honey["type"] in self._program.bundle["signed"]
                self._address(to, {"kind": "honey", "honey": honey, "user": actor["user"] if signed else None})

    def _address(self, to: Json, body: Json) -> None:
        if to == EVERYONE:
            self._messages.append(Message(EVERYONE, body))
        else:
            ids = dict.fromkeys(to if isinstance(to, list) else [to])
            self._messages += [Message(to_person(each), body) for each in ids if _USER_ID.fullmatch(each)]

    def _tell(self, outcomes: list[Json], but: str | None = None) -> None:
        """Tell people what came of their work, except the one who is about to get a reply."""
        for outcome in outcomes:
            for person, known in outcome["people"].items():
                if person == but or not known["tab"]:
                    continue
                if page := _page_fields([outcome], person):
                    self._messages.append(Message(known["tab"], {"kind": "page", "page": page}))
                if outcome["status"] == "failed" and outcome["error"].get("by", person) == person:
                    self._messages.append(
                        Message(known["tab"], {"kind": "notice", "message": outcome["error"]["message"]})
                    )

    def _reply(self, envelope: Envelope, outcomes: list[Json]) -> None:
        taken = [outcome for outcome in outcomes if outcome["status"] not in _PASSED_OVER]
        errors = [outcome["error"]["message"] for outcome in taken or outcomes if "error" in outcome]
        if not taken and not errors:
            errors = [self._refusal(envelope)]
        page = _page_fields(taken, envelope.sender)
        assert envelope.tab is not None
        self._messages.append(
            Message(
                envelope.tab,
                {"kind": "reply", "id": envelope.reply_id, "error": next(iter(errors), None), "page": page},
            )
        )

    def _refusal(self, envelope: Envelope) -> str:
        honey, user = envelope.honey["type"], envelope.user
        roles = {self._program.dances[name].get("startedBy") for name in self._program.starts.get(honey, [])}
        roles |= {wait.sender for wait in self._program.waits.get(honey, [])}
        if any(role == "starter" or (role and has_role(user, role)) for role in roles):
            return _("That is not possible just now.")
        if user["role"] == "visitor" and any(roles):
            return _("Sign in to do that.")
        return _("You are not allowed to do that.")


def _page_fields(outcomes: list[Json], person: str | None) -> Json:
    effects = (each for outcome in outcomes for each in outcome["effects"] if each["kind"] == "page")
    return {
        name: value for each in effects if each.get("by") == person for name, value in each["fields"].items()
    } or None
