"""Numbers from a seed. There are only integers here, so every machine gets the same."""

import hashlib
import struct
from collections.abc import Sequence


class Dice:
    """Throw n is SHAKE-256 of the seed and n, read as big-endian 64-bit numbers."""

    def __init__(self, seed: bytes) -> None:
        self._seed, self._throws = seed, 0

    def _throw(self, count: int) -> tuple[int, ...]:
        self._throws += 1
        return struct.unpack(f">{count}Q", hashlib.shake_256(self._seed + self._throws.to_bytes(4)).digest(8 * count))

    def below(self, limit: int) -> int:
        return self._throw(1)[0] % limit

    def one_of(self, names: Sequence[str]) -> str:
        return names[self.below(len(names))]

    def beta(self, a: int, b: int) -> int:
        """A Beta(a, b) variate, out of 2**64: the a-th smallest of a + b - 1 uniform numbers."""
        return sorted(self._throw(a + b - 1))[a - 1]
