"""Who may use the engine's port. Every website that the person visits, and every user of the computer, can reach it.

- A request must name this port as its Host, which a rebound name does not, and come from no other Origin.
- The endpoint takes a key, which is kept in the home.
- The page takes a cookie and a header together, both given for the terminal's link. A browser sends a cookie to every
  port of 127.0.0.1, and so to other users' servers. The header's value is in storage that only this port can read.
"""

import re
import secrets
from dataclasses import dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from apps.client.engine.web.faults import Fault
from apps.client.home import Home
from apps.wording import _

_FILE = "endpoint"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def endpoint_key(home: Home) -> str:
    if not (kept := home.read(_FILE, {})):
        with home.changing(_FILE, {}) as kept:
            kept.setdefault("key", f"waggle-{secrets.token_urlsafe()}")
    if not (isinstance(key := kept.get("key"), str) and re.fullmatch(r"[!-~]{20,}", key)):
        raise home.damaged(_FILE)
    return key


def require_key(request: Request, home: Home) -> None:
    scheme, _space, given = request.headers.get("Authorization", "").partition(" ")
    if not (is_same(given.strip(), endpoint_key(home)) and scheme.lower() == "bearer"):
        message = _("That is not this endpoint's key. Copy it from the engine's page.")
        raise Fault(401, "invalid_api_key", message, {"WWW-Authenticate": "Bearer"})


@dataclass(frozen=True, repr=False)
class Passes:
    """They last for one run, so whoever takes the port while the engine is off learns none that will work."""

    port: int
    token: str = field(default_factory=secrets.token_urlsafe)
    cookie: str = field(default_factory=secrets.token_urlsafe)
    header: str = field(default_factory=secrets.token_urlsafe)

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def link(self) -> str:
        return f"{self.address}/#{self.token}"

    @property
    def cookie_name(self) -> str:
        return f"waggle_engine_{self.port}"

    def admit(self, request: Request) -> bool:
        cookie, header = request.cookies.get(self.cookie_name, ""), request.headers.get("Waggle-Pass", "")
        return is_same(cookie, self.cookie) & is_same(header, self.header)


class OwnOriginOnly:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._port = app, port
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers, app = Request(scope).headers, self._app
        host = headers.get("Host", "").lower()
        if host not in self._hosts or headers.get("Origin", f"http://{host}") != f"http://{host}":
            message = _(
                "Waggle answers no other name or website. Use %(address)s.",
                address=f"http://127.0.0.1:{self._port}",
            )
            app = Fault(403, "foreign_origin", message).response()
        await app(scope, receive, send_guarded)
