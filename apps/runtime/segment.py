"""The host's half of one segment of a Dance: it answers the kernel's questions.

The kernel says only which step is asking, and for whom. What that person's role is, which collection the step uses and
whether it may skip the rules all come from the host.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field

from apps.formats.capabilities import PERMISSION_FOR
from apps.formats.files import Json
from apps.runtime.calls import HANDLERS
from apps.runtime.calls.base import Calling
from apps.runtime.envelope import Envelope
from apps.runtime.files import Custody
from apps.runtime.overlay import Overlay
from apps.runtime.program import ANY_RUN, Program, claim_key
from apps.runtime.refusal import Refusal
from apps.runtime.storage import Allowance, Errand, Message
from apps.runtime.store import StoreStep
from apps.wording import english

Mocks = Callable[[str, str], Json]
"""A scenario's answer for a step of a Dance."""

_LISTED_RUNS = 1000


@dataclass
class SegmentHost:
    program: Program
    overlay: Overlay
    people: dict[str, Json]
    run: int | None
    secret: bytes
    allowance: Allowance
    now: int
    mocks: Mocks | None = None
    answers: list[Json] = field(default_factory=list)
    """All that the kernel was told, from which the segment can be replayed."""

    def __post_init__(self) -> None:
        self._start = self.overlay.mark()
        self.deeds: list[Message | Errand | Envelope] = []
        """What System Bees have left for after the commit. The kernel never holds these, so it cannot forge one."""
        self._marks: list[tuple[int, int]] = []
        self._ids = 0
        self.custody = Custody(self.program.bundle)

    def restart(self) -> None:
        self.overlay.undo(self._start)
        self._marks.clear()
        self.deeds.clear()
        self.answers.clear()
        self._ids = 0

    def answer(self, question: Json) -> Json:
        self.answers.append(self._answer(question))
        return self.answers[-1]

    def _answer(self, question: Json) -> Json:
        match question["op"]:
            case "store":
                return self._store(question)
            case "call":
                return self._call(question)
            case "taken":
                return any(run.number != self.run for run in self.overlay.runs_with([claim_key(question["id"])]))
            case "instances":
                others = [run.state for run in self.overlay.runs_with([ANY_RUN]) if run.number != self.run]
                return [{"danceName": each["dance"], "instanceId": each["instance"]} for each in others[:_LISTED_RUNS]]
            case "mock" if self.mocks:
                self.custody.receive(mocked := self.mocks(question["dance"], question["step"]))
                return mocked
        writes, deeds = self._marks[question["keep"]]
        self.overlay.undo(writes)
        del self.deeds[deeds:]
        del self._marks[question["keep"] :]
        return None

    def _mark(self) -> tuple[int, int]:
        return self.overlay.mark(), len(self.deeds)

    def _asker(self, question: Json) -> tuple[Json, bool]:
        """The step, and whether it skips the access rules."""
        dances = self.program.dances
        step = dances[question["dance"]]["steps"][question["step"]]
        outer = dances[via[0]]["steps"][via[1]] if (via := question.get("via")) else {}
        # Only a Dance that the app itself started has nobody behind it.
        return step, "as" in step or "as" in outer or question.get("by") is None

    def _call(self, question: Json) -> Json:
        (step, as_app), mark = self._asker(question), self._mark()
        person = self.people[question["by"]] if question.get("by") else {"user": None, "tab": None}
        who = person["user"], person["tab"], as_app
        means = question.get("call"), self._new_id, self.allowance
        calling = Calling(self.program, self.overlay, self.deeds, self.now, *who, *means)
        try:
            if PERMISSION_FOR.get(step["alias"]) not in self.program.bundle["permissions"]:
                raise Refusal("forbidden", english("This app has no permission to do that."))
            result = HANDLERS[step["alias"]](calling, question["input"])
        except Refusal as refusal:
            self.overlay.undo(mark[0])
            del self.deeds[mark[1] :]
            return {"error": refusal.error}
        self._marks.append(mark)
        return {"result": result}

    def _store(self, question: Json) -> Json:
        step, as_app = self._asker(question)
        user = None if as_app else self.people[question["by"]]["user"]
        collection, mark = step["collection"], self._mark()
        access = self.program.bundle["access"][collection]
        reply = StoreStep(self.overlay, collection, access, user, self._new_id, self.allowance.records).run(
            step["alias"], question["input"]
        )
        if "written" not in reply:
            self.custody.receive(reply)
            return reply
        self.custody.receive(self.overlay.replaced_since(mark[0]))
        if error := self.custody.breach(reply["written"]):
            self.overlay.undo(mark[0])
            return {"error": error}
        self._marks.append(mark)
        return reply

    def _new_id(self) -> str:
        """Unguessable, yet the same if the segment has to run again."""
        self._ids += 1
        return hashlib.blake2b(str(self._ids).encode(), key=self.secret, digest_size=12).hexdigest()
