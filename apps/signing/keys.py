"""Hybrid keys: Ed25519 and ML-DSA-65 from one seed. A signature holds only if both halves do.

Both halves sign one message, which names the scheme, the key, the site and the purpose. The Ed25519 half also signs
the other half, so halves of two signatures cannot be joined. static/signing/keys.js does the same in a browser.
"""

import base64
import hashlib
import hmac
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA65PrivateKey, MLDSA65PublicKey
from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey, VerifyKey

SCHEME = "waggle-ed25519-mldsa65-1"
SEED_BYTES = 32
_ED_KEY_BYTES, _ED_SIGNATURE_BYTES = 32, 64
PUBLIC_BYTES, SIGNATURE_BYTES = _ED_KEY_BYTES + 1952, _ED_SIGNATURE_BYTES + 3309

_LABEL = SCHEME.encode()


def to_text(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def from_text(text: str, size: int) -> bytes:
    """Raises ValueError unless it is the one way in which `to_text` writes that many bytes."""
    raw = base64.urlsafe_b64decode(text + "==")
    if len(raw) != size or to_text(raw) != text:
        raise ValueError(f"not {size} bytes in base64url")
    return raw


def fingerprint(key_id: str) -> str:
    """Enough of an id for a person to compare."""
    return " ".join(key_id[place : place + 4] for place in range(0, 20, 4))


@dataclass(frozen=True)
class Statement:
    purpose: str
    site: str
    facts: Mapping[str, Any]

    def message(self, key_id: str) -> bytes:
        said: dict[str, Any] = {"key": key_id, "site": self.site, "purpose": self.purpose, "facts": dict(self.facts)}
        return _LABEL + b"\0" + rfc8785.dumps(said)


@dataclass(frozen=True)
class PublicKey:
    raw: bytes

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(_LABEL + b"\0" + self.raw).hexdigest()

    def has_signed(self, statement: Statement, signature: bytes) -> bool:
        if (len(self.raw), len(signature)) != (PUBLIC_BYTES, SIGNATURE_BYTES):
            return False
        classical, lattice = signature[:_ED_SIGNATURE_BYTES], signature[_ED_SIGNATURE_BYTES:]
        try:
            message = statement.message(self.id)
            VerifyKey(self.raw[:_ED_KEY_BYTES]).verify(message + lattice, classical)
            MLDSA65PublicKey.from_public_bytes(self.raw[_ED_KEY_BYTES:]).verify(lattice, message, _LABEL)
        except (BadSignatureError, InvalidSignature, rfc8785.CanonicalizationError):
            return False
        return True


class PrivateKey:
    def __init__(self, seed: bytes) -> None:
        self.seed = seed
        self._classical = SigningKey(hmac.digest(seed, _LABEL + b" ed25519", "sha256"))
        self._lattice = MLDSA65PrivateKey.from_seed_bytes(hmac.digest(seed, _LABEL + b" ml-dsa-65", "sha256"))
        self.public = PublicKey(bytes(self._classical.verify_key) + self._lattice.public_key().public_bytes_raw())
        self.id = self.public.id

    @classmethod
    def generate(cls) -> "PrivateKey":
        return cls(secrets.token_bytes(SEED_BYTES))

    def sign(self, statement: Statement) -> bytes:
        message = statement.message(self.id)
        lattice = self._lattice.sign(message, _LABEL)
        return self._classical.sign(message + lattice).signature + lattice
