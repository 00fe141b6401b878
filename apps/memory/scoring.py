"""How much an experience bears on some work. The numbers were chosen on the `recall` benchmark's tuning set."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from apps.finding.shelves import Hit
from apps.finding.terms import terms
from apps.memory.models import Experience
from apps.memory.situations import Work

ENOUGH_MEANING = 0.15
"""Low for a cosine, because a short job is compared with a whole failure and its cure."""

_HALF_LIFE_DAYS = 90
_ENOUGH_TERMS, _ENOUGH_OF_THE_TERMS = 2, 0.1


class Signs(NamedTuple):
    """Each is between 0 and 1. Weights have the same form."""

    words: float
    meaning: float
    bees: float
    failure: float
    skills: float
    recency: float
    lesson: float
    """It is a failure, which teaches more than a success."""


BY_WORDS = Signs(words=1, meaning=0, bees=0.2, failure=0.2, skills=0.05, recency=0.05, lesson=0.1)
BY_MEANING = Signs(words=0.1, meaning=1, bees=0.1, failure=0.1, skills=0.02, recency=0.02, lesson=0.1)


def _overlap(ours: Iterable[str], theirs: Iterable[str]) -> float:
    first, second = set(ours), set(theirs)
    return len(first & second) / len(first | second) if first and second else 0


def _names(skills: Iterable[str]) -> Iterable[str]:
    return (each.partition(" ")[0] for each in skills)


def signs_of(each: Experience, hit: Hit, work: Work, *, most_words: float, now: datetime) -> Signs:
    return Signs(
        words=hit.words / most_words if most_words else 0,
        meaning=max(hit.meaning or 0, 0),
        bees=_overlap(work.bees, each.bees),
        failure=each.failure in work.failures,
        skills=_overlap(_names(work.skills), _names(each.skills)),
        # In whole days, so that a card stays the same from one minute to the next.
        recency=0.5 ** (max((now.date() - each.at.date()).days, 0) / _HALF_LIFE_DAYS),
        lesson=bool(each.failure),
    )


def is_relevant(each: Experience, signs: Signs, work: Work) -> bool:
    """Being recent, or by the same Skill, only settles the order. Terms are counted whatever their rarity: on a small
    site, all that is remembered may be about one thing.
    """
    if signs.bees or signs.failure or signs.meaning >= ENOUGH_MEANING:
        return True
    ours, theirs = set(terms(work.words, is_query=True)), set(terms(each.words))
    return len(ours & theirs) >= min(_ENOUGH_TERMS, max(len(ours) * _ENOUGH_OF_THE_TERMS, 1))


def score(signs: Signs, weights: Signs) -> float:
    return sum(sign * weight for sign, weight in zip(signs, weights, strict=True))
