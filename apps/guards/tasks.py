import threading

from celery import shared_task

from apps.guards import sweeping
from apps.hives.database import reconnecting

_checking = threading.Lock()


@shared_task(name="guards.keep_time")
def keep_time() -> None:
    with reconnecting():
        sweeping.keep_time()


@shared_task(name="guards.look_for_changes")
def look_for_changes() -> None:
    with reconnecting():
        sweeping.look_for_changes()


@shared_task(name="guards.run_checks")
def run_checks() -> None:
    """On one thread of a worker, which leaves the others to live apps."""
    if _checking.acquire(blocking=False):
        try:
            with reconnecting():
                sweeping.run_checks()
        finally:
            _checking.release()
