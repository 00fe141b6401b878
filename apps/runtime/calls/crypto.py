"""`crypto.*`. Every key is derived from the Hive's own, which never enters the guest. No Dance picks a nonce."""

import base64
import hashlib
import hmac

from nacl.exceptions import CryptoError
from nacl.secret import SecretBox

from apps.formats.files import Json
from apps.runtime.calls.base import Calling, Handler
from apps.runtime.refusal import Refusal
from apps.wording import english

# Thirty-two, so that each is as likely as the next. None looks like another.
_SYMBOLS = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"
_USUAL_LENGTH = 26


def _bytes(text: str) -> bytes:
    """JavaScript's text may hold half a surrogate pair."""
    return text.encode(errors="surrogatepass")


def _random(calling: Calling, size: int) -> bytes:
    """From the segment's entropy, so that examples and replays repeat."""
    return hashlib.shake_256(f"{calling.new_id()}{calling.new_id()}".encode()).digest(size)


def _key(calling: Calling, purpose: bytes) -> bytes:
    return hashlib.blake2b(purpose, key=calling.overlay.base.key, digest_size=32).digest()


def _signature(calling: Calling, text: str) -> str:
    return hmac.new(_key(calling, b"sign"), _bytes(text), "sha256").hexdigest()


def token(calling: Calling, given: Json) -> Json:
    drawn = _random(calling, int(given.get("length", _USUAL_LENGTH)))
    return {"token": "".join(_SYMBOLS[byte % len(_SYMBOLS)] for byte in drawn)}


def hash_text(_calling: Calling, given: Json) -> Json:
    return {"hash": hashlib.sha256(_bytes(given["text"])).hexdigest()}


def sign(calling: Calling, given: Json) -> Json:
    return {"signature": _signature(calling, given["text"])}


def verify(calling: Calling, given: Json) -> Json:
    if not hmac.compare_digest(_bytes(given["signature"]), _bytes(_signature(calling, given["text"]))):
        raise _invalid()
    return {}


def seal(calling: Calling, given: Json) -> Json:
    sealed = SecretBox(_key(calling, b"seal")).encrypt(_bytes(given["text"]), _random(calling, SecretBox.NONCE_SIZE))
    return {"sealed": base64.urlsafe_b64encode(sealed).decode()}


def open_sealed(calling: Calling, given: Json) -> Json:
    try:
        sealed = base64.urlsafe_b64decode(given["sealed"])
        opened = SecretBox(_key(calling, b"seal")).decrypt(sealed)
    except (CryptoError, ValueError):
        raise _invalid() from None
    # Decoding forgives stray characters, which would let a voucher that was used come back under another spelling.
    if base64.urlsafe_b64encode(sealed).decode() != given["sealed"]:
        raise _invalid()
    return {"text": opened.decode(errors="surrogatepass")}


def _invalid() -> Refusal:
    return Refusal("invalid", english("That code is not one of this app's. Check that it was copied whole."))


HANDLERS: dict[str, Handler] = {
    "crypto.token": token,
    "crypto.hash": hash_text,
    "crypto.sign": sign,
    "crypto.verify": verify,
    "crypto.seal": seal,
    "crypto.open": open_sealed,
}
