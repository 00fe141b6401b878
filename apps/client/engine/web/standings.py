"""The person's nectar at each chosen site. It is fetched aside, so that a slow site never holds up the page."""

import math
import threading
import time

from apps.client.desk import Desk
from apps.client.home import Home
from apps.client.projects import Chosen
from apps.formats.files import Json
from apps.signing.client import Failure
from apps.signing.keyring import Unusable

FRESH_SECONDS = 30


class Standings:
    def __init__(self, home: Home) -> None:
        self._home, self._lock = home, threading.Lock()
        self._known: dict[str, tuple[Json | None, str]] = {}
        self._due: dict[str, float] = {}

    def at(self, one: Chosen) -> tuple[Json | None, str]:
        """The last that its site gave, if any, and why it has given none since."""
        with self._lock:
            if time.monotonic() >= self._due.get(one.site, 0):
                self._due[one.site] = math.inf
                threading.Thread(target=self._fetch, args=[one], daemon=True).start()
        return self._known.get(one.site, (None, ""))

    def _fetch(self, one: Chosen) -> None:
        try:
            with Desk(self._home, one) as desk:
                self._known[one.site] = desk.standing(), ""
        except (Failure, Unusable) as error:
            self._known[one.site] = self._known.get(one.site, (None, ""))[0], str(error)
        finally:
            self._due[one.site] = time.monotonic() + FRESH_SECONDS
