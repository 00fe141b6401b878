"""The folder of a live run: its journals, and every request, answer and cost."""

import json
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from apps.deliberation.council import Council
from apps.deliberation.journal import Entry
from apps.wording import _


class CannotRun(Exception):
    """Its text says why, and what to do."""


@dataclass
class Usage:
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    is_estimate: bool = False
    cost: float | None = None
    """None until a call has had a price."""


class Kept:
    def __init__(self, folder: Path) -> None:
        self.folder, self.usage = folder, Usage()
        self.unanswered: dict[int, int] = {}
        """The most tokens of each call that has no answer. After a crash, they may have been spent."""
        self._calls, self._lock = folder / "calls.ndjson", threading.Lock()
        if self._calls.exists():
            lines = self._calls.read_bytes().split(b"\n")
            for line in lines:
                # A crash may have cut a line short.
                with suppress(ValueError):
                    self._count(json.loads(line))
            if lines[-1]:
                self._append("")

    def request(self, **facts: Any) -> int:
        """Written before the call is made, so that a crash cannot hide one."""
        with self._lock:
            self._keep({"type": "request", "call": self.usage.calls + 1, **facts})
            return self.usage.calls

    def answer(self, call: int, **facts: Any) -> None:
        with self._lock:
            self._keep({"type": "answer", "call": call, **facts})

    def _keep(self, line: dict[str, Any]) -> None:
        self._append(json.dumps(line))
        self._count(line)
        self._put("usage.json", json.dumps(asdict(self.usage)) + "\n")

    def _count(self, line: dict[str, Any]) -> None:
        usage = self.usage
        if line["type"] == "request":
            usage.calls += 1
            self.unanswered[line["call"]] = line["worst_case"]
        else:
            self.unanswered.pop(line["call"], None)
            usage.tokens_in += line["tokens_in"]
            usage.tokens_out += line["tokens_out"]
            usage.is_estimate |= line["is_estimate"]
            usage.cost = usage.cost if line["cost"] is None else round((usage.cost or 0) + line["cost"], 9)

    def save(self, name: str, council: Council) -> None:
        self._put(f"{name}.ndjson", "".join(json.dumps(entry.as_json()) + "\n" for entry in council.journal))

    def resumed(self, name: str, fresh: Council) -> Council:
        """The stored run, if there is one."""
        path = self.folder / f"{name}.ndjson"
        if not path.exists():
            return fresh
        try:
            entries = [Entry.from_json(json.loads(line)) for line in path.read_bytes().splitlines()]
            if entries[0] == fresh.journal[0]:
                return Council(fresh.package, entries)
        except (ValueError, LookupError, TypeError):
            raise CannotRun(_("%(path)s is damaged. Choose a new folder with --keep.", path=path)) from None
        raise CannotRun(
            _("%(path)s is of another question, package or policy. Choose a new folder with --keep.", path=path)
        )

    def _append(self, line: str) -> None:
        with self._calls.open("a") as file:
            file.write(line + "\n")

    def _put(self, name: str, text: str) -> None:
        (draft := self.folder / f"{name}.new").write_text(text)
        draft.replace(self.folder / name)
