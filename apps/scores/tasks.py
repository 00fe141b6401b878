from celery import shared_task

from apps.hives.database import reconnecting
from apps.scores.ranking import rank_all
from apps.scores.tallying import tally_all
from apps.scores.upgrades import offer_all


@shared_task(name="scores.rank")
def rank() -> None:
    with reconnecting():
        tally_all()
        rank_all()


@shared_task(name="scores.offer")
def offer() -> None:
    with reconnecting():
        offer_all()
