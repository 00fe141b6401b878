"""What lets Celery and Channels share one process with no Redis, and without polling."""

import asyncio
import threading
import time
from queue import Empty
from typing import Any

from channels.layers import InMemoryChannelLayer
from kombu.transport import memory

_published = threading.Event()


class _WakingChannel(memory.Channel):
    def _put(self, queue: str, message: Any, **options: Any) -> None:
        super()._put(queue, message, **options)
        _published.set()


class WakingTransport(memory.Transport):
    """The memory broker, for one consuming worker. Stock, it looks for messages once a second."""

    Channel = _WakingChannel

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:
        _published.clear()
        try:
            self.cycle.get(self._deliver, timeout=timeout)
        except Empty:
            _published.wait(timeout)
            # Celery's loop takes this as "nothing yet", does its housekeeping and asks again.
            raise TimeoutError from None


class ThreadSafeLayer(InMemoryChannelLayer):
    """The memory layer. Stock, a send from another thread does not wake the loop that is listening."""

    _loop: asyncio.AbstractEventLoop | None = None
    _cleaned = 0.0

    async def new_channel(self, prefix: str = "specific.") -> str:
        self._loop = asyncio.get_running_loop()
        return str(await super().new_channel(prefix))

    async def group_send(self, group: str, message: dict[str, Any]) -> None:
        if self._loop is not None and not self._loop.is_closed():
            asyncio.run_coroutine_threadsafe(super().group_send(group, message), self._loop)

    def _clean_expired(self) -> None:
        """It walks every channel, so once a second is enough."""
        if time.monotonic() - self._cleaned > 1:
            self._cleaned = time.monotonic()
            super()._clean_expired()
