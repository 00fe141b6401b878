"""The capabilities that an owner can permit. docs/developing.md says what each is made of."""

from apps.formats.capabilities.base import Capability
from apps.formats.capabilities.crypto import Crypto
from apps.formats.capabilities.email import Email
from apps.formats.capabilities.files import Uploads
from apps.formats.capabilities.games import Games
from apps.formats.capabilities.outside import Http, Webhooks
from apps.formats.capabilities.storage import BrowserStorage
from apps.formats.capabilities.voice import Voice
from apps.formats.files import Json

RESULT = "__Result__"

CAPABILITIES: dict[str, Capability] = {
    each.permission: each() for each in (Voice, Uploads, Http, Webhooks, Email, Crypto, Games, BrowserStorage)
}
CALLS = {alias: call for each in CAPABILITIES.values() for alias, call in each.calls.items()}
PERMISSION_FOR = {name: key for key, each in CAPABILITIES.items() for name in (*each.calls, *each.verbs)}
"""By the name of a System Bee, or of a verb in an example."""


def gathered(attribute: str) -> dict[str, Json]:
    """One of the capabilities' tables, for all of them together."""
    return {name: value for each in CAPABILITIES.values() for name, value in getattr(each, attribute).items()}
