"""Brings in the rounds that projects wait for. With none waiting, nothing leaves the site."""

from collections import defaultdict
from contextlib import suppress

from celery import shared_task
from django.conf import settings
from django.core.cache import cache
from django.utils import timezone

from apps.chance import beacon, seeds
from apps.draws import relays
from apps.draws.models import Urn
from apps.draws.urns import keep, urn_of
from apps.hives.database import reconnecting
from apps.projects.changes import Gone, changing, record
from apps.projects.models import Project
from apps.projects.scope import across_projects

_AT_A_TIME = 20
_BUSY, _SECONDS_OF_REST = "draws:listening", 60


def _hear(project: Project, number: int, signature: str) -> None:
    with suppress(Gone), changing(project):
        if (urn := urn_of(project.id)).awaited == number:
            record(project, "beacon.heard", round=number, signature=signature)
            seeds.hear(urn.chains, number, signature)
            keep(urn)


def _due() -> dict[int, list[Project]]:
    """The very latest round may not have reached the relays."""
    waiting = defaultdict(list)
    with across_projects():
        urns = Urn.objects.filter(awaited__lt=beacon.round_at(timezone.now())).select_related("project")
        for urn in urns.order_by("awaited")[:_AT_A_TIME]:
            waiting[urn.awaited or 0].append(urn.project)
    return waiting


def listen() -> None:
    """After a failure it rests, so that dead relays take up neither the worker's threads nor the log."""
    if not (settings.BEACON_RELAYS and (due := _due()) and cache.add(_BUSY, True, _SECONDS_OF_REST)):
        return
    for number, projects in due.items():
        if not (signature := relays.fetch(number)):
            return
        for project in projects:
            _hear(project, number, signature)
    cache.delete(_BUSY)


@shared_task(name="draws.listen")
def sweep() -> None:
    with reconnecting():
        listen()
