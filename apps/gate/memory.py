"""Verdicts that have been reached before. A verdict depends only on its inputs and on the code that reached it."""

import hashlib
import json
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Protocol

import platformdirs

from apps.formats.files import Json
from apps.gate.results import Check
from apps.sandbox.engine import engine_hash

_JUDGING_PACKAGES = ("formats", "gate", "runtime", "sandbox")
_KEPT_SECONDS = 30 * 24 * 3600


@cache
def gate_hash() -> str:
    apps = Path(__file__).parents[1]
    code = [path.read_bytes() for name in _JUDGING_PACKAGES for path in sorted((apps / name).rglob("*.py"))]
    code.append((apps / "gate/modules/harness.js").read_bytes())
    return hashlib.sha256(b"".join([engine_hash().encode(), *code])).hexdigest()


class Known(Protocol):
    """Verdicts that are kept elsewhere."""

    def get(self, key: str, /) -> Json:
        """Its checks, or None."""


class Memory:
    def __init__(self, known: Known | None = None) -> None:
        self._known = known or {}
        self.learned: dict[str, Json] = {}

    def verdict(self, basis: Json, reach: Callable[[], list[Check]]) -> list[Check]:
        """`basis` is all that `reach` depends on."""
        key = hashlib.sha256(json.dumps([gate_hash(), basis]).encode()).hexdigest()
        if (checks := self._recall(key)) is None:
            self._keep(key, checks := [asdict(check) for check in reach()])
        return [Check(**check) for check in checks]

    def _recall(self, key: str) -> Json:
        return self.learned[key] if key in self.learned else self._known.get(key)

    def _keep(self, key: str, checks: Json) -> None:
        self.learned[key] = checks


class DiskMemory(Memory):
    """A file for each verdict, in the user's cache folder. One that cannot be kept is only worked out again."""

    def __init__(self) -> None:
        super().__init__()
        self._folder = platformdirs.user_cache_path("waggle") / "verdicts"

    def _recall(self, key: str) -> Json:
        with suppress(OSError, ValueError):
            return json.loads((self._folder / key).read_bytes())
        return None

    def _keep(self, key: str, checks: Json) -> None:
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            for path in self._folder.iterdir() if not self.learned else ():
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()
            with tempfile.NamedTemporaryFile("w", dir=self._folder, delete=False) as partial:
                json.dump(checks, partial)
            Path(partial.name).replace(self._folder / key)
        super()._keep(key, checks)
