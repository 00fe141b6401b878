"""How soon the cells that are left would be done by so many contributors, at the pace measured in this project.

    plan → split → design → (tests → their Bees, beside the screen and rulings) → repair → review

In a library a card holds one cell, and its features go side by side. It counts neither the owner's decisions nor
cells that a split or a design has yet to call for.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from apps.cells.models import TRIALS, Cell

Kind = Cell.Kind

LEAST_CARDS = 2
CELLS_A_CARD = 6
_LEAST_OF_A_KIND = 3
# One answer finishes its cells in one transaction.
_SAME_ANSWER_SECONDS = 0.5
_FEW, _MANY = (1, 2, 3, 4, 5, 6, 7, 8), (1, 2, 3, 5, 10, 20, 50, 100)
_IN_TURN: tuple[str, ...] = (Kind.PLAN, Kind.SPLIT, Kind.SKILL, Kind.DESIGN, Kind.REPAIR, Kind.REVIEW)
_IN_TURN += (Kind.REPO_TESTS, Kind.REPO_CODE, Kind.REPO_REVIEW)


class Finished(NamedTuple):
    at: datetime
    opened: datetime
    worker: int | None
    kind: str


@dataclass(frozen=True)
class Forecast:
    contributors: int
    seconds: int


@dataclass(frozen=True)
class Estimate:
    left: int
    """How many cells are still to do."""
    measured: int
    """How many finished cells the pace rests on."""
    cell_seconds: int | None = None
    """The median time for a cell. There is none while there is too little to measure."""
    forecasts: tuple[Forecast, ...] = ()
    enough: int | None = None
    """The number beyond which more people would not help, if the forecasts reach it."""


def _cards(finished: Iterable[Finished]) -> Iterator[tuple[list[str], float]]:
    """The kinds of the cells that one answer finished, and the seconds that it took.

    The clock starts when they were ready or when their worker finished the card before, whichever is later, so that
    queueing for a busy person does not count as work.
    """
    cards: dict[int | None, list[list[Finished]]] = defaultdict(list)
    for cell in sorted(finished, key=lambda cell: cell.at):
        theirs = cards[cell.worker]
        if not theirs or (cell.at - theirs[-1][-1].at).total_seconds() > _SAME_ANSWER_SECONDS:
            theirs.append([])
        theirs[-1].append(cell)
    for theirs in cards.values():
        for before, card in zip([[], *theirs], theirs, strict=False):
            began = max([cell.opened for cell in card] + [cell.at for cell in before])
            yield [cell.kind for cell in card], max(0, (card[-1].at - began).total_seconds())


def _side_by_side(jobs: list[tuple[float, float]], people: int) -> float:
    """Each job is a card's time, and that of the card which it makes ready. Whoever is free takes what is ready."""
    free = [0.0] * min(people, len(jobs))
    ready = [(0.0, -first - then, first, then) for first, then in jobs]
    heapq.heapify(ready)
    while ready:
        since, _longest_first, first, then = heapq.heappop(ready)
        end = max(free[0], since) + first
        heapq.heapreplace(free, end)
        if then:
            heapq.heappush(ready, (end, -then, then, 0))
    return max(free, default=0)


def _jobs(left: Collection[tuple[str, str]], pace: Mapping[str, float], a_card: int) -> list[tuple[float, float]]:
    def dealt(subjects: set[str]) -> list[int]:
        return [min(a_card, len(subjects) - start) for start in range(0, len(subjects), a_card)]

    tests, bees = ({subject for kind, subject in left if kind == wanted} for wanted in (Kind.TESTS, Kind.BEE))
    return [
        *((cells * pace[Kind.TESTS], cells * pace[Kind.BEE]) for cells in dealt(tests & bees)),
        *((cells * pace[Kind.TESTS], 0) for cells in dealt(tests - bees)),
        *((cells * pace[Kind.BEE], 0) for cells in dealt(bees - tests)),
        *((pace[kind], 0) for kind, _subject in left if kind in (Kind.SCREEN, Kind.RULING, *TRIALS.values())),
    ]


def estimate(
    finished: Collection[Finished], left: Collection[tuple[str, str]], *, is_library: bool = False
) -> Estimate:
    """`left` has the kind and subject of each cell that is still to do."""
    cards = list(_cards(finished))
    if len(cards) < LEAST_CARDS:
        return Estimate(len(left), len(finished))
    times: dict[str, list[float]] = defaultdict(list)
    for kinds, seconds in cards:
        for kind in kinds:
            times[kind].append(seconds / len(kinds))
    usual = median(seconds for each in times.values() for seconds in each)
    if not left:
        return Estimate(0, len(finished), round(usual))
    pace = {kind: median(times[kind]) if len(times[kind]) >= _LEAST_OF_A_KIND else usual for kind in Kind.values}
    counts, jobs = Counter(kind for kind, _subject in left), _jobs(left, pace, 1 if is_library else CELLS_A_CARD)
    widest = max(1, len(jobs), *(counts[kind] for kind in _IN_TURN if is_library))

    def in_turn(people: int) -> float:
        return sum(math.ceil(counts[kind] / (people if is_library else 1)) * pace[kind] for kind in _IN_TURN)

    crowds = _FEW if widest <= _FEW[-1] else _MANY
    # A larger crowd can always leave someone idle, so it is never slower.
    spans = accumulate((round(in_turn(people) + _side_by_side(jobs, people)) for people in crowds), min)
    forecasts = tuple(map(Forecast, crowds, spans))
    soonest = round(in_turn(widest) + max(map(sum, jobs), default=0))
    enough = next((each.contributors for each in forecasts if each.seconds <= soonest), None)
    return Estimate(len(left), len(finished), round(usual), forecasts, enough)
