"""The deeds that each trophy takes. Deeds are never taken back, so neither is a trophy."""

from bisect import bisect_left
from collections.abc import Mapping
from datetime import datetime

from apps.merit.deeds import ASSEMBLED, CAUGHT, CONFIRMED, CONTRIBUTIONS, FINISHED, FOUNDED, GUARDED, HOSTED, SCOUTED

PIONEER, PIONEERS = "pioneer", 1000

TROPHIES = {
    PIONEER: (CONFIRMED, 1),
    "first_drop": (CONFIRMED, 1),
    "busy_bee": (CONFIRMED, 10),
    "trap_hunter": (CAUGHT, 1),
    "guardian": (GUARDED, 10),
    "scout": (SCOUTED, 1),
    "builder": (ASSEMBLED, 1),
    "founding_bee": (FOUNDED, 1),
    "heart_of_the_hive": (FINISHED, 1),
    "hive_owner": (HOSTED, 1),
}
ONE_A_PROJECT = (FOUNDED, FINISHED, HOSTED)


def trophies_for(deeds: Mapping[str, int], *, people_before: int) -> dict[str, int]:
    """How many of each, from the number of each kind of deed, and of people who contributed earlier."""
    held = {
        name: deeds.get(kind, 0) if kind in ONE_A_PROJECT else int(deeds.get(kind, 0) >= needed)
        for name, (kind, needed) in TROPHIES.items()
    }
    return held | {PIONEER: int(people_before < PIONEERS and any(map(deeds.get, CONTRIBUTIONS)))}


def trophies_of_all(
    deeds: Mapping[int, Mapping[str, int]], since: Mapping[int, datetime]
) -> dict[tuple[int, str], int]:
    """Those that are held, by person and name. `since` is when each person first contributed."""
    times = sorted(since.values())
    before = {person: bisect_left(times, at) for person, at in since.items()}
    held = {person: trophies_for(done, people_before=before.get(person, 0)) for person, done in deeds.items()}
    return {(person, name): count for person in held for name, count in held[person].items() if count}
