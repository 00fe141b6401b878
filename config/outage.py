"""Everything sent through Redis is a hint, which is better dropped than waited for."""

import logging
import time

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 1
_SHORTEST_PAUSE_SECONDS = 0.25


class Outage:
    """After a failure nothing is tried for four times as long as it took, so a silent server holds few threads up."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._until = 0.0

    @property
    def is_on(self) -> bool:
        return time.monotonic() < self._until

    def note_failure(self, error: BaseException, *, began: float) -> None:
        if not self._until:
            logger.warning("%s until Redis is back: %s", self._what, error)
        now = time.monotonic()
        self._until = now + max(_SHORTEST_PAUSE_SECONDS, 4 * min(now - began, TIMEOUT_SECONDS))

    def note_success(self) -> None:
        self._until = 0.0
