"""A live page's socket. It only sends marks: the page fetches what it shows, under the same rules as any page."""

import json
import time
from contextlib import suppress
from typing import Any
from uuid import UUID

from autobahn.exception import Disconnected
from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.http import Http404

from apps.dashboard.galleries import BEAT_SECONDS, Gallery, Ticket, gallery_for
from apps.hives.database import in_database
from apps.projects.access import access_project, part_in

_BAD_FRAME = 4400


class WatchConsumer(AsyncWebsocketConsumer):
    # The gallery listens on the channel layer, once for all its watchers.
    channel_layer_alias = None

    ticket = Ticket()
    gallery: Gallery | None = None
    mark, told = "", 0.0

    async def __call__(self, *arguments: Any) -> None:
        """Channels skips `disconnect` when a handler raises."""
        try:
            await super().__call__(*arguments)
        finally:
            if self.gallery:
                self.gallery.leave(self)

    async def dispatch(self, message: dict[str, Any]) -> None:
        """Channels would first go to another thread to close connections that this one never opens."""
        await getattr(self, get_handler_name(message))(message)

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
        await self.hang_up(_BAD_FRAME)

    async def tell(self, mark: str) -> None:
        """The same mark is sent again about once a beat, by which the page knows that the socket still works."""
        if mark != self.mark or time.monotonic() - self.told > BEAT_SECONDS / 2:
            self.mark, self.told = mark, time.monotonic()
            # Daphne raises for a socket that is closing, which would bring down the gallery.
            with suppress(Disconnected):
                await self.send(json.dumps({"mark": mark}))

    async def hang_up(self, code: int | None = None) -> None:
        with suppress(Disconnected):
            await self.close(code)
