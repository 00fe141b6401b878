from celery import shared_task

from apps.cells.allowance import forget_networks
from apps.dispatch.lapses import expire_leases
from apps.hives.database import reconnecting


@shared_task(name="dispatch.expire")
def sweep() -> None:
    with reconnecting():
        expire_leases()
        forget_networks()
