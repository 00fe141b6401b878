"""The engine's own page. Every address gives one empty shell, whose script fetches the view with its passes."""

import platform
from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from apps.client import projects, settings
from apps.client.engine.pool import Pool
from apps.client.engine.web import screens
from apps.client.engine.web.access import Passes
from apps.client.engine.web.faults import Fault
from apps.client.engine.web.locking import Fields, Lock
from apps.client.engine.web.markup import html
from apps.client.engine.web.overview import overview
from apps.client.engine.web.standings import Standings
from apps.signing.client import Failure
from apps.wording import _


class Page:
    def __init__(self, pool: Pool, passes: Passes, doing: Callable[[], list[str]]) -> None:
        self._pool, self._home, self._passes, self._doing = pool, pool.home, passes, doing
        self._standings = Standings(pool.home)

    def routes(self) -> list[Route]:
        refusal = _("This page is locked. Open the link that “waggle bee” printed when it last started.")
        lock = Lock(self._passes, lambda: html(screens.locked()), refusal)
        return [
            Route("/", self._shell),
            Route("/join", self._shell),
            Route("/enter", lock.enter, methods=["POST"]),
            Route("/view/", lock.view(self._overview)),
            Route("/view/join", lock.view(self._confirmation)),
            Route("/act/pause", lock.act(self._pause), methods=["POST"]),
            Route("/act/join", lock.act(self._join), methods=["POST"]),
        ]

    def _shell(self, _request: Request) -> Response:
        return HTMLResponse(b"<!doctype html>" + html(screens.shell()))

    def _overview(self, _fields: Fields) -> bytes:
        return html(overview(self._pool, self._standings, self._doing(), self._passes.address))

    def _confirmation(self, fields: Fields) -> bytes:
        return html(screens.confirmation(self._home, fields.get("link", "")))

    def _pause(self, fields: Fields) -> None:
        settings.change(self._home, is_paused=fields.get("paused") != "no")

    def _join(self, fields: Fields) -> None:
        if not fields.get("agreed"):
            raise Fault(400, "not_agreed", _("Nothing was joined. Tick the box first."))
        try:
            projects.enrol(self._home, *projects.project_at(fields.get("link", "")), platform.node())
        except Failure as failure:
            raise Fault(502, "not_joined", str(failure)) from None
