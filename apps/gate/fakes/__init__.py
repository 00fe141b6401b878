"""What examples run against in place of microphones, mail and the internet."""

from apps.gate.fakes.base import Fake
from apps.gate.fakes.email import Mailboxes
from apps.gate.fakes.files import Files
from apps.gate.fakes.games import Loudspeaker
from apps.gate.fakes.outside import Senders, Services
from apps.gate.fakes.storage import BrowserStore
from apps.gate.fakes.voice import VoiceFake

FAKES: dict[str, type[Fake]] = {
    "games": Loudspeaker,
    "storage": BrowserStore,
    "email": Mailboxes,
    "files": Files,
    "http": Services,
    "webhooks": Senders,
    "voice": VoiceFake,
}
"""By permission."""
