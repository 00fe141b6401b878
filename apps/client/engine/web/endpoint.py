"""The person's own OpenAI-compatible endpoint."""

import json

import anyio
from anyio.to_thread import run_sync
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from apps.client.engine.pool import Pool
from apps.client.engine.web.access import require_key
from apps.client.engine.web.answering import answer
from apps.client.engine.web.chats import Chat, Json, read_chat
from apps.client.engine.web.faults import Fault, body_of
from apps.client.engine.web.relaying import Relay
from apps.signing.keyring import Unusable

MOST_BYTES = 20_000_000


def endpoint_routes(pool: Pool) -> list[Route]:
    relay = Relay()

    def models(request: Request) -> Response:
        require_key(request, pool.home)
        owners = {"auto": "waggle"} | {each.id: each.source for each in pool.lent()}
        listed = [{"id": name, "object": "model", "created": 0, "owned_by": owner} for name, owner in owners.items()]
        return JSONResponse({"object": "list", "data": listed})

    async def completions(request: Request) -> Response:
        require_key(request, pool.home)
        return _Completion(pool, relay, await run_sync(read_chat, await body_of(request, MOST_BYTES)))

    return [Route("/v1/models", models), Route("/v1/chat/completions", completions, methods=["POST"])]


class _Completion(Response):
    """Unlike a StreamingResponse, it chooses its status late, and hears a hang-up before its first byte."""

    def __init__(self, pool: Pool, relay: Relay, chat: Chat) -> None:
        self._pool, self._relay, self._chat = pool, relay, chat
        self._whole: Json = {}
        self._has_begun = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._send, fault = send, None
        async with anyio.create_task_group() as group:

            async def hear_hang_up() -> None:
                await receive()
                group.cancel_scope.cancel()

            group.start_soon(hear_hang_up)
            try:
                await answer(self._pool, self._relay, self._chat, self._emit)
            except Fault as error:
                fault = error
            except Unusable as error:
                fault = Fault(500, "unusable", str(error))
            if self._has_begun:
                await self._event(json.dumps(fault.body) if fault else "[DONE]", is_last=True)
            else:
                response = (
                    fault.response() if fault else Response(json.dumps(self._whole), media_type="application/json")
                )
                await response(scope, receive, send)
            group.cancel_scope.cancel()

    async def _emit(self, piece: Json) -> None:
        if not self._chat.is_streamed:
            self._whole = piece
        # Usage is always asked for, for the accounts. A client that did not ask expects a choice in every chunk.
        elif piece["choices"] or self._chat.wants_usage:
            await self._event(json.dumps(piece))

    async def _event(self, data: str, *, is_last: bool = False) -> None:
        if not self._has_begun:
            self._has_begun = True
            headers = [(b"content-type", b"text/event-stream; charset=utf-8")]
            await self._send({"type": "http.response.start", "status": 200, "headers": headers})
        await self._send({"type": "http.response.body", "body": f"data: {data}\n\n".encode(), "more_body": not is_last})
