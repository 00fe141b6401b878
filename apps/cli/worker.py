"""A Celery worker and its beat, on threads. Periodic tasks only look for due work, so any number of beats may run."""

import gc
import logging
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

import click
from celery.beat import Scheduler, Service
from celery.worker.consumer import Consumer
from django.conf import settings
from django.db import connection
from django.utils import translation
from django.utils.translation import gettext as _

from apps.cli.startup import tell_of_hold
from apps.finding.shelves import warm_up
from apps.review.queue import release_claims
from apps.sandbox.guest import kernel_image
from config.celery import app as celery

logger = logging.getLogger(__name__)

_THREADS = 4
_RECONNECT_SECONDS = 0.25


class _Scheduler(Scheduler):
    # Stock, it sends on a connection of its own, which it waits for and in the end dies without.
    producer = None


class _Consumer(Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        """Stock, the pause between attempts grows to half a minute, and no app would answer for that long."""
        return conn.ensure_connection(max_retries=None, interval_start=_RECONNECT_SECONDS, interval_step=0)


def _vital_thread(name: str, work: Callable[[], None]) -> None:
    """A process that has lost its worker would look healthy and do nothing, so it ends, to be started again."""

    def run() -> None:
        try:
            work()
        finally:
            logger.critical("The %s stopped", name, exc_info=True)
            os._exit(1)

    threading.Thread(target=run, name=name, daemon=True).start()


def start_worker(on_ready: Callable[[], None] = lambda: None) -> None:
    # A click takes Python's lock many times, and by default each may wait 5 ms behind a page that is being drawn.
    sys.setswitchinterval(0.0005)
    # Where there may be other workers, a claim may be theirs, and has to run out instead.
    if not settings.REDIS_URL:
        release_claims()
    connection.close()
    worker = celery.WorkController(
        pool_cls="threads",
        consumer_cls=_Consumer,
        concurrency=_THREADS,
        ready_callback=lambda _consumer: on_ready(),
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    _vital_thread("worker", worker.start)
    _vital_thread("beat", Service(celery, max_interval=1, scheduler_cls=_Scheduler, remote_control=False).start)


def run_worker() -> None:
    tell_of_hold()
    kernel_image()
    warm_up()
    gc.freeze()
    greeting = _("The worker is running.")
    translation.deactivate()
    start_worker(lambda: click.echo(greeting))
    try:
        threading.Event().wait()
    finally:
        # All work is in the database and is found again, so there is nothing to wait for in the worker's threads.
        os._exit(0)
