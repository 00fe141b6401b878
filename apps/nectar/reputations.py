from collections.abc import Iterable

from django.db.models import QuerySet

from apps.merit import earning
from apps.merit.deeds import CONTRIBUTIONS
from apps.merit.reputation import MOVED_BY, START, reputation_after
from apps.nectar.models import Deed, Repute

# Nearly every deed leaves at most 95% of what came before it, so an older one weighs less than a unit.
_REMEMBERED = 200


def reputation_of(person: int) -> int:
    """From 0 to 10,000, in one look-up by key. It follows their work within a few seconds."""
    found = Repute.objects.filter(person=person).values_list("reputation", flat=True)
    return next(iter(found), START)


def reputation_from(deeds: QuerySet[Deed]) -> int:
    """What some of one person's deeds would give by themselves."""
    latest = deeds.filter(kind__in=MOVED_BY).order_by("-id").values_list("kind", flat=True)
    return reputation_after(reversed(list(latest[:_REMEMBERED])))


def reckon(new: Iterable[earning.Deed]) -> None:
    """In the order in which the site's chain has them. Hold its lock."""
    moving = [deed for deed in new if deed.kind in MOVED_BY]
    reputes = Repute.objects.in_bulk({deed.person for deed in moving})
    for deed in moving:
        if not (repute := reputes.get(deed.person)):
            repute = reputes[deed.person] = Repute(person=deed.person, reputation=START)
        repute.reputation = reputation_after([deed.kind], repute.reputation)
        if deed.kind in CONTRIBUTIONS:
            repute.since = min(deed.at, repute.since or deed.at)
    Repute.objects.bulk_create(
        reputes.values(), update_conflicts=True, unique_fields=["person"], update_fields=["reputation", "since"]
    )
