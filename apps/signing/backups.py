"""A key under a passphrase: scrypt, then AES-256-GCM. static/signing/backups.js reads and writes the same files.

The format's name fixes scrypt's costs, so no file can ask for more memory than a phone has.
"""

import json
import secrets
import unicodedata

import rfc8785
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from apps.signing.keys import SEED_BYTES, PrivateKey, from_text, to_text
from apps.wording import _

FORMAT = "waggle-key-backup-1"
SHORTEST_PASSPHRASE = 12
LARGEST_BYTES = 4096
_SALT_BYTES, _NONCE_BYTES, _TAG_BYTES = 16, 12, 16


class BadBackup(Exception):
    """The text says why, for the person."""


def _cipher(passphrase: str, salt: bytes) -> AESGCM:
    typed = unicodedata.normalize("NFKC", passphrase).encode(errors="surrogatepass")
    return AESGCM(Scrypt(salt, length=32, n=2**16, r=8, p=2).derive(typed))


def back_up(key: PrivateKey, url: str, passphrase: str) -> str:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise BadBackup(_("That passphrase is too short. Use at least 12 characters, such as four unrelated words."))
    salt, nonce = secrets.token_bytes(_SALT_BYTES), secrets.token_bytes(_NONCE_BYTES)
    label = {"format": FORMAT, "key": key.id, "url": url}
    sealed = _cipher(passphrase, salt).encrypt(nonce, key.seed, rfc8785.dumps(label))
    return json.dumps(label | {"salt": to_text(salt), "nonce": to_text(nonce), "seed": to_text(sealed)}, indent=2)


def restore(backup: bytes, passphrase: str) -> tuple[PrivateKey, str]:
    """The key, and the address of its site."""
    try:
        file = json.loads(backup[:LARGEST_BYTES])
        label = {name: file[name] for name in ("format", "key", "url")}
        if label["format"] != FORMAT or not isinstance(label["url"], str):
            raise ValueError
        salt, nonce = from_text(file["salt"], _SALT_BYTES), from_text(file["nonce"], _NONCE_BYTES)
        sealed = from_text(file["seed"], SEED_BYTES + _TAG_BYTES)
        return PrivateKey(_cipher(passphrase, salt).decrypt(nonce, sealed, rfc8785.dumps(label))), label["url"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise BadBackup(_("That file is not a backup of a Waggle key. Choose another.")) from None
    except InvalidTag:
        raise BadBackup(_("The passphrase is wrong, or the file was changed. Type it again.")) from None
