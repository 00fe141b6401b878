from datetime import timedelta

from celery import shared_task
from django.core.cache import cache
from django.utils import timezone

from apps.hives.database import reconnecting
from apps.nectar import sweeping

# A change is dated before it is committed.
_OVERLAP = timedelta(seconds=30)


@shared_task(name="nectar.sweep")
def sweep() -> None:
    """The first of each hour looks at every project, and the others at those that have changed since."""
    began = timezone.now()
    key = f"nectar:swept:{began.hour}"
    with reconnecting():
        if sweeping.sweep(since=cache.get(key)):
            cache.set(key, began - _OVERLAP, 3600)
