"""A page that only the terminal's link opens. Its shell is empty, and its script fetches the view with the passes."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl

from anyio.to_thread import run_sync
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from apps.client.engine.web.access import Passes, is_same
from apps.client.engine.web.faults import Fault, body_of

Fields = Mapping[str, str]

_MOST_BYTES = 10_000


@dataclass(frozen=True)
class Lock:
    passes: Passes
    screen: Callable[[], str | bytes]
    """What a browser without the passes sees in place of a view."""
    refusal: str
    """And what it is told when it acts."""

    async def enter(self, request: Request) -> Response:
        if not is_same((await _fields(request, _MOST_BYTES)).get("token", ""), self.passes.token):
            raise Fault(403, "locked", self.refusal)
        response = JSONResponse({"pass": self.passes.header})
        response.set_cookie(self.passes.cookie_name, self.passes.cookie, httponly=True, samesite="strict")
        return response

    def view(self, draw: Callable[[Fields], str | bytes]) -> Callable[[Request], Response]:
        def view(request: Request) -> Response:
            if not self.passes.admit(request):
                return HTMLResponse(self.screen(), 403)
            return HTMLResponse(draw(request.query_params))

        return view

    def act(
        self, do: Callable[[Fields], None], most_bytes: int = _MOST_BYTES
    ) -> Callable[[Request], Awaitable[Response]]:
        async def act(request: Request) -> Response:
            if not self.passes.admit(request):
                raise Fault(403, "locked", self.refusal)
            await run_sync(do, await _fields(request, most_bytes))
            return Response(status_code=204)

        return act


async def _fields(request: Request, most_bytes: int) -> Fields:
    return dict(parse_qsl((await body_of(request, most_bytes)).decode(errors="replace")))
