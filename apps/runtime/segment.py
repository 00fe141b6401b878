"""The host's half of one segment of a Dance: it answers the kernel's questions.

The kernel says only which step is asking. Who the person is, which collection the step uses and whether it may skip
the rules all come from the host.
"""

import hashlib

from apps.formats.files import Json
from apps.runtime.overlay import Overlay
from apps.runtime.program import Program, claim_key
from apps.runtime.store import StoreStep


class SegmentHost:
    def __init__(self, program: Program, overlay: Overlay, *, user: Json, run: int | None, secret: bytes) -> None:
        self._program, self._overlay, self._user, self._run, self._secret = program, overlay, user, run, secret
        self._start = overlay.mark()
        self._marks: list[int] = []
        self._ids = 0

    def restart(self) -> None:
        self._overlay.undo(self._start)
        self._marks.clear()
        self._ids = 0

    def answer(self, question: Json) -> Json:
        if question["op"] == "taken":
            return any(run.number != self._run for run in self._overlay.runs_with([claim_key(question["id"])]))
        if question["op"] == "undo":
            self._overlay.undo(self._marks[question["keep"]])
            del self._marks[question["keep"] :]
            return None
        steps = [self._program.dances[dance]["steps"][step] for dance, step in question["path"]]
        user = None if any("as" in step for step in steps) else self._user
        collection, mark = steps[-1]["collection"], self._overlay.mark()
        store = StoreStep(self._overlay, collection, self._program.bundle["access"][collection], user, self.new_id)
        reply = store.run(steps[-1]["alias"], question["input"])
        if "written" in reply:
            self._marks.append(mark)
        return reply

    def new_id(self) -> str:
        """Unguessable, yet the same if the segment has to run again."""
        self._ids += 1
        return hashlib.blake2b(str(self._ids).encode(), key=self._secret, digest_size=12).hexdigest()
