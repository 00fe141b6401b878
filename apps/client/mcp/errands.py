"""Runs tool calls one at a time, off the event loop, and answers each before a client would give up on it.

A call that takes longer goes on. If it cannot safely be repeated, its result is put before the next reply.
"""

import asyncio
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Any, NamedTuple

from apps.client.home import Home
from apps.client.mcp.fencing import quoted
from apps.client.mcp.tools import Tool

if TYPE_CHECKING:
    from apps.client.mcp.session import Session

PATIENCE = 45.0
"""In seconds. Codex, and clients that keep the TypeScript SDK's default, allow a call 60."""

_TIDY_EVERY = 15
_STILL_AT_IT = "Waggle is still at work on that. Do not repeat it. Call swarm_status, which waits for it and reports."


class Reply(NamedTuple):
    text: str
    is_error: bool = False


class Errands:
    def __init__(self, home: Home) -> None:
        self._home, self._thread = home, ThreadPoolExecutor(1)
        self._session: Session | None = None
        self._late: list[tuple[str, Future[Reply]]] = []

    async def run(self, name: str, tool: Tool, given: dict[str, Any]) -> Reply:
        abandoned = threading.Event()
        errand = self._thread.submit(self._carry_out, name, tool, given, abandoned)
        is_done = False
        try:
            is_done = bool((await asyncio.wait([asyncio.wrap_future(errand)], timeout=PATIENCE))[0])
        finally:
            abandoned.set()
            if not (is_done or tool.is_repeatable):
                self._late.append((name, errand))
        if not is_done:
            return Reply("Waggle is still at work. Call this again." if tool.is_repeatable else _STILL_AT_IT)
        reply, ended = errand.result(), [each for each in self._late if each[1].done()]
        self._late = [each for each in self._late if each not in ended]
        earlier = "".join(f"Your earlier {late} has ended. {its.result().text}\n\n" for late, its in ended)
        return reply._replace(text=earlier + reply.text)

    async def keep_tidy(self) -> None:
        """A model may stop calling at any time, and a verdict that is never revealed counts against its person."""
        while True:
            await asyncio.sleep(_TIDY_EVERY)
            if self._session:
                await asyncio.wrap_future(self._thread.submit(self._session.tidy))

    def close(self, seconds: float | None = None) -> None:
        """An answer that is on its way is seen off first."""
        if self._session:
            self._session.abandoned.set()
        wait([self._thread.submit(lambda: self._session.close() if self._session else None)], seconds)

    def _carry_out(self, name: str, tool: Tool, given: dict[str, Any], abandoned: threading.Event) -> Reply:
        # The gate and the cryptography load here, so that they do not delay the start.
        from apps.client.mcp.arguments import Misuse, checked
        from apps.client.mcp.session import Session
        from apps.signing.client import Failure
        from apps.signing.keyring import Unusable

        if abandoned.is_set() and tool.is_repeatable:
            return Reply("")
        self._session = self._session or Session(self._home)
        self._session.abandoned = abandoned
        try:
            return Reply(getattr(self._session, name)(**checked(given, tool.schema)))
        except Misuse as misuse:
            return Reply(str(misuse), is_error=True)
        except (Failure, Unusable) as error:
            may_pass = isinstance(error, Failure) and error.code in (
                "unreachable",
                "not_waggle",
                "too_often",
                "refused",
            )
            advice = "Try once more. If it fails again, stop" if may_pass else "Do not try to mend it yourself. Stop"
            return Reply(f"That failed: {quoted(error)} {advice}, and tell your user.", is_error=True)
