from collections.abc import Iterable

from django.db.models import QuerySet

from apps.merit import earning
from apps.merit.reputation import MOVED_BY, REMEMBERED, START, reputation_after
from apps.nectar.models import Deed, Repute


def reputation_of(person: int) -> int:
    """From 0 to 10,000, in one look-up by key. It follows their work within a few seconds."""
    found = Repute.objects.filter(person=person).values_list("reputation", flat=True)
    return next(iter(found), START)


def reputation_from(deeds: QuerySet[Deed]) -> int:
    latest = deeds.filter(kind__in=MOVED_BY).order_by("-at", "-chain", "-number").values_list("kind", flat=True)
    return reputation_after(list(latest[:REMEMBERED])[::-1])


def reckon(new: Iterable[earning.Deed]) -> None:
    """From the deeds, and not from the last value, because projects are read in any order. Hold the site's lock."""
    moving = [deed for deed in new if deed.kind in MOVED_BY]
    known = Repute.objects.in_bulk({deed.person for deed in moving})
    reputes = {deed.person: known.get(deed.person) or Repute(person=deed.person) for deed in moving}
    for deed in moving:
        if deed.kind == earning.CONFIRMED:
            reputes[deed.person].since = min(deed.at, reputes[deed.person].since or deed.at)
    for person, repute in reputes.items():
        repute.reputation = reputation_from(Deed.objects.filter(person=person))
    Repute.objects.bulk_create(
        reputes.values(), update_conflicts=True, unique_fields=["person"], update_fields=["reputation", "since"]
    )
