from celery import shared_task

from apps.hives.database import reconnecting
from apps.registry.sealing import seal_site


@shared_task(name="evidence.seal")
def seal() -> None:
    with reconnecting():
        seal_site()
