"""Makes one streamed call. It never retries, so that whoever pays can count each try."""

import asyncio
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

import httpx2

from apps.llm.addresses import Allowance
from apps.llm.guard import guarded_client
from apps.llm.providers.errors import note_error, with_key_masked, without_key
from apps.llm.providers.exchange import Question, Reply, Trouble

WATCH_SECONDS = 1.0
# The SDKs' own limit. A model may think, or a small computer read the card, for minutes before the first word.
SILENCE_SECONDS = 600.0
LONGEST_SECONDS = 3600.0
_CONNECT_SECONDS = 10
# Each token may come in an event of its own.
_BYTES_PER_TOKEN, _SPARE_BYTES = 600, 1_000_000


def _report_unless_interrupted(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Ctrl-C reaches the caller. The task that it happened to land in would be logged as a fault besides."""
    if not isinstance(context.get("exception"), KeyboardInterrupt):
        loop.default_exception_handler(context)


def ask(question: Question, allowance: Allowance, watch: Callable[[Reply], bool] = lambda _reply: True) -> Reply:
    """`watch` is called every second, even in silence, and outside the event loop. False from it ends the call."""
    protocol, reply = import_module(f"apps.llm.providers.{question.protocol}"), Reply()
    with asyncio.Runner() as runner:
        runner.get_loop().set_exception_handler(_report_unless_interrupted)
        call = runner.get_loop().create_task(_call(protocol, question, allowance, reply))
        while not runner.run(asyncio.wait([call], timeout=WATCH_SECONDS))[0]:
            if not watch(reply):
                reply.trouble = Trouble.ABANDONED
                break
    if not (reply.ended or reply.trouble):
        reply.trouble = Trouble.BROKEN
    if reply.trouble != Trouble.PRIVATE:
        reply.detail = without_key(reply.detail, question.key)
    reply.pieces = [with_key_masked(reply.text, question.key)]
    return reply


async def _call(protocol: ModuleType, question: Question, allowance: Allowance, reply: Reply) -> None:
    async def own_headers(request: httpx2.Request) -> None:
        """The SDKs add the operator's organisation and headers from the environment. They never see the key."""
        request.headers = httpx2.Headers(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": "Waggle",
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
                **protocol.headers(question.key),
            }
        )

    http = guarded_client(allowance, most_bytes=question.most_tokens * _BYTES_PER_TOKEN + _SPARE_BYTES)
    http.timeout = httpx2.Timeout(SILENCE_SECONDS, connect=_CONNECT_SECONDS)
    http.event_hooks = {"request": [own_headers]}
    try:
        async with http, asyncio.timeout(LONGEST_SECONDS):
            await protocol.stream(question, http, reply)
    # The SDKs do not validate what they are sent, so a server that breaks the protocol can raise anything.
    except Exception as error:
        if not reply.ended:
            note_error(error, reply)
