"""SplitMix64, with a stream of its own for each label, so that one seat's draws never move another's."""

from collections.abc import Iterator

_MASK, _GOLDEN = 2**64 - 1, 0x9E3779B97F4A7C15


def _mix(state: int) -> int:
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    state = (state ^ state >> 27) * 0x94D049BB133111EB & _MASK
    return state ^ state >> 31


def stream(seed: int, label: str) -> Iterator[int]:
    state = seed ^ _GOLDEN
    for byte in label.encode():
        state = _mix(state ^ byte)
    while True:
        state = state + _GOLDEN & _MASK
        yield _mix(state)
