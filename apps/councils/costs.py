"""What a run has spent. An exchange that is under way counts at its worst case."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db.models import Count, F, Q, Sum

from apps.councils.models import Exchange, Run
from apps.projects.scope import in_projects


@dataclass(frozen=True)
class Spent:
    calls: int
    tokens: int
    cost: Decimal
    is_estimate: bool
    """Some of it was counted from the length of the text, as for a card that was pasted."""


def spent_on(run: Run, until: datetime | None = None) -> Spent:
    with in_projects(run.project_id):
        calls = Exchange.objects.filter(run=run).exclude(door=Exchange.Door.PERSON)
    sums = (calls.filter(started__lte=until) if until else calls).aggregate(
        calls=Count("id"),
        tokens=Sum(F("tokens_in") + F("tokens_out"), default=0),
        cost=Sum("cost", default=Decimal(0)),
        estimates=Count("id", filter=Q(is_estimate=True)),
    )
    return Spent(sums["calls"], sums["tokens"], sums["cost"], bool(sums["estimates"]))
