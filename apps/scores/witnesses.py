"""What public projects have found of Bees, Dances and Skills. Every query here is of projects that are public now.

Call everything here across projects.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import NamedTuple
from uuid import UUID

from django.db.models import Count, Exists, F, OuterRef, Q, Value
from django.db.models.functions import Concat
from django.utils import timezone

from apps.beehub.models import Artifact
from apps.catalogue.access import public_items, public_uses
from apps.catalogue.contents import main_path
from apps.catalogue.models import Stock, Use
from apps.cells.models import TRIALS, Answer, Card, Cell
from apps.hives.models import Release
from apps.projects.access import TEAM, listed
from apps.projects.models import Membership
from apps.scores.arithmetic import efficiency
from apps.scores.feedback import WORTH, ratings
from apps.scores.models import Day
from apps.scores.tallying import KEPT_FOR
from apps.skills.provenance import mentions

Parts = dict[str, float]


class Seen(NamedTuple):
    """A Day."""

    has_failed: bool
    cost: int


class Sighting(NamedTuple):
    """Another project took an item."""

    item: int
    project: UUID
    path: str
    is_running: bool
    """If not, it had to change what it took."""
    is_current: bool
    """What it took is what the item's project publishes now."""


def _correctness(days: Iterable[Seen]) -> float:
    return fmean(not day.has_failed for day in days)


def _site_skills_in(named: str) -> list[tuple[str, str]]:
    return [(each.name, each.version) for each in mentions(named) if not each.is_own]


class Witnesses:
    def __init__(self) -> None:
        self._public = Q(project__in=listed().values("id"))
        stocks = Stock.objects.filter(self._public)
        self.publishing = set(stocks.values_list("project", flat=True))
        self._published = Release.artifacts.through.objects.filter(release__in=stocks.values("release"))
        self.owners: dict[UUID, int] = {}
        self.teams: dict[UUID, set[int]] = defaultdict(set)
        people = Membership.objects.filter(self._public, role__in=TEAM)
        for project, user, role in people.values_list("project", "user", "role"):
            self.teams[project].add(user)
            if role == Membership.Role.OWNER:
                self.owners[project] = user
        self._ratings = dict(ratings().filter(self._public).values_list("project", "subject"))
        self.days: dict[tuple[UUID, str], list[Seen]] = defaultdict(list)
        """By path, of the code that each project publishes now."""
        days = Day.objects.filter(artifact__in=self._published.values("artifact"))
        for project, path, has_failed, cost in days.values_list("project", "artifact__path", "has_failed", "cost"):
            self.days[project, path].append(Seen(has_failed, cost))

    def _feedback(self, project: UUID) -> Parts:
        return {"feedback": WORTH[self._ratings[project]]} if project in self._ratings else {}

    def of_running(self, project: UUID, path: str) -> Parts:
        if not (days := self.days.get((project, path))):
            return self._feedback(project)
        efficient = fmean(efficiency(day.cost) for day in days)
        return self._feedback(project) | {"correct": _correctness(days), "efficient": efficient}

    def sightings(self) -> Iterator[Sighting]:
        return (each for each in (*self._reuses(), *self._copies()) if each.project in self.owners)

    def _reuses(self) -> Iterator[Sighting]:
        there = self._published.filter(
            artifact__project=OuterRef("project"),
            artifact__path=Concat(Value("bees/"), OuterRef("bee"), Value("/bee.js")),
            artifact__text=OuterRef("version__artifact__text"),
        )
        uses = public_uses().filter(version__item__current__isnull=False)
        same = Q(version__artifact__text=F("version__item__current__artifact__text"))
        found = uses.annotate(is_running=Exists(there), is_current=same)
        for item, project, bee, is_running, is_current in found.filter(
            Q(is_running=True) | Q(end=Use.End.OWNED, is_current=True)
        ).values_list("version__item", "project", "bee", "is_running", "is_current"):
            yield Sighting(item, project, main_path("bee", bee), is_running, is_current)

    def _copies(self) -> Iterator[Sighting]:
        """Of a whole app. Where several items have the very same text, the first to be written is the one copied."""
        copied = Artifact.objects.filter(id__in=self._published.values("artifact"), origin=Artifact.Origin.COPIED)
        copied = copied.filter(Q(path__endswith="/bee.js") | Q(path__endswith=".dance.json"))
        alike = public_items().filter(current__artifact__path__in=copied.values("path")).order_by("-current__artifact")
        rows = alike.values_list("current__artifact__path", "current__artifact__text", "current__artifact", "id")
        first = {(path, text): (artifact, item) for path, text, artifact, item in rows}
        for copy, project, path, text in copied.values_list("id", "project", "path", "text"):
            artifact, item = first.get((path, text), (copy, 0))
            if artifact < copy:
                yield Sighting(item, project, path, True, True)

    def of_skills(self) -> dict[tuple[UUID, tuple[str, str]], Parts]:
        """By project, and the Skill's name and version. Recorded answers and trials say nothing of a Skill."""
        real = self._public & Q(project__is_replay=False)
        answers = Answer.objects.filter(real, created__gte=timezone.now() - KEPT_FOR).exclude(card__in=self._trials())
        answers = answers.filter(status__in=[Answer.Status.ACCEPTED, Answer.Status.REJECTED])
        verdicts: dict[tuple[UUID, tuple[str, str]], Counter[str]] = defaultdict(Counter)
        for project, named, status, count in answers.values_list("project", "card__skill", "status").annotate(
            Count("id")
        ):
            for skill in _site_skills_in(named):
                verdicts[project, skill][status] += count
        days: dict[tuple[UUID, tuple[str, str]], list[Seen]] = defaultdict(list)
        written = Day.objects.filter(real, artifact__origin=Artifact.Origin.CARD)
        for project, named, has_failed in written.values_list("project", "artifact__skill", "has_failed"):
            for skill in _site_skills_in(named):
                days[project, skill].append(Seen(has_failed, 0))
        stuck = set(Cell.objects.filter(real, status=Cell.Status.STUCK).values_list("project", flat=True))
        found = {}
        for key in (key for key in verdicts.keys() | days.keys() if key[0] in self.owners):
            project, said = key[0], verdicts[key]
            found[key] = {"reused": 1.0} | self._feedback(project)
            found[key] |= {"correct": _correctness(days[key])} if days[key] else {}
            found[key] |= {"efficient": said[Answer.Status.ACCEPTED] / said.total()} if said else {}
            if project in self.publishing or project in stuck:
                found[key]["goal"] = float(project in self.publishing)
        return found

    def _trials(self) -> list[int]:
        cells = Cell.objects.filter(self._public, kind__in=TRIALS.values()).values_list("project", "id")
        cards = (Card.objects.filter(project=project, bases__contains=f'"{cell}":') for project, cell in cells)
        return [card for each in cards for card in each.values_list("id", flat=True)]
