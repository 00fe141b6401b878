"""All the tabs that one process holds open on one Hive.

One coroutine does everything for a room, in order, so its audience always stands at one version of the Hive. It
follows announcements from the channel layer; after a gap, or when it needs records, it catches up from the database.
"""

import asyncio
import json
import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from channels.layers import get_channel_layer

from apps.formats.files import Json
from apps.hives import presence
from apps.hives.access import still_welcome
from apps.hives.commits import group_of, now_ms
from apps.hives.database import in_database
from apps.hives.models import Announcement, Hive, Notification
from apps.hives.quotas import Meter
from apps.hives.storage import DatabaseStorage, snapshot
from apps.projects.announcements import door_group
from apps.runtime.audience import Audience, Viewer
from apps.runtime.program import Program
from apps.runtime.storage import Change, Message, Row

logger = logging.getLogger(__name__)

_HEARTBEAT_SECONDS = 5
_BEATS_PER_TICK = 3
_KEPT_NOTIFICATIONS = 50
# Reading feeds may take this many seconds of processor time in each span. Past that the room reads less often.
_READING_SECONDS, _READING_SPAN = 1, 10
RELOAD = {"reload": True}


class Socket(Protocol):
    async def send(self, text_data: str) -> None: ...

    async def hang_up(self) -> None: ...


@dataclass
class Seat:
    socket: Socket
    presence_id: int | None
    since: int | None
    """The version that the tab last heard of, until it has been sent what it missed."""
    session: str | None
    """The key of the session that signed its person in."""
    real_user: Json
    """Who was let in. A persona's own role may be too low to open the preview."""


_rooms: dict[tuple[int, int], "Room"] = {}


def room_for(hive: Hive, program: Program) -> "Room":
    """The project must be in scope: the room's coroutines inherit it."""
    key = hive.id, hive.release_id
    if key not in _rooms:
        _rooms[key] = Room(hive, program)
    return _rooms[key]


def _frames(updates: list[tuple[Viewer, Json]], version: int) -> Iterator[tuple[Viewer, str]]:
    """Tabs that share a feed share its patch, so most frames are encoded once for all of them."""
    encoded: dict[tuple[object, ...], str] = {}
    for viewer, update in updates:
        parts = (*((name, id(patch)) for name, patch in update["feeds"].items()), *map(id, update["messages"]))
        if parts not in encoded:
            encoded[parts] = json.dumps(update | {"version": version})
        yield viewer, encoded[parts]


