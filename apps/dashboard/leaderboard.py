"""Which models' answers pass the gate, in public projects. A model's name is its contributor's word."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from django.core.cache import cache
from django.db.models import Count, Q

from apps.cells.models import Answer
from apps.projects.access import listed
from apps.projects.scope import across_projects
from apps.review.independence import plain_name

WINDOW = 20_000
"""Only the site's latest answers count, so the cost is bounded and retired models fade."""
MOST_FROM_ONE = 25
"""One person's answers weigh as this many at most, so that nobody lifts or sinks a model alone."""
_KEPT_SECONDS = 60
_Z = 1.96

Status = Answer.Status


@dataclass(frozen=True)
class Score:
    name: str
    answers: int
    accepted: int
    people: int
    at_least: float
    """The lower end of Wilson's 95% interval for its share of accepted answers, by which models are ranked."""

    @property
    def percent(self) -> int:
        return round(100 * self.accepted / self.answers)

    @property
    def least_percent(self) -> int:
        return math.floor(100 * self.at_least)


def _wilson(passes: float, tries: float) -> float:
    spread = _Z * math.sqrt(passes * (tries - passes) / tries + _Z**2 / 4)
    return max(0, (passes + _Z**2 / 2 - spread) / (tries + _Z**2))


def _score(rows: list[tuple[str, int | None, int, int]]) -> Score:
    """Each row is a spelling, a person, their answers and how many were accepted."""
    spellings, tries, passes = Counter[str](), Counter[int | None](), Counter[int | None]()
    for spelling, person, answers, accepted in rows:
        spellings[spelling] += 1
        tries[person] += answers
        passes[person] += accepted
    weights = {person: min(count, MOST_FROM_ONE) for person, count in tries.items()}
    weighed = sum(weight * passes[person] / tries[person] for person, weight in weights.items())
    least = _wilson(weighed, sum(weights.values()))
    return Score(spellings.most_common(1)[0][0], tries.total(), passes.total(), len(tries), round(least, 4))


def _ranked(role: str) -> list[Score]:
    with across_projects():
        newest = Answer.objects.order_by("-id").values_list("id", flat=True).first() or 0
        judged = Answer.objects.filter(
            Q(card__role=role) if role else Q(),
            id__gt=newest - WINDOW,
            project__in=listed().filter(is_replay=False),
            status__in=[Status.ACCEPTED, Status.REJECTED],
        )
    counts = {"answers": Count("id"), "accepted": Count("id", filter=Q(status=Status.ACCEPTED))}
    models = defaultdict(list)
    for row in judged.values_list("model", "by").annotate(**counts).order_by("model", "by"):
        if name := plain_name(row[0]):
            models[name].append(row)
    return sorted(map(_score, models.values()), key=lambda score: (-score.at_least, -score.answers, score.name))


def leaderboard(role: str = "") -> list[Score]:
    """The best first. It may be a minute old."""
    return cache.get_or_set(f"leaderboard:{role}", lambda: _ranked(role), _KEPT_SECONDS) or []
