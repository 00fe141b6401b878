from celery import shared_task

from apps.hives.database import reconnecting
from apps.hives.files.sweeping import sweep_blobs, sweep_uploads


@shared_task(name="files.sweep")
def sweep() -> None:
    with reconnecting():
        sweep_uploads()
        sweep_blobs()
