"""Keeps the gate's process between requests, since starting it takes longer than checking a Bee."""

import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from apps.formats.files import Json
from apps.gate.job import Job
from apps.gate.memory import Known

_ROOT = Path(__file__).parents[2]
# A process gives its memory back only by ending.
_IDLE_SECONDS, _MOST_REQUESTS = 30, 5000


class GateStopped(Exception):
    """It crashed, or ran out of time. The text is for the log."""


class _Child:
    def __init__(self) -> None:
        self.requests, self._opened = 0, ExitStack()
        self._errors = self._opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        command, pipe = [sys.executable, "-m", "apps.gate"], subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self._errors, cwd=_ROOT)
        self._opened.enter_context(self._process)

    @property
    def is_spent(self) -> bool:
        return self.requests >= _MOST_REQUESTS or self._process.poll() is not None

    def ask(self, jobs: list[Job], known: Known, seconds: float) -> Json:
        self.requests += 1
        limit = _after(seconds, self._process.kill)
        try:
            reply = self._exchange({"jobs": jobs})
            while "recall" in reply:
                reply = self._exchange(known.get(reply["recall"]))
        except BaseException:
            # Left in the middle of a request, it would take the next one for an answer.
            self._process.kill()
            self._process.wait()
            raise
        finally:
            limit.cancel()
        return reply

    def _exchange(self, message: Json) -> Json:
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()
            return json.loads(self._process.stdout.readline())
        except (OSError, ValueError):
            self._process.kill()
            status = self._process.wait()
            self._errors.seek(0)
            raise GateStopped(f"status {status}\n{self._errors.read().decode(errors='replace')}") from None

    def end(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError):
            self._opened.close()


def _after(seconds: float, act: Callable[[], None]) -> threading.Timer:
    timer = threading.Timer(seconds, act)
    timer.daemon = True
    timer.start()
    return timer


class GateProcess:
    """Threads take turns at it."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._child: _Child | None = None
        self._idle: threading.Timer | None = None

    def ask(self, jobs: list[Job], known: Known, seconds: float) -> Json:
        """Raises GateStopped, or OSError if no process can be started."""
        with self._turn:
            if self._idle:
                self._idle.cancel()
            if self._child is None or self._child.is_spent:
                self._end()
                self._child = _Child()
            try:
                return self._child.ask(jobs, known, seconds)
            finally:
                self._idle = _after(_IDLE_SECONDS, self.rest)

    def rest(self) -> None:
        with self._turn:
            self._end()

    def _end(self) -> None:
        if self._child:
            self._child.end()
        self._child = None
