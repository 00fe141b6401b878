"""The engine's own page. Every address gives one empty shell, whose script fetches the view with its passes."""

import platform
from collections.abc import Awaitable, Callable, Mapping
from urllib.parse import parse_qsl
from xml.etree.ElementTree import Element

from anyio.to_thread import run_sync
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from apps.client import projects, settings
from apps.client.engine.pool import Pool
from apps.client.engine.web import screens
from apps.client.engine.web.access import Passes, is_same
from apps.client.engine.web.faults import Fault, body_of
from apps.client.engine.web.markup import html
from apps.client.engine.web.overview import overview
from apps.client.engine.web.standings import Standings
from apps.signing.client import Failure
from apps.wording import _

Fields = Mapping[str, str]

_MOST_BYTES = 10_000


class Page:
    def __init__(self, pool: Pool, passes: Passes, doing: Callable[[], list[str]]) -> None:
        self._pool, self._home, self._passes, self._doing = pool, pool.home, passes, doing
        self._standings = Standings(pool.home)

    def routes(self) -> list[Route]:
        return [
            Route("/", self._shell),
            Route("/join", self._shell),
            Route("/enter", self._enter, methods=["POST"]),
            Route("/view/", self._view(self._overview)),
            Route("/view/join", self._view(self._confirmation)),
            Route("/act/pause", self._act(self._pause), methods=["POST"]),
            Route("/act/join", self._act(self._join), methods=["POST"]),
        ]

    def _shell(self, _request: Request) -> Response:
        return HTMLResponse(b"<!doctype html>" + html(screens.shell()))

    async def _enter(self, request: Request) -> Response:
        if not is_same((await _fields(request)).get("token", ""), self._passes.token):
            raise _locked()
        response = JSONResponse({"pass": self._passes.header})
        response.set_cookie(self._passes.cookie_name, self._passes.cookie, httponly=True, samesite="strict")
        return response

    def _view(self, draw: Callable[[Fields], Element]) -> Callable[[Request], Response]:
        def view(request: Request) -> Response:
            if not self._passes.admit(request):
                return HTMLResponse(html(screens.locked()), 403)
            return HTMLResponse(html(draw(request.query_params)))

        return view

    def _act(self, do: Callable[[Fields], None]) -> Callable[[Request], Awaitable[Response]]:
        async def act(request: Request) -> Response:
            if not self._passes.admit(request):
                raise _locked()
            await run_sync(do, await _fields(request))
            return Response(status_code=204)

        return act

    def _overview(self, _fields: Fields) -> Element:
        return overview(self._pool, self._standings, self._doing(), self._passes.address)

    def _confirmation(self, fields: Fields) -> Element:
        return screens.confirmation(self._home, fields.get("link", ""))

    def _pause(self, fields: Fields) -> None:
        settings.change(self._home, is_paused=fields.get("paused") != "no")

    def _join(self, fields: Fields) -> None:
        if not fields.get("agreed"):
            raise Fault(400, "not_agreed", _("Nothing was joined. Tick the box first."))
        try:
            projects.enrol(self._home, *projects.project_at(fields.get("link", "")), platform.node())
        except Failure as failure:
            raise Fault(502, "not_joined", str(failure)) from None


async def _fields(request: Request) -> Fields:
    return dict(parse_qsl((await body_of(request, _MOST_BYTES)).decode(errors="replace")))


def _locked() -> Fault:
    return Fault(403, "locked", _("This page is locked. Open the link that “waggle bee” printed when it last started."))
