"""Answers the person's chat from the pool: the best model first, and the next while nothing has been emitted."""

import math
import secrets
import time
from asyncio import CancelledError
from collections.abc import Iterator
from dataclasses import replace

import anyio
from anyio.from_thread import check_cancelled
from anyio.to_thread import run_sync

from apps.client.engine import calling, refusals
from apps.client.engine.calls import Call, Choice
from apps.client.engine.pool import Pool
from apps.client.engine.web.chats import Chat, Json
from apps.client.engine.web.faults import Fault
from apps.client.engine.web.relaying import Emit, Relay
from apps.llm.providers.exchange import Question, Reply, Trouble
from apps.wording import _

# A request that is itself at fault must not be sent to each of a router's dozens of models.
MOST_TRIES = 6

_FAULTS = {
    Trouble.BAD_REQUEST: (400, "invalid_request"),
    Trouble.DECLINED: (400, "content_filter"),
    Trouble.TOO_LONG: (400, "context_length_exceeded"),
    Trouble.RATE_LIMITED: (429, "rate_limit_exceeded"),
    Trouble.NO_CREDIT: (429, "insufficient_quota"),
    Trouble.TIMED_OUT: (504, "timed_out"),
}


async def answer(pool: Pool, relay: Relay, chat: Chat, emit: Emit) -> None:
    """Raises a Fault if no model answers, or if a stream breaks off. Cancelling it ends the call."""
    failures: list[tuple[Choice, Reply]] = []
    has_emitted = False

    async def noting(piece: Json) -> None:
        nonlocal has_emitted
        has_emitted = True
        await emit(piece)

    with pool.personal():
        calls = _reserved(pool, chat)
        while not has_emitted and len(failures) < MOST_TRIES and (call := await run_sync(next, calls, None)):
            if call.choice.source.protocol == "tool":
                reply = await _through_tool(pool, call, chat, noting)
            else:
                reply = await _through_api(pool, relay, call, chat, noting)
            if not reply.trouble:
                return
            failures.append((call.choice, reply))
    raise await run_sync(_failed, pool, chat, failures) if failures else await run_sync(_unserved, pool, chat)


def _reserved(pool: Pool, chat: Chat) -> Iterator[Call]:
    for choice in filter(chat.suits, pool.candidates(chat.request())):
        if call := pool.reserve(choice, chat.request(is_paid=choice.source.kind == "paid")):
            yield call


async def _through_api(pool: Pool, relay: Relay, call: Call, chat: Chat, emit: Emit) -> Reply:
    # Only the size of what was asked matters to an estimate.
    asked, reply = Question("", "", "", "", " " * call.request.size, call.choice.most_tokens), Reply()
    try:
        await relay.call(call.choice, chat, reply, emit)
    finally:
        if not (reply.ended or reply.trouble):
            reply.trouble = Trouble.ABANDONED
        with anyio.CancelScope(shield=True):
            await run_sync(calling.account, pool, call, asked, reply)
    return reply


async def _through_tool(pool: Pool, call: Call, chat: Chat, emit: Emit) -> Reply:
    """A tool gives its answer at the end, so its stream is one chunk."""
    reply, _line = await run_sync(calling.ask, pool, call, chat.as_one_text(), _is_wanted)
    if reply.trouble not in (None, Trouble.CUT_OFF):
        return reply
    kind, part = ("chat.completion.chunk", "delta") if chat.is_streamed else ("chat.completion", "message")
    said = {part: {"role": "assistant", "content": reply.text}, "finish_reason": "length" if reply.trouble else "stop"}
    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "object": kind, "created": int(time.time())}
    await emit(head | {"model": call.choice.id, "choices": [{"index": 0} | said]})
    return replace(reply, trouble=None)


def _is_wanted(_reply: Reply) -> bool:
    try:
        check_cancelled()
    except CancelledError:
        return False
    return True


def _retry_after(pool: Pool, chat: Chat) -> dict[str, str]:
    seconds = pool.seconds_to_wait(chat.request())
    return {"Retry-After": str(math.ceil(seconds))} if seconds else {}


def _failed(pool: Pool, chat: Chat, failures: list[tuple[Choice, Reply]]) -> Fault:
    """A provider's 401 is not passed on: the client would take it to be about the endpoint's own key."""
    troubles = [reply.trouble or Trouble.BROKEN for _choice, reply in failures]
    lines = [
        f"{choice.id}: {refusals.reason(trouble)}" + (f" ({reply.detail})" if reply.detail else "")
        for (choice, reply), trouble in zip(failures, troubles, strict=True)
    ]
    status, code = max(_FAULTS.get(trouble, (502, "provider_failed")) for trouble in troubles)
    message = _("No model could answer. Try again, or name another. %(causes)s", causes=" ".join(lines))
    return Fault(status, code, message, _retry_after(pool, chat))


def _unserved(pool: Pool, chat: Chat) -> Fault:
    request = chat.request()
    if not (lent := pool.lent()):
        return Fault(503, "no_models", _("No model is lent yet. Add one with “waggle engine add”."))
    if not pool.suited(replace(request, size=0, most_tokens=1)):
        message = _("No lent model is named “%(name)s”. Use “auto”, or one from /v1/models.", name=request.model[:100])
        return Fault(404, "model_not_found", message)
    if not (suited := pool.suited(request)):
        return Fault(400, "context_length_exceeded", _("The messages are too long for the model. Send fewer."))
    if not (names := {each.id for each in suited if chat.suits(each)}):
        message = _(
            "A subscription takes only text, and a paid key no files or sound. Send less, or use another model."
        )
        return Fault(400, "unsupported_content", message)
    if aside := next((each for each in lent if each.id in names and each.aside), None):
        message = _("%(name)s is set aside. %(cause)s Try later, or name another.", name=aside.id, cause=aside.aside)
        return Fault(429, "rate_limit_exceeded", message, _retry_after(pool, chat))
    message = _("The quota or budget that is left does not cover this. Lower “max_tokens”, or lend another model.")
    return Fault(429, "insufficient_quota", message)
