"""The one way in, for pages and sockets alike: it finds out who calls, may turn them away, and notes the answer."""

import time
from collections.abc import Awaitable
from contextlib import ExitStack

from channels.auth import AuthMiddlewareStack
from channels.routing import URLRouter
from django.conf import settings
from django.urls import URLPattern

from apps.operations.budgets import Budgets, cost_of, is_static
from apps.operations.callers import Caller, as_sent_by, caller_of
from apps.operations.metrics import SOCKETS
from apps.operations.origins import is_own_socket
from apps.operations.pages import Pages
from apps.operations.protocol import Application, Message, Receive, Scope, Send
from apps.operations.refusals import Refusal
from apps.operations.traffic import Visit
from config.addresses import network_of
from config.logs import request_id

# As nginx writes it: the client left before there was an answer.
_ABANDONED = 499
_HANDSHAKE_STATUSES = {"websocket.accept": 101, "websocket.close": 403}


class Entrance:
    def __init__(self, sockets: list[URLPattern]) -> None:
        self._pages: Application = Pages()
        self._sockets: Application = AuthMiddlewareStack(URLRouter(sockets))
        self._socket_routes = [each.pattern for each in sockets]
        self._budgets = Budgets()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller = caller_of(scope)
        scope = as_sent_by(caller, scope)
        scope["visit"] = visit = Visit(scope.get("method", "SOCKET"), scope["client"][0])
        serve = self._serve_page if scope["type"] == "http" else self._serve_socket
        unanswered = _ABANDONED
        with ExitStack() as held:
            try:
                await serve(scope, receive, send, self._admit(caller, scope, held))
            except Exception:
                unanswered = 500
                raise
            finally:
                if not visit.status:
                    visit.note_answer(unanswered)

    def _admit(self, caller: Caller, scope: Scope, held: ExitStack) -> Refusal | None:
        if caller.is_local:
            return None
        if caller.address.is_global and not settings.PUBLIC_URL:
            return Refusal("not_public")
        network = network_of(scope["client"][0])
        refusal = self._budgets.spend(network, cost_of(scope), time.monotonic())
        if refusal or (scope["type"] == "http" and is_static(scope)):
            return refusal
        if not (refusal := self._budgets.open(network)):
            held.callback(self._budgets.close, network)
        return refusal

    async def _serve_page(self, scope: Scope, receive: Receive, send: Send, refusal: Refusal | None) -> None:
        visit: Visit = scope["visit"]
        request_id.set(visit.id)

        async def answer(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"X-Request-ID", visit.id.encode())]
                visit.note_answer(message["status"])
            await send(message)

        if refusal:
            visit.note_refusal(refusal)
            headers, body = refusal.answer(scope)
            await answer({"type": "http.response.start", "status": refusal.status, "headers": headers})
            await answer({"type": "http.response.body", "body": body})
            return
        if is_static(scope):
            visit.route = "static"
        await self._pages(scope, receive, answer)

    async def _serve_socket(self, scope: Scope, receive: Receive, send: Send, refusal: Refusal | None) -> None:
        visit: Visit = scope["visit"]
        route = next((each for each in self._socket_routes if each.match(scope["path"].lstrip("/"))), None)
        refusal = refusal or (None if is_own_socket(scope) else Refusal("origin"))
        if refusal or not route:
            if refusal:
                visit.note_refusal(refusal)
            visit.note_answer(refusal.status if refusal else 404)
            # Daphne can refuse a handshake only with a bare 403.
            await receive()
            await send({"type": "websocket.close"})
            return
        visit.route = str(route)

        def answer(message: Message) -> Awaitable[None]:
            """Not a coroutine of its own, because every frame passes through."""
            if not visit.status:
                visit.note_answer(_HANDSHAKE_STATUSES.get(message["type"], 500))
            return send(message)

        with SOCKETS.track_inprogress():
            await self._sockets(scope, receive, answer)
