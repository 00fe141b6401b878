"""The server's Hive: routes each Honey to the Dances that it starts or wakes, and gathers one Commit.

- A browser's Honey starts a Dance only by its `startedBy`, and wakes a step only by its `from`.
- A segment that fails leaves nothing behind. Its effects on people happen only when the Commit is saved.
- Honey that nothing is waiting for is refused or dropped, never queued.
"""

import json
import os
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from apps.formats.app import is_system_honey
from apps.formats.capabilities import RESULT
from apps.formats.files import Json
from apps.formats.schedules import next_time
from apps.runtime.access import has_role
from apps.runtime.envelope import Envelope
from apps.runtime.outbox import PASSED_OVER, Outbox
from apps.runtime.overlay import Overlay
from apps.runtime.program import Program, call_key, claim_key, offspring_key
from apps.runtime.segment import Mocks, SegmentHost
from apps.runtime.storage import Allowance, Commit, Errand, Message, Run, Storage
from apps.runtime.traces import recording, trace_of
from apps.sandbox.guest import KernelFault
from apps.wording import english

__all__ = ["Envelope", "Hive"]

MAX_CHAIN = 1000
MAX_CHAIN_INSTRUCTIONS = 250_000_000
MAX_RUN_BYTES = 2_000_000


def _fault(code: str, detail: str, message: str = "") -> Json:
    message = message or english("Something went wrong in this app, and nothing was changed.")
    return {"code": code, "message": message, "detail": detail}


