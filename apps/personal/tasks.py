from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore

from apps.hives.database import reconnecting
from apps.personal.settling import settle_all


@shared_task(name="personal.settle")
def settle() -> None:
    with reconnecting():
        settle_all()


@shared_task(name="personal.clear_sessions")
def clear_sessions() -> None:
    with reconnecting():
        SessionStore.clear_expired()
