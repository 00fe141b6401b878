import threading

from celery import shared_task

from apps.hives.database import reconnecting
from apps.swarm.evolving import evolve_all
from apps.swarm.verdicts import inspect_all

_inspecting = threading.Lock()


@shared_task(name="swarm.inspect")
def inspect() -> None:
    """One thread of a worker serves the gate's queue, which leaves the others to live apps."""
    if _inspecting.acquire(blocking=False):
        try:
            with reconnecting():
                inspect_all()
        finally:
            _inspecting.release()


@shared_task(name="swarm.evolve")
def evolve() -> None:
    with reconnecting():
        evolve_all()