class Room:
    def __init__(self, hive: Hive, program: Program) -> None:
        self._hive, self._version = hive, hive.version
        self._groups = [group_of(hive.id), door_group(hive.project_id)]
        self._audience = Audience(program.bundle)
        self._seats: dict[Viewer, Seat] = {}
        self._jobs: list[Callable[[], None]] = []
        self._pages: dict[Viewer, tuple[Json, int]] = {}
        self._reading = Meter(_READING_SECONDS, _READING_SPAN)
        self._woken = asyncio.Event()
        self._behind = True
        self._replaced = False
        self._alarm_set = False
        self._task = asyncio.create_task(self._live())

    def enter(self, viewer: Viewer, seat: Seat) -> None:
        self._seats[viewer] = seat

    def watch(self, viewer: Viewer, page: Json, asked: int) -> None:
        """Only a tab's latest page state is answered."""
        self._pages[viewer] = page, asked
        self._woken.set()

    def leave(self, viewer: Viewer) -> None:
        self._seats.pop(viewer, None)
        self._pages.pop(viewer, None)
        self._queue(partial(self._audience.leave, viewer))

    def _queue(self, job: Callable[[], None]) -> None:
        self._jobs.append(job)
        self._woken.set()

    async def _live(self) -> None:
        layer, channel = get_channel_layer(), None
        try:
            channel = await layer.new_channel()
            await self._subscribe(channel)
            async with asyncio.TaskGroup() as tasks:
                helpers = [tasks.create_task(self._listen(channel)), tasks.create_task(self._beat(channel))]
                while self._seats:
                    await self._woken.wait()
                    await self._turn()
                self._close()
                for helper in helpers:
                    helper.cancel()
        except Exception:
            # Its tabs reconnect to a new room, and catch up there.
            logger.exception("The room of Hive %s failed", self._hive.id)
            self._close()
            for seat in list(self._seats.values()):
                await seat.socket.hang_up()
        for group in self._groups if channel else ():
            await layer.group_discard(group, channel)

    async def _subscribe(self, channel: str) -> None:
        for group in self._groups:
            await get_channel_layer().group_add(group, channel)

    def _close(self) -> None:
        key = self._hive.id, self._hive.release_id
        if _rooms.get(key) is self:
            del _rooms[key]

    async def _listen(self, channel: str) -> None:
        while True:
            event = await get_channel_layer().receive(channel)
            if event["type"] == "subscribed":
                # Whatever was announced while the layer was not listening is lost.
                self._queue(partial(setattr, self, "_behind", True))
            elif event["type"] == "door":
                await self._show_out_the_unwelcome()
            else:
                self._queue(partial(self._hear, *json.loads(event["text"])))

    async def _beat(self, channel: str) -> None:
        """Notices commits whose announcement was lost, moves the feeds' clock, and vouches for the open tabs."""
        while True:
            for _beat in range(_BEATS_PER_TICK):
                await asyncio.sleep(_HEARTBEAT_SECONDS)
                self._queue(partial(setattr, self, "_behind", True))
                await self._show_out_the_unwelcome()
            self._queue(self._audience.tick)
            await self._subscribe(channel)
            if tabs := [seat.presence_id for seat in self._seats.values() if seat.presence_id]:
                await in_database(presence.keep_until, tabs, presence.LEASE)

    async def _show_out_the_unwelcome(self) -> None:
        """A socket outlives signing out, removal from the project, and a narrowing of who may open the app."""
        seats = list(self._seats.items())
        welcome = await in_database(still_welcome, self._hive, [(seat.real_user, seat.session) for _, seat in seats])
        for (viewer, seat), stays in zip(seats, welcome, strict=True):
            if not stays:
                self.leave(viewer)
                await seat.socket.send(json.dumps(RELOAD))
                await seat.socket.hang_up()

    def _hear(self, version: int, release: int, changes: Json, messages: Json) -> None:
        if release != self._hive.release_id or version > self._version + 1:
            self._behind = True
        elif version == self._version + 1:
            self._apply(version, changes, messages)

    def _apply(self, version: int, changes: Json, messages: Json) -> None:
        if changes is not None:
            changes = [Change(name, before and Row(*before), after and Row(*after)) for name, before, after in changes]
        self._audience.apply(changes, [Message(*each) for each in messages])
        self._version = version

    async def _turn(self) -> None:
        self._woken.clear()
        jobs, self._jobs = self._jobs, []
        for job in jobs:
            job()
        if self._pages and self._may_read_pages():
            pages, self._pages = self._pages, {}
            for viewer, (page, asked) in pages.items():
                self._audience.watch(viewer, page, asked)
        if self._behind or self._audience.needs_records:
            await asyncio.sleep(self._reading.rest(time.monotonic()))
            self._reading.spend(await in_database(self._timed_catch_up, dict(self._seats)), time.monotonic())
        if self._replaced:
            for seat in list(self._seats.values()):
                await seat.socket.send(json.dumps(RELOAD))
            return
        for viewer, frame in _frames(self._audience.take_updates(), self._version):
            if viewer in self._seats:
                await self._seats[viewer].socket.send(frame)

    def _may_read_pages(self) -> bool:
        """While new page states wait for the room's share, commits still reach everyone."""
        if (rest := self._reading.rest(time.monotonic())) and not self._alarm_set:
            self._alarm_set = True
            asyncio.get_running_loop().call_later(rest, self._queue, partial(setattr, self, "_alarm_set", False))
        return not rest

    def _timed_catch_up(self, seats: dict[Viewer, Seat]) -> float:
        began = time.thread_time()
        self._catch_up(seats)
        return time.thread_time() - began

    def _catch_up(self, seats: dict[Viewer, Seat]) -> None:
        with snapshot():
            hive = Hive.objects.filter(id=self._hive.id, release=self._hive.release_id).first()
            self._behind, self._replaced = False, hive is None
            if hive is None:
                return
            announced = Announcement.objects.filter(hive=hive.id).order_by("version")
            if hive.version > self._version:
                for row in announced.filter(version__gt=self._version).values_list("version", "changes", "messages"):
                    self._apply(row[0], row[1] if row[0] == self._version + 1 else None, row[2])
            if hive.version > self._version:
                self._apply(hive.version, None, [])
            for viewer, seat in seats.items():
                if seat.since is not None and viewer in self._audience.viewers:
                    viewer.messages = self._missed(viewer, seat.since)
                    seat.since = None
            self._audience.refresh(DatabaseStorage(hive), now_ms())

    def _missed(self, viewer: Viewer, since: int) -> list[Json]:
        kept = Notification.objects.filter(hive=self._hive.id, to__in=viewer.addresses).order_by("-id")
        bodies = list(kept.values_list("body", flat=True)[:_KEPT_NOTIFICATIONS])[::-1]
        announced = Announcement.objects.filter(hive=self._hive.id, version__gt=since).order_by("version")
        for messages in announced.values_list("messages", flat=True).iterator() if since < self._version else ():
            bodies += [body for to, body in messages if to in viewer.addresses and body["kind"] != "notification"]
        return bodies
