"""Daphne, with limits on bodies. Stock, it stores a body of any size before the application hears of the request."""

import time
from io import BytesIO
from typing import Any

from daphne.http_protocol import HTTPFactory, WebRequest
from daphne.server import Server
from daphne.ws_protocol import WebSocketProtocol
from django.conf import settings

from apps.operations.budgets import Budgets
from apps.operations.callers import caller_of
from apps.operations.protocol import Scope
from apps.operations.refusals import Refusal
from apps.operations.traffic import Visit
from config.addresses import network_of

# Closing on a client that is still sending resets the connection, and it would never read the answer.
_LINGER_SECONDS = 5
# An address may send this much for each request in its budget. Smaller bodies are not counted.
_BYTES_A_REQUEST = 100_000

_uploads = Budgets()


class _BoundedRequest(WebRequest):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        # Django reads forms. Twisted would read them first, while every other connection waits.
        super().__init__(*arguments, parsePOSTFormSubmission=False)
        self._received, self._allowed, self._is_refused = 0, _BYTES_A_REQUEST, False

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        self._make_room(length or 0)

    def handleContentChunk(self, data: bytes) -> None:
        self._received += len(data)
        self._make_room(self._received)
        if not self._is_refused:
            super().handleContentChunk(data)

    def process(self) -> None:
        if self._is_refused:
            self.transport.loseConnection()
        else:
            super().process()

    def _make_room(self, size: int) -> None:
        """For a declared length it is paid for at once, and for a body in chunks as it grows."""
        if size <= self._allowed or self._is_refused:
            return
        scope, refusal = self._scope(), None
        caller, step = caller_of(scope), size + -size % _BYTES_A_REQUEST
        if size > settings.BUDGET_MEGABYTES * 1_000_000:
            refusal = Refusal("size")
        elif not caller.is_local:
            cost = (step - self._allowed) / _BYTES_A_REQUEST
            refusal = _uploads.spend(network_of(str(caller.address)), cost, time.monotonic())
        # To the next whole step, or a body in one-byte chunks would cost a reckoning for each.
        self._allowed = step
        if refusal:
            self._refuse(refusal, scope, Visit(scope["method"], str(caller.address)))

    def _scope(self) -> Scope:
        return {
            "client": (self.client.host, self.client.port),
            # The request learns its own method and path only once its body is complete.
            "method": self.channel._command.decode("latin-1"),
            "path": self.channel._path.decode("latin-1"),
            "headers": [(name.lower(), each) for name, many in self.requestHeaders.getAllRawHeaders() for each in many],
        }

    def _refuse(self, refusal: Refusal, scope: Scope, visit: Visit) -> None:
        self._is_refused = True
        self.content.close()
        self.content: Any = BytesIO()
        self.requestHeaders.removeHeader(b"Expect")
        visit.note_refusal(refusal)
        visit.note_answer(refusal.status)
        headers, body = refusal.answer(scope)
        self.channel.writeHeaders(b"HTTP/1.1", b"%d" % refusal.status, b"", [*headers, (b"Connection", b"close")])
        self.channel.write(body)
        self.channel.callLater(_LINGER_SECONDS, self.transport.abortConnection)


class _Factory(HTTPFactory):  # type: ignore[misc]
    def buildProtocol(self, address: Any) -> Any:
        protocol = super().buildProtocol(address)
        protocol.requestFactory = _BoundedRequest
        return protocol


class _Socket(WebSocketProtocol):  # type: ignore[misc]
    maxMessagePayloadSize: int

    def serverSend(self, content: str | bytes, binary: bool = False) -> None:
        """Stock, the limit on what a tab may send also holds for what it is sent, and a feed can be far larger."""
        limit, self.maxMessagePayloadSize = self.maxMessagePayloadSize, 0
        try:
            super().serverSend(content, binary)
        finally:
            self.maxMessagePayloadSize = limit


class Listener(Server):  # type: ignore[misc]
    def listen_success(self, port: Any) -> None:
        """Daphne makes its own factories, and this is the first chance to change them. Nobody has connected yet."""
        port.factory = _Factory(self)
        self.ws_factory.protocol = _Socket
        super().listen_success(port)
