"""The better version that is being made in the project in scope, if any. apps/swarm/evolving.py starts and ends it."""

from django.db.models import Exists, OuterRef, Q

from apps.governance.models import Decision
from apps.scores.models import Evolution

Kind = Decision.Kind

_ENDINGS = [Kind.RELEASE_PUBLISHED, Kind.RELEASE_UNDONE, Kind.PLAN_CORRECTED, Kind.BEE_UPGRADED, Kind.EXAMPLES_WANTED]
_ENDINGS += [Kind.EXAMPLE_WRITTEN, Kind.EXAMPLE_REMOVED, Kind.SPLIT_APPROVED, Kind.SPLIT_REFUSED, Kind.SPLIT_UNDONE]
"""After one of these the work is published, or is part of a change that the owner has asked for."""


def under_way() -> Evolution | None:
    is_redesigned = Q(kind=Kind.CELL_REOPENED, subject__startswith="design")
    ended = Decision.objects.filter(Q(kind__in=_ENDINGS) | is_redesigned, at__gte=OuterRef("begun"))
    return Evolution.objects.filter(~Exists(ended), state=Evolution.State.OPEN).select_related("artifact").first()
