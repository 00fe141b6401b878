from celery import shared_task

from apps.hives.database import reconnecting
from apps.nectar import sweeping


@shared_task(name="nectar.sweep")
def sweep() -> None:
    with reconnecting():
        sweeping.sweep()
