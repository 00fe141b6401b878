"""Calls the tools that experts wait for. A search can be slow, so it gets a thread: Celery's are for live apps."""

import threading
from contextlib import suppress

from celery import shared_task
from django.db import connection

from apps.councils.models import Run
from apps.councils.teams.driver import KIND
from apps.councils.teams.tools import call_tools
from apps.hives.database import reconnecting
from apps.installation.holding import is_held
from apps.projects.changes import Gone
from apps.projects.scope import across_projects

_one_at_a_time = threading.Lock()


def _call(runs: list[Run]) -> None:
    try:
        with _one_at_a_time:
            for run in runs:
                with suppress(Gone, Run.DoesNotExist):
                    call_tools(run)
    finally:
        connection.close()


@shared_task(name="councils.call_tools")
def sweep(run_id: int | None = None) -> None:
    """With no run, it finds those whose hint was lost."""
    if run_id is None and _one_at_a_time.locked():
        return
    with reconnecting(), across_projects():
        sitting = Run.objects.filter(kind=KIND, ended=None, project__is_taken_down=False).select_related("project")
        runs = list(sitting.filter(id=run_id) if run_id else sitting)
        if not runs or is_held():
            return
    threading.Thread(target=_call, args=[runs], name="tools", daemon=True).start()
