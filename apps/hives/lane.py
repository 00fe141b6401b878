"""Whose turn it is among one worker process's threads."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from apps.hives.inbox import ask_for_drain
from apps.hives.models import Hive

# The lane idles after each turn, so that its Hives together take a third of a core, and not all of one.
_REST_PER_SECOND = 2
_LONGEST_REST_SECONDS = 0.5


class Lane:
    """Holds one Hive at a time. Others do not wait in a thread: each gets a new hint when its turn comes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._taken = False
        self._queue: dict[int, Hive] = {}

    @contextmanager
    def entered_by(self, hive: Hive) -> Iterator[bool]:
        """Gives whether the Hive got in."""
        with self._lock:
            free = not self._taken
            if free:
                self._taken = True
                self._queue.pop(hive.id, None)
            else:
                self._queue[hive.id] = hive
        began = time.thread_time()
        try:
            yield free
        finally:
            if free:
                time.sleep(min((time.thread_time() - began) * _REST_PER_SECOND, _LONGEST_REST_SECONDS))
                self._leave()

    def _leave(self) -> None:
        with self._lock:
            self._taken = False
            following = self._queue.pop(next(iter(self._queue))) if self._queue else None
        if following:
            ask_for_drain(following)
