"""Runs an approved command with no shell, for a limited time, and keeps a limited amount of what it prints."""

import os
import selectors
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from apps.repair.workshop import keeper

KEPT_BYTES = 500_000
"""Of the start, and again of the end."""


class Interrupted(Exception):
    """The driver is closing, so there is no result."""


class Finished(NamedTuple):
    code: int | None
    """None if it ran out of time."""
    output: str


def run(
    argv: Sequence[str], folder: Path, environment: Mapping[str, str], seconds: float, stopping: threading.Event
) -> Finished:
    deadline, printed = time.monotonic() + seconds, bytearray()
    process = subprocess.Popen(
        [sys.executable, "-I", "-S", keeper.__file__, *argv],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    with process, selectors.DefaultSelector() as selector:
        assert process.stdout
        pipe = selector.register(process.stdout, selectors.EVENT_READ).fd

        def read(wait: float) -> bool:
            more = os.read(pipe, 1 << 16) if selector.select(wait) else b""
            printed.extend(more)
            del printed[KEPT_BYTES:-KEPT_BYTES]
            return bool(more)

        try:
            while (code := process.poll()) is None and time.monotonic() < deadline:
                if stopping.is_set():
                    raise Interrupted
                if not read(0.05):
                    time.sleep(0.005)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        # A process that left the group may never stop writing.
        for _piece in range(32):
            if not read(0):
                break
    return Finished(code, printed.decode(errors="replace"))
