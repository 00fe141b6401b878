from celery import shared_task

from apps.hives.database import reconnecting
from apps.identity.nonces import forget_old_nonces
from apps.identity.pairings import forget_expired_pairings


@shared_task(name="identity.forget")
def forget() -> None:
    with reconnecting():
        forget_old_nonces()
        forget_expired_pairings()
