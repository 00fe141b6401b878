"""Daphne, with a limit on bodies. Stock, it stores a body of any size before the application hears of the request."""

from io import BytesIO
from typing import Any

from daphne.http_protocol import HTTPFactory, WebRequest
from daphne.server import Server

from apps.operations.budgets import largest_body
from apps.operations.callers import caller_of
from apps.operations.refusals import Refusal
from apps.operations.traffic import Visit

# Closing on a client that is still sending resets the connection, and it would never read the answer.
_LINGER_SECONDS = 5


class _BoundedRequest(WebRequest):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        # Django reads forms. Twisted would read them first, while every other connection waits.
        super().__init__(*arguments, parsePOSTFormSubmission=False)
        self._received, self._is_refused = 0, False

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        if length and length > largest_body():
            self._refuse()

    def handleContentChunk(self, data: bytes) -> None:
        if self._is_refused:
            return
        self._received += len(data)
        if self._received > largest_body():
            self._refuse()
        else:
            super().handleContentChunk(data)

    def process(self) -> None:
        if self._is_refused:
            self.transport.loseConnection()
            return
        # A body that came in chunks is charged to its sender's budget like any other.
        if self._received:
            self.requestHeaders.setRawHeaders(b"Content-Length", [b"%d" % self._received])
        super().process()

    def _refuse(self) -> None:
        self._is_refused = True
        self.content.close()
        self.content: Any = BytesIO()
        self.requestHeaders.removeHeader(b"Expect")
        refusal = Refusal("size")
        scope = {
            "client": (self.client.host, self.client.port),
            # The request learns its own method and path only once its body is complete.
            "path": self.channel._path.decode("latin-1"),
            "headers": [(name.lower(), each) for name, many in self.requestHeaders.getAllRawHeaders() for each in many],
        }
        visit = Visit(self.channel._command.decode("latin-1"), str(caller_of(scope).address))
        visit.note_refusal(refusal)
        visit.note_answer(refusal.status)
        headers, body = refusal.answer(scope)
        self.channel.writeHeaders(b"HTTP/1.1", b"413", b"Content Too Large", [*headers, (b"Connection", b"close")])
        self.channel.write(body)
        self.channel.callLater(_LINGER_SECONDS, self.transport.abortConnection)


class _Factory(HTTPFactory):  # type: ignore[misc]
    def buildProtocol(self, address: Any) -> Any:
        protocol = super().buildProtocol(address)
        protocol.requestFactory = _BoundedRequest
        return protocol


class Listener(Server):  # type: ignore[misc]
    def listen_success(self, port: Any) -> None:
        """Daphne makes its own factory, and this is the first chance to replace it. No connection is accepted yet."""
        port.factory = _Factory(self)
        super().listen_success(port)
