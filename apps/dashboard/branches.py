"""How far each top-level feature has come. The project must be in scope."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.utils import timezone

from apps.chance.boosts import in_force
from apps.draws.urns import urn_of
from apps.goals.models import Feature
from apps.projects.models import Project

State = Feature.State


class Node(NamedTuple):
    path: str
    title: str
    state: str


@dataclass(frozen=True)
class Branch:
    path: str
    title: str
    done: int
    total: int
    """These two count a library's cells. An app's features all use the same cells, so there they count leaves."""
    boost: int


def tree() -> list[Node]:
    return list(map(Node._make, Feature.objects.order_by("id").values_list(*Node._fields)))


def branches_of(project: Project, features: list[Node], cells: Iterable[tuple[str, bool]]) -> list[Branch]:
    """`cells` gives each one's branch, and whether it is done."""
    if not (tops := [each for each in features if each.path and "." not in each.path]):
        return []
    leaves = ((each.path.partition(".")[0], each.state == State.DONE) for each in features if each.state != State.SPLIT)
    counts = Counter(cells if project.is_library else leaves)
    boosts = in_force(urn_of(project.id).boosts, timezone.now())
    return [
        Branch(path, title, counts[path, True], counts[path, True] + counts[path, False], boosts.get(path, 1))
        for path, title, _state in tops
    ]
