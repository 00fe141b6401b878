from celery import shared_task

from apps.catalogue.listing import stock_all
from apps.hives.database import reconnecting


@shared_task(name="catalogue.stock")
def stock() -> None:
    with reconnecting():
        stock_all()
