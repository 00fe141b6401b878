from typing import TYPE_CHECKING

from apps.formats.capabilities.base import Call, Capability
from apps.formats.files import Json
from apps.formats.honey import STRING, record
from apps.wording import _

if TYPE_CHECKING:
    from apps.formats.app import App

# Sealed, the longest text still fits in one Honey.
_TEXT: Json = {"type": "string", "maxLength": 10_000}
_LENGTH: Json = {"type": "integer", "minimum": 4, "maximum": 64}


class Crypto(Capability):
    permission = "crypto"
    title = "Crypto"
    calls = {
        "crypto.token": Call("server", record(length=_LENGTH) | {"required": []}, record(token=STRING)),
        "crypto.hash": Call("server", record(text=_TEXT), record(hash=STRING)),
        "crypto.sign": Call("server", record(text=_TEXT), record(signature=STRING)),
        "crypto.verify": Call("server", record(text=_TEXT, signature=STRING)),
        "crypto.seal": Call("server", record(text=_TEXT), record(sealed=STRING)),
        "crypto.open": Call("server", record(sealed=STRING), record(text=STRING)),
    }

    def sentences(self, app: "App") -> list[str]:
        return [_("The app may make secret codes, and sign or lock up text with a key that Waggle keeps for it.")]
