"""Finds the few experiences that bear on some work, among its own project's and those of listed projects."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.utils import timezone

from apps.memory import scoring
from apps.memory.admitting import Sieve, admitted, is_known_to
from apps.memory.models import Experience
from apps.memory.scoring import ENOUGH_MEANING, Signs, is_relevant, score, signs_of
from apps.memory.shelf import MEMORIES
from apps.memory.situations import Work
from apps.projects.scope import across_projects

FEWEST, MOST = 3, 5

_PROPOSED = 40
# Past the fewest, one is worth its room only with this share of the best score.
_NEARLY_AS_GOOD = 0.5


@dataclass
class Recalled:
    experience: Experience
    score: float
    times: int = 1
    """How many alike it stands for."""


def proposed(work: Work, sieve: Sieve = list) -> Iterator[tuple[Experience, Signs]]:
    found = MEMORIES.search(
        work.words, projects=[work.project], tags=[work.kind], limit=_PROPOSED, least_cosine=ENOUGH_MEANING
    )
    if not (hits := {int(hit.key): hit for hit in found}):
        return
    # The shelf has just asked the database who may see each of these.
    with across_projects():
        experiences = list(Experience.objects.filter(id__in=hits).defer("case"))
    experiences, now = sieve(admitted(work, experiences)), timezone.now()
    most_words = max((hits[each.pk].words for each in experiences), default=0)
    for each in experiences:
        signs = signs_of(each, hits[each.pk], work, most_words=most_words, now=now)
        if is_relevant(each, signs, work):
            yield each, signs


def chosen(scored: Iterable[Recalled]) -> list[Recalled]:
    """Duplicates are folded into the best of them."""
    folded: dict[str, Recalled] = {}
    seen = set()
    for each in sorted(scored, key=lambda each: (-each.score, -each.experience.pk)):
        first = folded.setdefault(each.experience.gist, each)
        first.times += first is not each and each.experience.pk not in seen
        seen.add(each.experience.pk)
    best = list(folded.values())[:MOST]
    return best[:FEWEST] + [each for each in best[FEWEST:] if each.score >= best[0].score * _NEARLY_AS_GOOD]


def _scored(work: Work, sieve: Sieve) -> list[Recalled]:
    found = list(proposed(work, sieve))
    weights = scoring.BY_MEANING if any(signs.meaning for _each, signs in found) else scoring.BY_WORDS
    return [Recalled(each, score(signs, weights)) for each, signs in found]


def recall(works: Sequence[Work], sieve: Sieve = list) -> list[Recalled]:
    """For the cells of one card together: the best first, and fewer than `FEWEST` only if fewer are relevant."""
    found = (each for work in works for each in _scored(work, sieve))
    return chosen(each for each in found if not any(is_known_to(work, each.experience) for work in works))
