"""How voices become a score, and scores a list. It reads no database.

- An owner has one voice, and it is the worst of their projects', so more projects never help.
- Those who made a thing share one voice, which can lower its score and never raise it.
- Each part starts from one neutral voice, so that a few opinions move it only some of the way.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from apps.formats.files import Json
from apps.sandbox.guest import TASK_INSTRUCTIONS

WEIGHTS = {"correct": 0.3, "goal": 0.25, "efficient": 0.1, "reused": 0.15, "feedback": 0.2}
NEUTRAL, LOW = 50, 40
CHEAP, SLOW = TASK_INSTRUCTIONS // 500, TASK_INSTRUCTIONS // 5
"""Instructions in one run."""

_OWNERS_FOR_HALF = 3


class Voice(NamedTuple):
    """What one public project has found of a thing."""

    owner: int
    parts: Mapping[str, float]
    """From 0 to 1, for each part that it can speak of. `reused` counts by being there."""
    is_maker: bool = False


class Runner(NamedTuple):
    key: int
    owner: int | None
    score: int
    is_new: bool


def efficiency(cost: int) -> float:
    """1 for a cheap run, and 0 at the sandbox's limit."""
    return max(0, math.log(TASK_INSTRUCTIONS / max(cost, CHEAP)) / math.log(TASK_INSTRUCTIONS / CHEAP))


def _with_neutral(values: list[float]) -> float:
    return (NEUTRAL / 100 + sum(values)) / (1 + len(values))


def _part(name: str, voices: Sequence[Voice]) -> float:
    said: dict[int | None, list[float]] = defaultdict(list)
    for voice in (voice for voice in voices if name in voice.parts):
        said[None if voice.is_maker else voice.owner].append(voice.parts[name])
    others = [min(values) for owner, values in said.items() if owner is not None]
    if name == "reused":
        return (1 + len(others) / (len(others) + _OWNERS_FOR_HALF)) / 2
    return min(_with_neutral(others), _with_neutral([min(values) for values in said.values()]))


def scored(voices: Sequence[Voice]) -> tuple[int, Json]:
    """The score, and what it rests on. The mean is geometric, so being popular does not make up for crashing."""
    if not voices:
        return NEUTRAL, {}
    parts = {name: _part(name, voices) for name in WEIGHTS}
    score = round(100 * math.prod(parts[name] ** weight for name, weight in WEIGHTS.items()))
    owners = len({voice.owner for voice in voices if not voice.is_maker})
    return score, {name: round(100 * value) for name, value in parts.items()} | {"owners": owners}


def _in_turns(runners: Iterable[Runner], *, by_score: bool) -> list[Runner]:
    """Among equals, each owner's first comes before anyone's second, and then the newest."""
    taken, places = Counter[tuple[int | None, int]](), {}
    for each in sorted(runners, key=lambda each: (-each.score, -each.key)):
        taken[group := (each.owner, each.score * by_score)] += 1
        places[each] = (-each.score * by_score, taken[group], -each.key)
    return sorted(places, key=places.__getitem__)


def staying(runners: Sequence[Runner], most: int) -> set[int]:
    """The best `most`, and as many newcomers again, unless they have already done badly."""
    ranked = _in_turns(runners, by_score=True)
    newcomers = _in_turns((each for each in ranked[most:] if each.is_new and each.score >= LOW), by_score=False)
    return {each.key for each in (*ranked[:most], *newcomers[:most])}
