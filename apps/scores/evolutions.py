"""The better versions that are due or under way in the project in scope. apps/swarm/evolving.py acts on them."""

from django.db.models import Exists, OuterRef, Q

from apps.cells.models import Cell
from apps.cells.parts import files_at
from apps.governance.models import Decision
from apps.scores.models import Evolution

Kind = Decision.Kind

_ENDINGS = [Kind.RELEASE_PUBLISHED, Kind.RELEASE_UNDONE, Kind.PLAN_CORRECTED, Kind.BEE_UPGRADED, Kind.EXAMPLES_WANTED]
_ENDINGS += [Kind.EXAMPLE_WRITTEN, Kind.EXAMPLE_REMOVED, Kind.SPLIT_APPROVED, Kind.SPLIT_REFUSED, Kind.SPLIT_UNDONE]
"""After one of these the work is published, or is part of a change that the owner has asked for."""


def first_due() -> Evolution | None:
    """The oldest wish that a cell could meet: the part is unchanged, and a Bee has a Builder's cell to reopen."""
    for each in Evolution.objects.filter(state=Evolution.State.WANTED).select_related("artifact").order_by("id"):
        built = Cell.objects.filter(kind=Cell.Kind.BEE, subject=each.part, status=Cell.Status.DONE)
        path = each.artifact.path
        if files_at([path]).get(path) == each.artifact.text and (not each.is_of_a_bee or built.exists()):
            return each
    return None


def under_way() -> Evolution | None:
    is_redesigned = Q(kind=Kind.CELL_REOPENED, subject__startswith="design")
    ended = Decision.objects.filter(Q(kind__in=_ENDINGS) | is_redesigned, at__gte=OuterRef("begun"))
    return Evolution.objects.filter(~Exists(ended), state=Evolution.State.OPEN).select_related("artifact").first()
