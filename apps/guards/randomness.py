"""The only randomness in guarding. A simulation puts a seeded `random.Random` in place of `source`."""

import random

source: random.Random = random.SystemRandom()


def hex_digits(count: int) -> str:
    return source.randbytes(count // 2).hex()
