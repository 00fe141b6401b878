"""How far each top-level feature has come. The project must be in scope."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count

from apps.cells.models import Cell
from apps.goals.models import Feature


@dataclass(frozen=True)
class Branch:
    path: str
    title: str
    done: int
    cells: int


def features_by_state() -> Counter[str]:
    return Counter(dict(Feature.objects.values_list("state").annotate(Count("id")).order_by()))


def branches_of(cells: Iterable[tuple[str, str]]) -> list[Branch]:
    """From each cell's branch and status."""
    counts = Counter((branch, status == Cell.Status.DONE) for branch, status in cells)
    tops = Feature.objects.exclude(path="").exclude(path__contains=".").order_by("id").values_list("path", "title")
    return [Branch(path, title, counts[path, True], counts[path, True] + counts[path, False]) for path, title in tops]
