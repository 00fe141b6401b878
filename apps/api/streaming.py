"""Server-sent events. While it waits, a stream holds no thread and no connection to the database."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from channels.layers import get_channel_layer
from django.db import Error
from django.http import StreamingHttpResponse

from apps.api.following import Follower
from apps.hives.database import in_database

BEAT_SECONDS = 15.0
"""It looks this often even if nothing is announced, and says something so that proxies keep it open."""
# Shorter than the day for which a channel layer remembers who is in a group. A reader then reconnects.
LIFE_SECONDS = 12 * 3600


@asynccontextmanager
async def _hearing(group: str) -> AsyncIterator[asyncio.Event]:
    layer, heard = get_channel_layer(), asyncio.Event()
    channel = await layer.new_channel()

    async def listen() -> None:
        """A task of its own, because Redis's layer forgets a channel whose `receive` is cancelled."""
        while True:
            await layer.receive(channel)
            heard.set()

    await layer.group_add(group, channel)
    listener = asyncio.create_task(listen())
    try:
        yield heard
    finally:
        listener.cancel()
        await layer.group_discard(group, channel)


async def _messages(follower: Follower, opening: str) -> AsyncIterator[str]:
    yield opening
    ends, spoke = time.monotonic() + LIFE_SECONDS, time.monotonic()
    async with _hearing(follower.group) as heard:
        while not follower.has_ended and time.monotonic() < ends:
            heard.clear()
            try:
                news = await in_database(follower.look)
            except Error:
                # The reader reconnects, and resumes once the database is back.
                return
            if news or time.monotonic() >= spoke + BEAT_SECONDS:
                yield news or ": still here\n\n"
                spoke = time.monotonic()
            if not follower.has_more and not follower.has_ended:
                await asyncio.sleep(follower.pause)
                with suppress(TimeoutError):
                    await asyncio.wait_for(heard.wait(), spoke + BEAT_SECONDS - time.monotonic())


def event_stream(follower: Follower) -> StreamingHttpResponse:
    messages = _messages(follower, follower.opening() + follower.look())
    # nginx would otherwise hold messages back until it had a buffer full.
    return StreamingHttpResponse(messages, "text/event-stream", headers={"X-Accel-Buffering": "no"})
