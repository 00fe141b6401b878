"""Where a draw's seed comes from: a chain of secrets, each the hash of the next, whose first is published ahead.

With the beacon, each chain is also tied to a round that comes after it was published. A contributor lacks the secrets
and the site lacked the round, so neither chose the seeds.
"""

import hashlib
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from itertools import accumulate, repeat
from typing import TypedDict

from apps.chance import beacon

LENGTH = 1000
"""The draws that one chain serves."""
_STRIDE = 40


class Chain(TypedDict):
    link: str
    """For the site, the last secret, which gives all the others. For an auditor, the latest that is published."""
    left: int
    """How many secrets are not yet published."""
    round: int
    """The beacon's round that it is tied to, or 0."""
    signature: str
    """That round's, once it is in the registry."""


def new_chain(link: str) -> Chain:
    return Chain(link=link, left=LENGTH, round=0, signature="")


def chains_wanted(*, has_beacon: bool) -> int:
    """With the beacon, the next is published a whole chain ahead, so that its round is in before it is needed."""
    return 2 if has_beacon else 1


def before(secret: str, steps: int = 1) -> str:
    """The secret that is published this many draws earlier."""
    link = bytes.fromhex(secret)
    for _step in range(steps):
        link = hashlib.sha256(link).digest()
    return link.hex()


@lru_cache(2000)
def _landmarks(last: str) -> list[str]:
    return list(accumulate(repeat(_STRIDE, LENGTH // _STRIDE), before, initial=last))


def latest_of(chain: Chain) -> str:
    """The secret that the site has published last. It remembers a few on the way, to save hashing them all again."""
    strides, steps = divmod(chain["left"], _STRIDE)
    return before(_landmarks(chain["link"])[strides], steps)


def call_round(chains: Iterable[Chain], at: datetime) -> None:
    """A chain's round never changes, so nobody gets a second by turning the beacon off and on."""
    for chain in chains:
        chain["round"] = chain["round"] or beacon.round_called_at(at)


def awaited(chains: Iterable[Chain]) -> list[int]:
    return [chain["round"] for chain in chains if chain["round"] and not chain["signature"]]


def hear(chains: Iterable[Chain], number: int, signature: str) -> None:
    for chain in chains:
        if chain["round"] == number:
            chain["signature"] = signature


def seed_of(secret: str, signature: str) -> bytes:
    return hashlib.sha256(b"waggle draw" + bytes.fromhex(secret + signature)).digest()
