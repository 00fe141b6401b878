"""Where a draw's seed comes from: a chain of secrets, each the hash of the next, whose first is published ahead."""

import hashlib

LENGTH = 1000
"""The draws that one chain serves."""


def before(secret: bytes, steps: int = 1) -> bytes:
    """The secret that is revealed this many draws earlier."""
    for _step in range(steps):
        secret = hashlib.sha256(secret).digest()
    return secret


def seed_of(secret: bytes, beacon_signature: bytes = b"") -> bytes:
    return hashlib.sha256(b"waggle draw" + secret + beacon_signature).digest()
