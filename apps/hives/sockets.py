from contextlib import suppress
from typing import Any

from autobahn.exception import Disconnected
from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer

BAD_FRAME = 4400


class GroupedConsumer(AsyncWebsocketConsumer):
    """A socket in a room or a gallery, which listens on the channel layer once for all its sockets."""

    channel_layer_alias = None

    async def __call__(self, *arguments: Any) -> None:
        """Channels skips `disconnect` when a handler raises, and the socket's place would stay taken."""
        try:
            await super().__call__(*arguments)
        finally:
            await self.leave()

    async def dispatch(self, message: dict[str, Any]) -> None:
        """Channels would first go to another thread to close connections that this one never opens."""
        await getattr(self, get_handler_name(message))(message)

    async def send(self, text_data: str) -> None:
        """Daphne raises for a socket that is closing, which would bring down whatever it shares with others."""
        with suppress(Disconnected):
            await super().send(text_data)

    async def leave(self) -> None:
        raise NotImplementedError
