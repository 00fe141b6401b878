"""Numbers the changes to entries, so that an index can ask for what is new.

Numbers are given after the writer's commit, in a transaction of their own. So they appear in order, and no writer waits
for another. An entry that a crash leaves without one is still found, and is numbered along with the next.
"""

from django.db import transaction
from django.db.models import QuerySet

from apps.finding.models import UNSETTLED, Counter, Entry, new_stamp


def _settle() -> None:
    with transaction.atomic():
        counter, _is_new = Counter.objects.select_for_update().get_or_create(id=1)
        counter.revision += 1
        # Whoever holds a locked row will settle it.
        waiting = Entry.objects.filter(revision=UNSETTLED).select_for_update(skip_locked=True)
        if Entry.objects.filter(id__in=waiting.values("id")).update(revision=counter.revision):
            counter.save()


def settle_soon() -> None:
    transaction.on_commit(_settle, robust=True)


def revise(entries: QuerySet[Entry], **fields: object) -> None:
    if entries.update(**fields, stamp=new_stamp(), revision=UNSETTLED):
        settle_soon()
