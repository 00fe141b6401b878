from celery import shared_task

from apps.hives.database import reconnecting
from apps.lending.guests import forget_idle_guests


@shared_task(name="lending.forget")
def forget() -> None:
    with reconnecting():
        forget_idle_guests()
