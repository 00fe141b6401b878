"""Finds the projects whose turn it is. Each call gets a thread of its own, since Celery's are for live apps."""

import threading
from collections import Counter
from uuid import UUID

from celery import shared_task
from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from apps.autopilot.answering import answer_next_card
from apps.autopilot.calls import LEASE
from apps.autopilot.models import RUNNING, Autopilot, Call
from apps.cells.models import Cell
from apps.goals.models import Feature
from apps.hives.database import reconnecting
from apps.installation.holding import is_held
from apps.projects.models import Project
from apps.projects.scope import across_projects

MOST_CALLS, MOST_CALLS_EACH = 8, 2

_lock = threading.Lock()
_threads: dict[UUID, tuple[int, threading.Thread]] = {}


def _candidates() -> QuerySet[Autopilot]:
    """One query that rules out most. Whoever has gone longest without a call comes first."""
    now, cells = timezone.now(), Cell.objects.filter(project=OuterRef("project"))
    calls = Call.objects.filter(project=OuterRef("project"))
    return Autopilot.objects.filter(
        Exists(cells.filter(status=Cell.Status.OPEN)),
        ~Exists(cells.filter(status=Cell.Status.CHECKING)),
        # In a tree of features, the work goes on around what is stuck.
        ~Exists(cells.filter(status=Cell.Status.STUCK)) | Exists(Feature.objects.filter(project=OuterRef("project"))),
        ~Exists(calls.filter(outcome=RUNNING, heard__gte=now - LEASE)),
        project__is_taken_down=False,
        project__is_paused=False,
        is_on=True,
        stop="",
        due__lte=now,
    ).order_by("due")


def _answer(project: Project) -> None:
    try:
        answer_next_card(project)
    finally:
        connection.close()


@shared_task(name="autopilot.sweep")
def sweep() -> None:
    with reconnecting(), across_projects():
        pilots = list(_candidates().select_related("project"))
        if pilots and is_held():
            return
    with _lock:
        for project_id in [each for each, (_person, thread) in _threads.items() if not thread.is_alive()]:
            del _threads[project_id]
        busy = Counter(person for person, _thread in _threads.values())
        for pilot in pilots:
            if pilot.project_id not in _threads and len(_threads) < MOST_CALLS and busy[pilot.by_id] < MOST_CALLS_EACH:
                thread = threading.Thread(target=_answer, args=[pilot.project], name="autopilot", daemon=True)
                thread.start()
                _threads[pilot.project_id] = pilot.by_id, thread
                busy[pilot.by_id] += 1
