"""Gives the scripts their turns, one at a time, on a thread of the demo's server."""

import logging
import random
import ssl
import time
from typing import Any

from django.conf import settings
from django.core.signals import request_started

from apps.cli.scripted.replays import Replay, tend
from apps.cli.scripted.scripts import TRADES, Script
from apps.hives.database import reconnecting
from apps.operations.protocol import Scope
from apps.projects.changes import Gone, Refused
from apps.signing.client import Failure

logger = logging.getLogger(__name__)

UNWATCHED_SECONDS = 15 * 60
"""The site's own chain is never pruned, so they rest when no page has been asked for in this long."""

_SECONDS_BETWEEN_TURNS, _SECONDS_BETWEEN_DECISIONS, _SECONDS_AFTER_TROUBLE = 0.5, 3, 20


class Troupe:
    def __init__(self, url: str, **options: Any) -> None:
        self._url, self._options = url, options
        self._scripts: dict[int, Script] = {}
        self._due = dict.fromkeys(range(len(TRADES)), 0.0)
        self._replays: list[Replay] = []
        self._tended, self._watched = float("-inf"), time.monotonic()

    def note_request(self, scope: Scope, **_signal: object) -> None:
        if not scope["path"].startswith(("/api/", *settings.PROBE_PATHS)):
            self._watched = time.monotonic()

    def act(self, now: float) -> None:
        """The owner's decisions if they are due, and then at most one script's turn."""
        is_watched = now < self._watched + UNWATCHED_SECONDS
        if is_watched and now >= self._tended + _SECONDS_BETWEEN_DECISIONS:
            self._replays, self._tended = tend(), now
        number = min(self._due, key=self._due.__getitem__)
        if now < self._due[number]:
            return
        # If the turn fails, the others go on.
        self._due[number] = now + _SECONDS_AFTER_TROUBLE
        if number not in self._scripts:
            self._scripts[number] = Script(number, self._url, **self._options)
        script = self._scripts[number]
        seconds = script.turn(self._replays) if is_watched else script.rest()
        self._due[number] = now + seconds * random.uniform(0.7, 1.3)


def run_scripts(loopback: str) -> None:
    """Never returns. It calls nothing but `loopback`, and signs for the name that the site goes by."""
    # A context with no certificates saves loading them for each client, and nothing here uses TLS.
    plain = {"trust_env": False, "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}
    headers = {"X-Forwarded-Proto": "https"} if settings.SECURE_SSL_REDIRECT else {}
    troupe = Troupe(settings.PUBLIC_URL or loopback, base_url=f"{loopback}/api/v1/", headers=headers, **plain)
    request_started.connect(troupe.note_request)
    told = set()
    while True:
        time.sleep(_SECONDS_BETWEEN_TURNS)
        try:
            with reconnecting():
                troupe.act(time.monotonic())
        except (Failure, Refused, Gone) as refusal:
            if str(refusal) not in told:
                told.add(str(refusal))
                logger.warning("A script of the demo was refused, and will try again: %s", refusal)
        except Exception:
            logger.exception("A script of the demo failed, and will try again")
            time.sleep(_SECONDS_AFTER_TROUBLE)
