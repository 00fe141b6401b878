"""Serves Mission Control. It reads the run's files and writes to its tray, so the driver never waits for it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from apps.client.engine.web.access import Passes
from apps.client.engine.web.faults import Fault
from apps.client.engine.web.hosting import hosting
from apps.client.engine.web.locking import Fields, Lock
from apps.client.home import Home
from apps.deliberation.teams.answers import MOST_ANSWER
from apps.repair.folder import CannotRun
from apps.repair.rules.repair import Diverged, Refused
from apps.repair.tray import Tray
from apps.stage.control import showing
from apps.stage.control.acts import ACTS, number
from apps.stage.control.rendering import engine, render
from apps.wording import _, system_language
from apps.wording.stored import translated

# A character is at most four bytes, and a form writes a byte as three.
_MOST_BYTES = 12 * MOST_ANSWER + 10_000
# An open page looks every two seconds, unless its tab is hidden.
_SECONDS_TO_SEE_THE_END = 10


@contextmanager
def mission_control(root: Path, home: Home, port: int = 0) -> Iterator[Passes]:
    """Show its link only to the person, since it can approve commands. Raises Unusable if the port cannot be had."""
    engine()
    page = _Page(Tray(root), home)
    with hosting(port, page.routes, unknown=_("There is no such page. Open the link in your terminal.")) as passes:
        yield passes
        page.show_the_end()


class _Page:
    def __init__(self, tray: Tray, home: Home) -> None:
        self._tray, self._home = tray, home
        self._awaited_until, self._end_seen = 0.0, threading.Event()

    def routes(self, passes: Passes) -> list[Route]:
        refusal = _("This page is locked. Open the link that “waggle repair” printed when it last started.")
        lock = Lock(passes, partial(self._notice, refusal), refusal)
        return [
            Route("/", self._shell),
            Route("/card", self._shell),
            Route("/enter", lock.enter, methods=["POST"]),
            Route("/seen", lock.act(lambda _fields: self._end_seen.set()), methods=["POST"]),
            Route("/view/", lock.view(partial(self._draw, self._run))),
            Route("/view/card", lock.view(partial(self._draw, self._card))),
            *(
                Route(f"/act/{name}", lock.act(partial(self._do, act), _MOST_BYTES), methods=["POST"])
                for name, act in ACTS.items()
            ),
        ]

    def show_the_end(self) -> None:
        """A page that was following the run is left showing the hand-off. Only it can tell that this has arrived."""
        if (left := self._awaited_until - time.monotonic()) > 0 and (run := self._tray.repair()) and run.ending:
            with suppress(KeyboardInterrupt):
                self._end_seen.wait(left)

    def _shell(self, request: Request) -> Response:
        place = {"at": number(request.query_params, "at"), "is_run": request.url.path == "/"}
        return HTMLResponse(render("shell", {"language": system_language(), **place}))

    def _notice(self, text: str) -> bytes:
        return render("notice", {"text": text})

    def _draw(self, draw: Callable[[Fields], bytes], fields: Fields) -> bytes:
        try:
            return draw(fields)
        except (CannotRun, Diverged) as error:
            return self._notice(translated(str(error)))

    def _run(self, fields: Fields) -> bytes:
        shown = showing.control_of(self._tray, number(fields, "at"))
        if not shown.get("ending"):
            self._awaited_until = time.monotonic() + _SECONDS_TO_SEE_THE_END
        return render("run", shown)

    def _card(self, fields: Fields) -> bytes:
        if shown := showing.card_of(self._tray, fields.get("name", "")):
            return render("card", shown)
        return self._notice(_("This run has no such card. Go back, and choose one from the list of agents."))

    def _do(self, act: Callable[[Tray, Home, Fields], None], fields: Fields) -> None:
        try:
            act(self._tray, self._home, fields)
        except (Refused, CannotRun, Diverged) as error:
            raise Fault(409, "refused", translated(str(error))) from None
