"""Everyone in this process who watches one project, or the site. A gallery listens and looks once for them all.

An announcement is only a reason to look: what is sent, and who is shown out, is decided from the database. So a lost
one costs a beat at most.
"""

import asyncio
import contextvars
import logging
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple, Protocol
from uuid import UUID

from channels.layers import get_channel_layer

from apps.accounts.sessions import live_sessions
from apps.dashboard.marks import project_mark, site_mark
from apps.hives.database import in_database
from apps.projects.access import TEAM
from apps.projects.announcements import SITE_GROUP, door_group, project_group
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects

logger = logging.getLogger(__name__)

BEAT_SECONDS = 10
SHOWN_OUT = 4403
# A page takes a silence longer than the longest pause and a beat for a broken socket.
_LEAST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.3, 30
# Each word sends every watcher to fetch a fragment, so a crowd is told less often.
_FETCHES_A_SECOND = 50


class Ticket(NamedTuple):
    """As whom someone came in. A visitor has no session and no part."""

    session: str | None = None
    part: str = ""


class Watcher(Protocol):
    ticket: Ticket

    async def tell(self, mark: str) -> None: ...
    async def hang_up(self, code: int | None = None) -> None: ...


def look(project_id: UUID | None, tickets: Collection[Ticket]) -> tuple[str, set[Ticket]]:
    """The mark, and the tickets that still hold. It takes the same few queries for any crowd."""
    if project_id is None:
        return site_mark(), set(tickets)
    if (project := Project.objects.filter(id=project_id).first()) is None:
        return "", set()
    accounts = live_sessions({ticket.session for ticket in tickets if ticket.session})
    with in_projects(project_id):
        parts = dict(Membership.objects.filter(user__in=accounts.values()).values_list("user", "role"))
    current = {Ticket(), *(Ticket(session, parts.get(account, "")) for session, account in accounts.items())}
    return project_mark(project), {ticket for ticket in current if project.is_listed or ticket.part in TEAM}


class Gallery:
    def __init__(self, project_id: UUID | None) -> None:
        self._project_id = project_id
        self._groups = [project_group(project_id), door_group(project_id)] if project_id else [SITE_GROUP]
        self._watchers: set[Watcher] = set()
        self._woken, self._hurried = asyncio.Event(), asyncio.Event()
        # It outlives the socket that began it, and must not keep that socket's context.
        self._life = asyncio.create_task(self._live(), context=contextvars.Context())

    def enter(self, watcher: Watcher) -> None:
        self._watchers.add(watcher)
        self._woken.set()

    def leave(self, watcher: Watcher) -> None:
        self._watchers.discard(watcher)
        if not self._watchers:
            self._woken.set()

    async def _live(self) -> None:
        layer, channel = get_channel_layer(), None
        try:
            channel = await layer.new_channel()
            await self._subscribe(channel)
            async with asyncio.TaskGroup() as tasks:
                listening = tasks.create_task(self._listen(channel))
                while self._watchers:
                    await self._turn(channel)
                del _galleries[self._project_id]
                listening.cancel()
        except Exception:
            # Its pages reconnect to a new gallery, and catch up there.
            logger.exception("The gallery of %s failed", self._project_id or "the site")
            if _galleries.get(self._project_id) is self:
                del _galleries[self._project_id]
            for watcher in list(self._watchers):
                await watcher.hang_up()
        for group in self._groups if channel else ():
            await layer.group_discard(group, channel)

    async def _subscribe(self, channel: str) -> None:
        for group in self._groups:
            await get_channel_layer().group_add(group, channel)

    async def _listen(self, channel: str) -> None:
        while True:
            if (await get_channel_layer().receive(channel))["type"] == "door":
                self._hurried.set()
            self._woken.set()

    async def _turn(self, channel: str) -> None:
        if not await _within(BEAT_SECONDS, self._woken):
            # The memory layer forgets a member of a group after a day.
            await self._subscribe(channel)
        self._woken.clear()
        self._hurried.clear()
        if not (watchers := list(self._watchers)):
            return
        mark, welcome = await in_database(look, self._project_id, {watcher.ticket for watcher in watchers})
        for watcher in watchers:
            if watcher.ticket in welcome:
                await watcher.tell(mark)
            else:
                self._watchers.discard(watcher)
                await watcher.hang_up(SHOWN_OUT)
        pause = min(max(_LEAST_PAUSE_SECONDS, len(watchers) / _FETCHES_A_SECOND), _LONGEST_PAUSE_SECONDS)
        await _within(pause, self._hurried)


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()


_galleries: dict[UUID | None, Gallery] = {}


def gallery_for(project_id: UUID | None) -> Gallery:
    """With no project, the site's. Enter it before awaiting anything, because an empty gallery closes."""
    if project_id not in _galleries:
        _galleries[project_id] = Gallery(project_id)
    return _galleries[project_id]
