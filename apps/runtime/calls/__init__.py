"""The server's half of each System Bee that needs a permission."""

from apps.runtime.calls import crypto, email, outside, voice
from apps.runtime.calls.base import Handler

HANDLERS: dict[str, Handler] = {
    **crypto.HANDLERS,
    **email.HANDLERS,
    **outside.HANDLERS,
    **voice.HANDLERS,
}
