"""A boost multiplies a branch's odds in the draw, for a while."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TypedDict

FACTORS = range(1, 4)
MOST = 5
"""A branch's boosts multiply, up to this."""
LASTS = timedelta(hours=72)


class Boost(TypedDict):
    branch: str
    factor: int
    until: int
    """Unix time."""


def end_of(given: datetime) -> int:
    return int((given + LASTS).timestamp())


def running(boosts: Sequence[Boost], at: datetime) -> list[Boost]:
    return [boost for boost in boosts if at.timestamp() < boost["until"]]


def in_force(boosts: Sequence[Boost], at: datetime) -> dict[str, int]:
    """For each branch that has any, what they come to."""
    live = running(boosts, at)
    return {
        branch: min(MOST, math.prod(boost["factor"] for boost in live if boost["branch"] == branch))
        for branch in {boost["branch"] for boost in live}
    }


def with_boost(boosts: Sequence[Boost], new: Boost) -> list[Boost]:
    """A boost of 1 ends the branch's others. Those that had run out when this one was given are dropped."""
    kept = [boost for boost in boosts if boost["until"] > new["until"] - LASTS.total_seconds()]
    return [*kept, new] if new["factor"] > 1 else [boost for boost in kept if boost["branch"] != new["branch"]]
