"""The guest as its callers see it: load a bundle once, then send it JSON requests."""

import json
import posixpath
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Protocol

from apps.sandbox.engine import HERE
from apps.sandbox.machine import Image, Limit, Machine, Stopped, machine

TASK_INSTRUCTIONS = 50_000_000
"""The budget that guest/tasks.js gives each task."""

_IMPORT = re.compile(r'^(?:import |\} from ).*?"(\.[^"]+)";$', re.MULTILINE)
_BOOT = """{
  const { native } = globalThis;
  let module;
  for (const [name, source] of %s) module = native(2, native(5, source, name), null);
  module.entry;
}"""


class KernelFault(Exception):
    """The guest failed outside any task. That is Waggle's fault, or a request too large for it, and never a Bee's."""


class Host(Protocol):
    """Answers the questions that the kernel asks in the middle of a request."""

    def answer(self, question: Any) -> Any: ...

    def restart(self) -> None:
        """Forget every answer so far: the request is about to run again."""


def _encode(value: Any) -> bytes:
    """Letters are written as a browser writes them, since other bytes could change the count of instructions."""
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode(errors="backslashreplace")


def _modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """A module's source, after the sources of everything that it imports."""
    if name not in found:
        source = (HERE / name).read_text("utf-8")
        for target in _IMPORT.findall(source):
            _modules(posixpath.normpath(posixpath.join(posixpath.dirname(name), target)), found)
        found[name] = source
    return found


@cache
def kernel_image() -> Image:
    """The hardened engine with the kernel loaded, and no app."""
    fresh = Machine()
    outcome = fresh.boot((_BOOT % json.dumps(list(_modules("guest/main.js", {}).items()))).encode())
    if not outcome.startswith(b"function "):
        raise KernelFault(outcome.decode())
    return fresh.image()


def _call(image: Image, request: Mapping[str, Any], now: int, host: Host | None) -> tuple[Any, Machine]:
    answer: Callable[[bytes], bytes] | None = None
    if host is not None:
        answer = lambda question: _encode(host.answer(json.loads(question)))  # noqa: E731
    # A trap ends the whole call, so the request runs again with that task marked as stopped.
    stopped: dict[int, Limit] = {}
    while True:
        current = machine()
        try:
            reply = current.run(image, _encode({**request, "now": now, "stopped": stopped}), now=now, answer=answer)
        except Stopped as stop:
            if not stop.task or stop.task in stopped:
                raise KernelFault(f"The kernel ran out of {stop.limit}.") from None
            stopped[stop.task] = stop.limit
            if host is not None:
                host.restart()
            continue
        if not reply.startswith(b"{"):
            raise KernelFault(reply.decode(errors="replace"))
        return json.loads(reply), current


class Guest:
    """A bundle, loaded. It is immutable, and any thread may call it."""

    def __init__(self, bundle: Mapping[str, Any]) -> None:
        reply, loaded = _call(kernel_image(), {"op": "load", "bundle": bundle}, 0, None)
        self.faults: dict[str, str] = reply["faults"]
        """Why a module or a Honey type could not be loaded, by its name."""
        self._image = loaded.image()

    def call(self, op: str, *, now: int = 0, host: Host | None = None, **request: Any) -> Any:
        return _call(self._image, {"op": op, **request}, now, host)[0]


class Dialogue:
    """A guest with no app, which keeps its memory from one call to the next. It belongs to one caller."""

    def __init__(self) -> None:
        self._image = kernel_image()

    def call(self, op: str, **request: Any) -> Any:
        reply, after = _call(self._image, {"op": op, **request}, 0, None)
        self._image = after.image()
        return reply
