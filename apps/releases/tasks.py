from celery import shared_task

from apps.hives.database import reconnecting
from apps.releases.amendments import forget_old
from apps.releases.sweeping import forget_removed


@shared_task(name="releases.forget")
def forget() -> None:
    with reconnecting():
        forget_old()
        forget_removed()
