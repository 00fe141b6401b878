"""What an owner's changes to records replaced, for as long as they can be undone. The project must be in scope."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet, Sum, TextField
from django.db.models.functions import Cast, Length
from django.utils import timezone

from apps.hives.models import Hive
from apps.projects.scope import across_projects
from apps.releases.kept import Kept, keep
from apps.releases.models import Amendment, KeptPage

KEPT_FOR = timedelta(days=7)
MOST_BYTES = 200_000_000


def keep_amendment(hive: Hive, collection: str, kind: Amendment.Kind, entries: Sequence[Kept]) -> None:
    """Past the limit the oldest go, but never this one."""
    ours = {"project_id": hive.project_id, "release_id": hive.release_id}
    amendment = Amendment.objects.create(**ours, collection=collection, kind=kind, count=len(entries))
    keep(amendment, collection, entries)
    pages = KeptPage.objects.filter(amendment=amendment)
    amendment.size = pages.aggregate(size=Sum(Length(Cast("entries", TextField()))))["size"]
    amendment.save(update_fields=["size"])
    excess = Amendment.objects.aggregate(size=Sum("size"))["size"] - MOST_BYTES
    while excess > 0 and (oldest := Amendment.objects.earliest("id")) != amendment:
        excess -= oldest.size
        oldest.delete()


def undoable(collection: str) -> QuerySet[Amendment]:
    """The latest first."""
    recent = Amendment.objects.filter(collection=collection, at__gt=timezone.now() - KEPT_FOR)
    return recent.filter(Exists(KeptPage.objects.filter(amendment=OuterRef("id")))).order_by("-id")


def forget_old() -> None:
    with across_projects():
        Amendment.objects.filter(at__lte=timezone.now() - KEPT_FOR).delete()
