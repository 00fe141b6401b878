"""Passes a whole chat to one provider, and its answer back. It fills a `Reply`, for the accounts, and never raises."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import lru_cache, partial
from typing import Any

import anyio
import httpx2

from apps.client.engine.calls import Choice
from apps.client.engine.web.chats import Chat, Json
from apps.llm.guard import guarded_client
from apps.llm.providers.asking import LONGEST_SECONDS, SILENCE_SECONDS
from apps.llm.providers.errors import note_error, with_key_masked, without_key
from apps.llm.providers.exchange import Reply, Trouble

Emit = Callable[[Json], Awaitable[None]]

_MOST_BYTES = 100_000_000
_TIMEOUT = httpx2.Timeout(SILENCE_SECONDS, connect=10)


class _Refused(Exception):
    """As `note_error` reads an SDK's error."""

    def __init__(self, response: httpx2.Response, body: object) -> None:
        self.response, self.body = response, body


class Relay:
    def __init__(self) -> None:
        # Making a client loads the certificates, which takes longer than all the rest. It keeps no connection open.
        self._client_for = lru_cache(32)(partial(guarded_client, most_bytes=_MOST_BYTES))

    async def call(self, choice: Choice, chat: Chat, reply: Reply, emit: Emit) -> None:
        """Emits the completion, or each chunk. Nothing is emitted until the model has said something."""
        try:
            with anyio.fail_after(LONGEST_SECONDS):
                async with self._opened(choice, chat) as response:
                    await (_stream if chat.is_streamed else _whole)(response, choice, reply, emit)
        # A server that breaks the protocol can cause any error.
        except Exception as error:
            if not reply.ended:
                note_error(error, reply)
                # It may have done the work, and will charge for it.
                reply.began |= reply.trouble == Trouble.BROKEN and not isinstance(error, _Refused)
        if not (reply.ended or reply.trouble):
            reply.trouble, reply.began = Trouble.BROKEN, True
        # OpenRouter's 404 for a model that takes no tools or pictures. The model still serves other requests.
        if "No endpoints found that" in reply.detail:
            reply.trouble = Trouble.BAD_REQUEST
        reply.detail = without_key(reply.detail, choice.source.key)

    @asynccontextmanager
    async def _opened(self, choice: Choice, chat: Chat) -> AsyncIterator[httpx2.Response]:
        source, http = choice.source, self._client_for(choice.source.allowance)
        # Anthropic speaks this protocol too, beside its own.
        url = source.address.rstrip("/") + "/v1" * (source.protocol == "anthropic_messages") + "/chat/completions"
        headers = {"User-Agent": "Waggle", "Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {source.key}"} if source.key else {}
        # Some servers silently ignore `max_completion_tokens`, which would leave the answer with no limit.
        body = chat.passed | {"model": choice.model.name, "max_tokens": choice.most_tokens}
        body |= {"stream": True, "stream_options": {"include_usage": True}} if chat.is_streamed else {}
        while True:
            content = json.dumps(body)
            async with http.stream("POST", url, headers=headers, content=content, timeout=_TIMEOUT) as response:
                if response.is_success:
                    yield response
                    return
                await response.aread()
            if not _mend(body, response):
                break
        said = None
        with suppress(ValueError):
            said = response.json()
        raise _Refused(response, said)


def _mend(body: Json, refusal: httpx2.Response) -> bool:
    """Whether it was changed to suit: OpenAI's newer models refuse one of our own fields, and Mistral the other."""
    if refusal.status_code == 400 and "max_completion_tokens" in refusal.text and "max_tokens" in body:
        body["max_completion_tokens"] = body.pop("max_tokens")
        return True
    return refusal.status_code == 422 and "stream_options" in refusal.text and bool(body.pop("stream_options", None))


def _read(text: str, response: httpx2.Response, choice: Choice, reply: Reply) -> Json:
    said: Json = json.loads(with_key_masked(text, choice.source.key))
    choices = said.get("choices") or []
    if said.get("error") or any(each.get("finish_reason") == "error" for each in choices):
        raise _Refused(response, said if said.get("error") else choices[0])
    reply.began = True
    if usage := said.get("usage"):
        reply.count(usage.get("prompt_tokens"), usage.get("completion_tokens"))
    return said | {"model": choice.id, "choices": choices}


def _length(message: dict[str, Any]) -> int:
    """Of its words, reasoning and tool calls."""
    return sum(len(str(value)) for name, value in message.items() if value and name != "role")


async def _whole(response: httpx2.Response, choice: Choice, reply: Reply, emit: Emit) -> None:
    await response.aread()
    completion = _read(response.text, response, choice, reply)
    reply.arrived, reply.ended = _length(completion["choices"][0]["message"]), True
    await emit(completion)


async def _stream(response: httpx2.Response, choice: Choice, reply: Reply, emit: Emit) -> None:
    held = []
    async for event in httpx2.EventSource(response):
        if event.data.startswith("[DONE]"):
            reply.ended |= bool(reply.arrived)
            return
        if event.data:
            held.append(chunk := _read(event.data, response, choice, reply))
            for each in chunk["choices"]:
                reply.arrived += _length(each.get("delta") or {})
                reply.ended |= bool(each.get("finish_reason"))
        while held and (reply.arrived or reply.ended):
            await emit(held.pop(0))