def _failed(error: Json) -> Json:
    return {"status": "failed", "effects": [], "trace": [], "error": error}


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
        self._outbox = Outbox(program)
        self._traces: list[Json] = []
        self._errands: list[Errand] = []
        self._sent_here: deque[Envelope] = deque()
        self._endings: deque[Callable[[], None]] = deque()
        self._runs_added = 0
        self._for_good = False
        self.instructions = 0

    def commit(self) -> Commit:
        overlay = self._overlay
        counts = self.instructions, overlay.records_added, self._runs_added, self._errands
        return Commit(overlay.counter, overlay.changes(), overlay.runs, self._outbox.messages, self._traces, *counts)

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
        self._outbox.tell(self._segment("start", None, envelope, now, dance=dance, honey=envelope.honey))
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
                self._outbox.tell(self._segment("wake", stored, None, now))
                self._follow_up(now, self.instructions)

    def terminate(self, run: Run, reason: str, now: int, *, for_good: bool = True) -> None:
        """`for_good` cuts a clean-up short at its first wait, since the code that it runs may be about to go."""
        if "schedule" in run.state:
            self._overlay.runs[run.number] = None
            return
        self._for_good, began = for_good, self.instructions
        self._end(run, reason, now)
        self._follow_up(now, began)
        self._for_good = False

    def _end(self, stored: Run, reason: str, now: int, instance: str | None = None) -> None:
        run = self._overlay.runs.get(stored.number, stored)
        if run and instance in (None, run.state["id"], *run.state["claims"]):
            self._outbox.tell(self._segment("terminate", run, None, now, reason=reason, instance=instance))

    def _end_later(self, runs: Iterable[Run], reason: str, now: int, instance: str | None = None) -> None:
        self._endings += (partial(self._end, run, reason, now, instance) for run in runs)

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
                detail = english("Dances kept sending each other Honey without waiting. The rest were dropped.")
                outcome = _failed(_fault("limit", detail))
                self._traces.append(trace_of(self._sent_here[0].honey["type"], "start", now, None, outcome))
                self._sent_here.clear()

    def _route(self, envelope: Envelope, now: int) -> None:
        honey, trusted = envelope.honey, envelope.reply_id is None
        outcomes = []
        if trusted and honey["type"] == RESULT:
            for run in self._overlay.runs_with([call_key(honey["payload"]["call"])]):
                waits = [wait["id"] for wait in run.state["waits"]]
                outcomes.append(self._segment("offer", run, None, now, honey=honey, waits=waits))
        elif trusted or not is_system_honey(honey["type"]):
            keys = {wait.key(honey["payload"]) for wait in self._program.waits.get(honey["type"], [])}
            for run in self._overlay.runs_with(keys) if keys else []:
                if waits := [wait["id"] for wait in run.state["waits"] if self._may_wake(envelope, wait)]:
                    outcomes.append(self._segment("offer", run, envelope, now, honey=honey, waits=waits))
            for name in self._program.starts.get(honey["type"], []):
                role = self._program.dances[name].get("startedBy")
                if trusted or (role and has_role(envelope.user, role)):
                    outcomes.append(self._segment("start", None, envelope, now, dance=name, honey=honey))
        for outcome in outcomes:
            self._outbox.tell(outcome, but=None if trusted else envelope.sender)
        if not trusted:
            self._outbox.reply(envelope, outcomes)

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
        state = previous.state if previous else {}
        people = state.get("people", {}) | (envelope.people if envelope else {})
        request |= {"people": people} | ({"run": state} if previous else {})
        request |= {"by": envelope.sender} if envelope else {}
        outcome, answers = self._call(op, previous, now, request)
        outcome["people"] = people
        if outcome["status"] in PASSED_OVER:
            return outcome
        name = state.get("dance") or request["dance"]
        if (log := self._program.dances[name].get("log")) != "none":
            trace = trace_of(name, op, now, state.get("id"), outcome) | {"release": self._program.release}
            self._traces.append(trace | {"replay": recording(request, answers, outcome)} if log == "detail" else trace)
        if "run" in outcome:
            self._keep(outcome["run"], people, previous.number if previous else None)
        elif previous and outcome["status"] != "refused":
            self._overlay.runs[previous.number] = None
            self._runs_added -= 1
        for effect in outcome["effects"]:
            self._act(effect, outcome, now)
        return outcome

    def _call(self, op: str, previous: Run | None, now: int, request: Json) -> tuple[Json, list[Json]]:
        """An outcome that can be kept, and the answers that the kernel was given. It completes `request`."""
        entropy, number = self._entropy(28), previous.number if previous else None
        request |= {"seed": int.from_bytes(entropy[16:20]), "nonce": entropy[20:].hex()}
        people, room = request["people"], self._allowance
        room = room._replace(emails=room.emails - len(self._errands))
        host = SegmentHost(self._program, self._overlay, people, number, entropy[:16], room, now, self._mocks)
        honey = request.get("honey")
        # The Hive's own Honey may carry an outsider's words, such as a service's answer.
        host.custody.receive([request.get("run"), None if honey and is_system_honey(honey["type"]) else honey])
        try:
            outcome = self._program.guest.call(op, now=now, host=host, **request)
            self.instructions += outcome["cost"]
            passed_on = [outcome["effects"], outcome.get("run")]
            error = self._no_room_for(outcome, previous) or host.custody.breach(passed_on)
        except KernelFault as fault:
            self.instructions += MAX_CHAIN_INSTRUCTIONS
            error = _fault("limit", str(fault))
        if not error:
            self._errands += [deed for deed in host.deeds if isinstance(deed, Errand)]
            self._outbox.messages += [deed for deed in host.deeds if isinstance(deed, Message)]
            self._sent_here += [deed for deed in host.deeds if isinstance(deed, Envelope)]
            return outcome, host.answers
        host.restart()
        error["by"] = request.get("by") or next(iter(people), None)
        if not previous:
            return _failed(error), []
        if "failure" in request:
            return _failed(error) | {"effects": [{"kind": "cascade", "parent": previous.state["id"]}]}, []
        # What the run has already committed still needs its rollbacks.
        request["failure"] = error
        return self._call(op, previous, now, request)

    def _no_room_for(self, outcome: Json, previous: Run | None) -> Json:
        spawned = [effect["run"] for effect in outcome["effects"] if effect["kind"] == "spawn"]
        runs = [*spawned, outcome["run"]] if "run" in outcome else spawned
        if (added := len(runs) - (previous is not None)) > 0 and self._runs_added + added > self._allowance.runs:
            message = english("Too much is under way in this app just now. Try again later, or tell its owner.")
            return _fault("quota", english("It has reached its quota of waiting runs."), message)
        if any(len(json.dumps(run)) > MAX_RUN_BYTES for run in runs):
            return _fault("limit", english("What it must remember while it waits is over 2 MB."))
        return None

    def _keep(self, run: Json, people: dict[str, Json], number: int | None = None) -> None:
        self._runs_added += number is None
        number = number or self._overlay.next_number()
        state = run | {"people": {each: people[each] for each in run["people"]}}
        self._overlay.runs[number] = Run(number, state, state["due"], self._program.keys_of(state))

    def _act(self, effect: Json, outcome: Json, now: int) -> None:
        actor = outcome["people"].get(effect.get("by"), {"user": None})
        match effect:
            case {"kind": "spawn", "run": run} if not self._for_good:
                self._keep(run, outcome["people"])
            case {"kind": "cascade", "parent": parent}:
                self._end_later(self._overlay.runs_with([offspring_key(parent)]), "parent", now)
            case {"kind": "terminate", "id": instance, "inside": inside}:
                # The holder is found now, because a later step may give its id to a new instance.
                runs = self._overlay.runs_with([claim_key(instance)])
                holders = [run for run in runs if (run.state["id"] == outcome["id"]) == inside]
                self._end_later(holders, "queen-bee", now, instance)
            case {"kind": "notify", "to": to, "message": message}:
                self._outbox.address(to, {"kind": "notification", "message": message})
            case {"kind": "send", "to": "here", "honey": honey} if not is_system_honey(honey["type"]):
                self._sent_here.append(Envelope(honey, **actor))
            case {"kind": "send", "to": to, "honey": honey} if not is_system_honey(honey["type"]):
                signed = honey["type"] in self._program.bundle["signed"]
                self._outbox.address(to, {"kind": "honey", "honey": honey, "user": actor["user"] if signed else None})
