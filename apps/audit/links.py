"""How an entry is hashed and signed, and how the site's head is sealed. Hashes are SHA-256, in hex."""

import hashlib
from dataclasses import dataclass
from uuid import UUID

import rfc8785
from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey, VerifyKey
from pqcrypto import InvalidSignatureError
from pqcrypto.sign import slh_dsa_sha2_128f as slh_dsa

from apps.formats.files import Json

START = "0" * 64
FOUNDED, ANCHORED = "site.founded", "heads.anchored"

_SEAL_CONTEXT = b"waggle seal"


def canonical(value: Json) -> str:
    return rfc8785.dumps(value).decode()


def hash_of(value: Json) -> str:
    return hashlib.sha256(rfc8785.dumps(value)).hexdigest()


def body_hash(salt: str, kind: str, text: str) -> str:
    """The salt keeps a kind or a body that is withheld from being guessed."""
    return hash_of([salt, kind, text])


def entry_hash(chain: UUID, number: int, at: str, readers: str, body: str, previous: str) -> str:
    """`readers` is signed with the rest, so a public entry cannot later be passed off as a private one."""
    fields: Json = {"chain": str(chain), "number": number, "at": at, "readers": readers, "body": body}
    return hash_of(fields | {"previous": previous})


def sign(key: SigningKey, text: str) -> str:
    return key.sign(text.encode()).signature.hex()


def new_sealing_key() -> tuple[bytes, bytes]:
    """Its public half and its secret half."""
    public, secret = slh_dsa.keygen()
    return public, secret


def seal(secret: bytes, head: str) -> str:
    """The hash of the site's head names its number and, link by link, all that came before."""
    return bytes(slh_dsa.sign(secret, head.encode(), _SEAL_CONTEXT)).hex()


@dataclass(frozen=True)
class Keys:
    """A site's public keys, in hex. They are the body of its first entry."""

    signing: str
    """Ed25519, for every entry."""
    sealing: str
    """SLH-DSA-SHA2-128f (FIPS 205), for seals."""

    @property
    def fingerprint(self) -> str:
        return hash_of({"signing": self.signing, "sealing": self.sealing})

    def signed(self, text: str, signature: str) -> bool:
        try:
            VerifyKey(bytes.fromhex(self.signing)).verify(text.encode(), bytes.fromhex(signature))
        except (BadSignatureError, ValueError):
            return False
        return True

    def sealed(self, head: str, signature: str) -> bool:
        try:
            slh_dsa.verify(bytes.fromhex(self.sealing), head.encode(), bytes.fromhex(signature), _SEAL_CONTEXT)
        except (InvalidSignatureError, ValueError):
            return False
        return True
