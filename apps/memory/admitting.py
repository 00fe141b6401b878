"""Memory proposes, and this disposes. It keeps off a card what its reader knows, or must not know.

It is asked after visibility has been settled and before the best are chosen, so what it refuses takes up no place.
Rules about structure, such as that a Bee is delisted, are the graph's, and come as a `Sieve`.
"""

from collections.abc import Callable, Sequence

from apps.cells.models import Cell
from apps.memory.models import Experience
from apps.memory.situations import Work

Sieve = Callable[[Sequence[Experience]], list[Experience]]


def is_known_to(work: Work, each: Experience) -> bool:
    """The board tells a cell of its own dead ends. And a test that a Bee once failed in view may be hidden by now."""
    if each.project_id != work.project:
        return False
    if each.result == Experience.Result.RELEASED:
        return True
    is_its_own = (each.kind, each.subject) == (work.kind, work.subject)
    return is_its_own and (each.result == Experience.Result.STUCK or work.kind == Cell.Kind.BEE)


def admitted(work: Work, proposed: Sequence[Experience]) -> list[Experience]:
    return [each for each in proposed if not is_known_to(work, each)]
