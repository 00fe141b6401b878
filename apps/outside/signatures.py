"""How each sender signs its webhooks. All use HMAC-SHA256 over the body as it was sent.

A message is known again only by what its signature covers. GitHub's and Shopify's ids are in headers that it does not.
"""

import hmac
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from typing import NamedTuple

from apps.wording import english

TOLERANCE_SECONDS = 300
_PREFIX = "whsec_"
_SHORTEST_DECODED = 16

Headers = Mapping[str, str]


class Unsigned(Exception):
    """Its text is for the owner."""


class _Claim(NamedTuple):
    offered: list[str]
    expected: str
    time: str | None = None
    id: str = ""


def _mac(key: bytes, before: str, body: bytes) -> bytes:
    return hmac.digest(key, before.encode() + body, "sha256")


def _stripe(secret: str, headers: Headers, body: bytes) -> _Claim:
    pairs = [each.strip().partition("=")[::2] for each in headers.get("Stripe-Signature", "").split(",")]
    time = dict(pairs).get("t", "")
    return _Claim([text for name, text in pairs if name == "v1"], _mac(secret.encode(), f"{time}.", body).hex(), time)


def _github(secret: str, headers: Headers, body: bytes) -> _Claim:
    return _Claim([headers.get("X-Hub-Signature-256", "")], f"sha256={_mac(secret.encode(), '', body).hex()}")


def _shopify(secret: str, headers: Headers, body: bytes) -> _Claim:
    return _Claim([headers.get("X-Shopify-Hmac-SHA256", "")], b64encode(_mac(secret.encode(), "", body)).decode())


def _decoded(secret: str) -> bytes:
    try:
        return b64decode(secret.rpartition(_PREFIX)[2] + "==")
    except ValueError:
        return b""


def _standard(secret: str, headers: Headers, body: bytes) -> _Claim:
    brand = "webhook" if "webhook-id" in headers else "svix"
    name, time, offered = (headers.get(f"{brand}-{part}", "") for part in ("id", "timestamp", "signature"))
    expected = b64encode(_mac(_decoded(secret), f"{name}.{time}.", body)).decode()
    return _Claim(offered.split(), f"v1,{expected}", time, name)


_SCHEMES: dict[str, Callable[[str, Headers, bytes], _Claim]] = {
    "stripe": _stripe,
    "github": _github,
    "shopify": _shopify,
    "standard": _standard,
}


def is_usable(signer: str, secret: str) -> bool:
    if signer == "standard":
        return _PREFIX in secret and len(_decoded(secret)) >= _SHORTEST_DECODED
    return signer != "stripe" or secret.startswith(_PREFIX)


def verify(signer: str, secret: str, headers: Headers, body: bytes, now: float) -> str:
    """Returns the id that was signed beside the body, if the scheme has one. `now` is in seconds."""
    claim = _SCHEMES[signer](secret, headers, body)
    if not any(each.isascii() and hmac.compare_digest(each, claim.expected) for each in claim.offered):
        raise Unsigned(english("A message was not signed with your secret. If you expected one, enter it again."))
    if claim.time is not None and not (
        re.fullmatch("[0-9]{1,12}", claim.time) and abs(now - int(claim.time)) <= TOLERANCE_SECONDS
    ):
        raise Unsigned(english("A message was over five minutes old. If this repeats, check the server's clock."))
    return claim.id
