"""The `waggle repair` that an agent starts. It answers no card itself, serves no page, and ends with the agent."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

_WAGGLE = Path(__file__).parents[3]
# The repository may have an `apps` of its own, and PYTHONPATH would reach its tests.
_MAIN = f"import sys; sys.path.insert(0, {str(_WAGGLE)!r}); from apps.cli.main import main; main(prog_name='waggle')"
_SECONDS_TO_STOP, _LAST_BYTES = 2, 1500


class Child:
    def __init__(self, root: Path, goal: str, sources: Sequence[Path]) -> None:
        options = ["--no-engine", "--no-page", *(f"--source={each}" for each in sources)]
        self._said = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-EP", "-c", _MAIN, "repair", *options, *(["--", goal] if goal else [])],
            cwd=root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=self._said,
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def complaint(self) -> str:
        """Read it only once the process has ended."""
        self._said.seek(0)
        return self._said.read()[-_LAST_BYTES:].decode(errors="replace").strip()

    def close(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self._process.kill()
        self._said.close()
