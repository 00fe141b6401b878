"""A live page's socket. It only sends marks: the page fetches what it shows, under the same rules as any page."""

import json
import time
from contextlib import suppress
from uuid import UUID

from autobahn.exception import Disconnected
from django.http import Http404

from apps.dashboard.galleries import BEAT_SECONDS, Gallery, Ticket, gallery_for
from apps.hives.database import in_database
from apps.hives.sockets import BAD_FRAME, GroupedConsumer
from apps.projects.access import access_project, part_in


class WatchConsumer(GroupedConsumer):
    ticket = Ticket()
    gallery: Gallery | None = None
    mark, told = "", 0.0

    async def connect(self) -> None:
        slug = self.scope["url_route"]["kwargs"].get("slug")
        try:
            project_id = await in_database(self._admit, slug) if slug else None
        except Http404:
            await self.close()
            return
        await self.accept()
        self.gallery = gallery_for(project_id)
        self.gallery.enter(self)

    def _admit(self, slug: str) -> UUID:
        user = self.scope["user"]
        project = access_project(user, slug)
        if user.is_authenticated:
            self.ticket = Ticket(self.scope["session"].session_key, part_in(user, project))
        return project.id

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        await self.hang_up(BAD_FRAME)

    async def tell(self, mark: str) -> None:
        """The same mark is sent again about once a beat, by which the page knows that the socket still works."""
        if mark != self.mark or time.monotonic() - self.told > BEAT_SECONDS / 2:
            self.mark, self.told = mark, time.monotonic()
            await self.send(json.dumps({"mark": mark}))

    async def hang_up(self, code: int | None = None) -> None:
        with suppress(Disconnected):
            await self.close(code)

    async def leave(self) -> None:
        if self.gallery:
            self.gallery.leave(self)
