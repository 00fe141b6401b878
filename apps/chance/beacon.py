"""drand's quicknet, which signs the number of a round every three seconds. Nobody knows a signature before its time."""

import hashlib
from datetime import UTC, datetime, timedelta

from py_arkworks_bls12381 import GT, G1Point, G2Point

CHAIN = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971"
PUBLIC_KEY = (
    "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d106451"
    "0d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a"
)
GENESIS, PERIOD = datetime.fromtimestamp(1692803367, UTC), timedelta(seconds=3)
LEAD = timedelta(seconds=30)
"""A round is called at least this long before its time, so that a slow clock does not call one that is out."""

_TAG = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"


def round_at(at: datetime) -> int:
    """The latest that has been published."""
    return (at - GENESIS) // PERIOD + 1


def time_of(number: int) -> datetime:
    return GENESIS + (number - 1) * PERIOD


def round_called_at(at: datetime) -> int:
    return round_at(at + LEAD) + 1


def has_signed(number: int, signature: str) -> bool:
    """A round has one signature, and it has one spelling. A second would give the site a choice of seeds."""
    try:
        point = G1Point.from_compressed_bytes(bytes.fromhex(signature))
    except ValueError:
        return False
    message = G1Point.hash_to_curve(hashlib.sha256(number.to_bytes(8)).digest(), _TAG)
    key = G2Point.from_compressed_bytes(bytes.fromhex(PUBLIC_KEY))
    return point.to_compressed_bytes().hex() == signature and GT.pairing_check([point, -message], [G2Point(), key])
