"""The host's half of one segment of a Dance: it answers the kernel's questions.

The kernel says only which step is asking, and for whom. What that person's role is, which collection the step uses and
whether it may skip the rules all come from the host.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field

from apps.formats.files import Json
from apps.runtime.overlay import Overlay
from apps.runtime.program import ANY_RUN, Program, claim_key
from apps.runtime.store import StoreStep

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
    room: int
    mocks: Mocks | None = None
    answers: list[Json] = field(default_factory=list)
    """All that the kernel was told, from which the segment can be replayed."""

    def __post_init__(self) -> None:
        self._start = self.overlay.mark()
        self._marks: list[int] = []
        self._ids = 0

    def restart(self) -> None:
        self.overlay.undo(self._start)
        self._marks.clear()
        self.answers.clear()
        self._ids = 0

    def answer(self, question: Json) -> Json:
        self.answers.append(self._answer(question))
        return self.answers[-1]

    def _answer(self, question: Json) -> Json:
        match question["op"]:
            case "store":
                return self._store(question)
            case "taken":
                return any(run.number != self.run for run in self.overlay.runs_with([claim_key(question["id"])]))
            case "instances":
                others = [run.state for run in self.overlay.runs_with([ANY_RUN]) if run.number != self.run]
                return [{"danceName": each["dance"], "instanceId": each["instance"]} for each in others[:_LISTED_RUNS]]
            case "mock" if self.mocks:
                return self.mocks(question["dance"], question["step"])
        self.overlay.undo(self._marks[question["keep"]])
        del self._marks[question["keep"] :]
        return None

    def _store(self, question: Json) -> Json:
        dances = self.program.dances
        step = dances[question["dance"]]["steps"][question["step"]]
        outer = dances[via[0]]["steps"][via[1]] if (via := question.get("via")) else {}
        # Only a Dance that the app itself started has nobody behind it.
        as_app = "as" in step or "as" in outer or question.get("by") is None
        user = None if as_app else self.people[question["by"]]["user"]
        collection, mark = step["collection"], self.overlay.mark()
        access = self.program.bundle["access"][collection]
        reply = StoreStep(self.overlay, collection, access, user, self._new_id, self.room).run(
            step["alias"], question["input"]
        )
        if "written" in reply:
            self._marks.append(mark)
        return reply

    def _new_id(self) -> str:
        """Unguessable, yet the same if the segment has to run again."""
        self._ids += 1
        return hashlib.blake2b(str(self._ids).encode(), key=self.secret, digest_size=12).hexdigest()
