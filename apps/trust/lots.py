"""All that is drawn for a result follows from one secret, whose hash is published before anyone takes a seat.

A lot depends on the person, and not on the order of asking, so asking again draws nothing new.
"""

import hashlib
import hmac
import json
from typing import NamedTuple

from apps.formats.files import Json
from apps.trust.numbers import UNIT
from apps.trust.records import Record

_REPLAY_RATE = UNIT // 10


def digest_of(material: Json, traps: Json) -> str:
    """Of all that a result's jobs are written from."""
    return hashlib.sha256(json.dumps([material, traps], sort_keys=True).encode()).hexdigest()


def promise_of(secret: str, traps: int, digest: str) -> str:
    """It hides the number of traps too, since a guard who knew that there were none would have nothing to fear."""
    return hashlib.sha256(f"waggle result 1\n{secret}\n{traps}\n{digest}".encode()).hexdigest()


def _derived(secret: str, purpose: str) -> str:
    return hmac.digest(secret.encode(), purpose.encode(), "sha256").hex()


def seed_of_traps(secret: str) -> str:
    return _derived(secret, "traps")


class Lot(NamedTuple):
    secret: str
    person: int
    turn: int
    """How many verdicts they have sealed on this result before. Only a teammate who caught a trap gets another."""

    def _for(self, purpose: str) -> str:
        return _derived(self.secret, f"{purpose} {self.person} {self.turn}")

    @property
    def seed(self) -> str:
        """Of the job's fresh inputs."""
        return self._for("inputs")

    def trap(self, record: Record, traps: int) -> int | None:
        """Which of the result's traps they are given, if any. No turn repeats an earlier turn's."""
        is_available = self.turn < traps or (traps and record.is_benched)
        if not is_available or int(self._for("trap"), 16) % UNIT >= record.trap_rate:
            return None
        return (int(_derived(self.secret, f"first trap {self.person}"), 16) + self.turn) % traps

    @property
    def is_replayed(self) -> bool:
        """Whether the site runs the job itself, should they approve it."""
        return int(self._for("replay"), 16) % UNIT < _REPLAY_RATE
