"""The channel layer on Redis pub/sub. Stock, it fails whoever joins a group or sends while Redis is away.

Messages can be lost. So whenever a subscription begins or resumes, the group's channels get `{"type": "subscribed"}`,
and should then look in the database for what they missed.
"""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Any

from channels_redis.pubsub import RedisPubSubChannelLayer, RedisPubSubLoopLayer
from redis import RedisError
from redis.asyncio import Connection, ConnectionPool

from config.outage import TIMEOUT_SECONDS, Outage

logger = logging.getLogger(__name__)

_PING_SECONDS = 5
_PAUSE_SECONDS = 0.25

_outage = Outage("Changes are not announced")


def _is_cancelled() -> bool:
    """Python 3.11 can lose a cancellation: in redis-py's `wait_for`, and behind an error in a task group."""
    task = asyncio.current_task()
    return bool(task and task.cancelling())


class _Link:
    """One event loop's two connections: one to publish, and one that listens."""

    def __init__(self, url: str, layer: Any) -> None:
        self._layer = layer
        self._pool = ConnectionPool.from_url(url, socket_connect_timeout=TIMEOUT_SECONDS, protocol=2)
        self._publisher, self._publishing = self._connection(TIMEOUT_SECONDS), asyncio.Lock()
        self._wanted: set[str] = set()
        self._changed = asyncio.Event()
        self._listening: asyncio.Task[None] | None = None

    def _connection(self, timeout: float) -> Connection:
        connection: Connection = self._pool.make_connection()  # type: ignore[no-untyped-call]
        connection.socket_timeout = timeout
        return connection

    async def publish(self, name: str, message: bytes) -> None:
        async with self._publishing:
            if _outage.is_on:
                return
            began = time.monotonic()
            try:
                if self._publisher.is_connected:
                    # It may be left over from before a restart, which says nothing about Redis now.
                    with suppress(RedisError, OSError):
                        await self._send(name, message)
                        return
                await self._send(name, message)
            except (RedisError, OSError) as error:
                _outage.note_failure(error, began=began)

    async def _send(self, name: str, message: bytes) -> None:
        await self._publisher.send_command("PUBLISH", name, message)
        await self._publisher.read_response()
        _outage.note_success()

    async def subscribe(self, name: str) -> None:
        self._listening = self._listening or asyncio.create_task(self._listen())
        self._wanted.add(name)
        self._changed.set()

    async def unsubscribe(self, name: str) -> None:
        self._wanted.discard(name)
        self._changed.set()

    async def flush(self) -> None:
        if self._listening:
            self._listening.cancel()
        self._listening, self._wanted = None, set()
        await self._publisher.disconnect()

    async def _listen(self) -> None:
        while not _is_cancelled():
            connection = self._connection(_PING_SECONDS * 3)
            try:
                await connection.connect()  # type: ignore[no-untyped-call]
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._keep_subscribed(connection))
                    while True:
                        self._hear(await connection.read_response())
            except* (RedisError, OSError):
                pass
            except* Exception:
                logger.exception("The listener on Redis failed")
            finally:
                await connection.disconnect(nowait=True)
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _keep_subscribed(self, connection: Connection) -> None:
        subscribed: set[str] = set()
        while not _is_cancelled():
            self._changed.clear()
            added, dropped, subscribed = self._wanted - subscribed, subscribed - self._wanted, set(self._wanted)
            for command, names in [("SUBSCRIBE", added), ("UNSUBSCRIBE", dropped)]:
                if names:
                    await connection.send_command(command, *names)
            # The answers keep the reader from timing out, unless Redis has gone without a word.
            await connection.send_command("PING")
            with suppress(TimeoutError):
                async with asyncio.timeout(_PING_SECONDS):
                    await self._changed.wait()

    def _hear(self, reply: Any) -> None:
        match reply:
            case [b"message", name, message]:
                receivers = self._layer.groups.get(name.decode(), [name.decode()])
            case [b"subscribe", name, _count]:
                receivers = self._layer.groups.get(name.decode(), [])
                message = self._layer.channel_layer.serialize({"type": "subscribed"})
            case _:
                return
        for receiver in receivers:
            if receiver in self._layer.channels:
                self._layer.channels[receiver].put_nowait(message)


class RedisLayer(RedisPubSubChannelLayer):
    def __init__(self, url: str) -> None:
        super().__init__()
        self._url = url

    def _get_layer(self) -> Any:
        loop = asyncio.get_running_loop()
        if loop not in self._layers:
            # Pub/sub ignores database numbers, and two installations may share a Redis.
            number = ConnectionPool.from_url(self._url).connection_kwargs.get("db", 0)
            layer = RedisPubSubLoopLayer([self._url], prefix=f"waggle{number}", channel_layer=self)
            layer._shards = [_Link(self._url, layer)]
            self._layers[loop] = layer
        return self._layers[loop]
