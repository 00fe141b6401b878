"""Serves routes on loopback from a thread of this process, to their own origin only."""

import errno
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from apps.client.engine.web.access import OwnOriginOnly, Passes
from apps.client.engine.web.faults import Fault
from apps.signing.keyring import Unusable
from apps.wording import _

STATIC = Path(__file__).parents[4] / "static"


@contextmanager
def hosting(port: int, routes: Callable[[Passes], Sequence[BaseRoute]], *, unknown: str) -> Iterator[Passes]:
    """Port 0 is any free one. `unknown` answers an address with no route. Raises Unusable if the port cannot be had."""

    async def refuse(_request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            error = Fault(error.status_code, "unknown_url", unknown, error.headers)
        return (error if isinstance(error, Fault) else Fault(500, "unusable", str(error))).response()

    with _listener(port) as listener:
        passes = Passes(listener.getsockname()[1])
        app = Starlette(
            routes=[*routes(passes), Mount("/static", StaticFiles(directory=STATIC))],
            middleware=[Middleware(OwnOriginOnly, passes.port)],
            exception_handlers=dict.fromkeys((Fault, Unusable, HTTPException, ClientDisconnect), refuse),
        )
        server = uvicorn.Server(
            uvicorn.Config(app, lifespan="off", ws="none", proxy_headers=False, log_config=None, log_level="error")
        )
        thread = threading.Thread(target=server.run, args=[[listener]], name="loopback", daemon=True)
        thread.start()
        try:
            yield passes
        finally:
            _stop(server)
            thread.join(5)


def _stop(server: uvicorn.Server) -> None:
    """A call in progress ends as it does when its client hangs up, with its accounts done."""
    server.should_exit = True
    for connection in list(server.server_state.connections):
        connection.loop.call_soon_threadsafe(connection.transport.abort)


def _listener(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = _("another program has it") if error.errno == errno.EADDRINUSE else _("it may not be used")
        message = _(
            "Waggle cannot serve its page on port %(port)s: %(cause)s. Choose another with --port.",
            port=port,
            cause=cause,
        )
        raise Unusable(message) from None
    # Connections inherit it. Without it a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
