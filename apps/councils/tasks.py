"""Finds the runs that wait for Autopilot. Each call gets a thread of its own, since Celery's are for live apps."""

import threading
from collections import Counter
from contextlib import suppress
from uuid import UUID

from celery import shared_task
from django.db import connection
from django.utils import timezone

from apps.councils.models import Exchange, Run
from apps.councils.piloting import answer_next_turn
from apps.councils.runs import sitting
from apps.councils.turns import free_turns
from apps.hives.database import reconnecting
from apps.installation.holding import is_held
from apps.projects.changes import Gone
from apps.projects.scope import across_projects

MOST_CALLS, MOST_CALLS_EACH = 10, 5

_lock = threading.Lock()
_threads: dict[threading.Thread, UUID] = {}


def _answer(run: Run) -> None:
    try:
        answer_next_turn(run)
    finally:
        connection.close()


@shared_task(name="councils.sweep")
def sweep() -> None:
    now = timezone.now()
    with reconnecting(), across_projects():
        lapsed = Exchange.objects.filter(outcome=Exchange.RUNNING, until__lte=now).values("run")
        for run in Run.objects.filter(id__in=lapsed).select_related("project"):
            with suppress(Gone), sitting(run):
                pass
        due = free_turns().filter(run__filler=Run.Filler.AUTOPILOT, run__trouble="", run__due__lte=now)
        turns = list(due.select_related("run__project").defer("run__files"))
        if turns and is_held():
            return
    with _lock:
        for thread in [each for each in _threads if not each.is_alive()]:
            del _threads[thread]
        busy = Counter(_threads.values())
        for turn in turns:
            if len(_threads) < MOST_CALLS and busy[turn.project_id] < MOST_CALLS_EACH:
                thread = threading.Thread(target=_answer, args=[turn.run], name="council", daemon=True)
                thread.start()
                _threads[thread] = turn.project_id
                busy[turn.project_id] += 1
