"""Runs what commits have left to be done outside: at least once, with its result returned as Honey exactly once.

- A try begins by moving the errand's `due` past a lease, so the errand of a worker that died is found again.
- The row goes in the transaction that posts its result. Of two tries that both finish, only the first finds it.
- Each try has a thread of its own, since Celery's are for live apps and a service may be slow.
"""

import logging
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from itertools import product
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Count, Min
from django.utils import timezone

from apps.formats.capabilities import PERMISSION_FOR
from apps.formats.files import Json
from apps.hives import inbox, rations
from apps.hives.commits import ask_for_errands, now_ms
from apps.hives.models import Errand
from apps.hives.programs import compiled
from apps.installation.holding import is_held
from apps.projects.scope import across_projects, in_projects
from apps.runtime.envelope import result_of
from apps.wording import english
from config.outages import OUTAGES

logger = logging.getLogger(__name__)

LEASE_MS = 60_000
MOST_THREADS, MOST_THREADS_EACH = 12, 4
# After a long outage, or a restore from a backup, doing it would surprise people more than not doing it.
TOO_LATE = timedelta(days=1)


class TryAgain(Exception):
    """A failure that may pass. `outcome` is what the step hears if no tries are left."""

    def __init__(self, outcome: Json) -> None:
        super().__init__()
        self.outcome = outcome


@dataclass(frozen=True)
class Runner:
    run: Callable[[Errand], Json]
    """Gives `{"result"}` or a `failure`, well within the lease. It has the project in scope, and no transaction."""
    quota: str | None = None
    """What `rations.take` spends before the first try."""
    pauses: tuple[int, ...] = (2, 10)
    """The seconds before each further try."""


RUNNERS: dict[str, Runner] = {}
"""By the System Bee's name. A package adds its own when it is ready."""

_lock = threading.Lock()
_busy: Counter[int] = Counter()


def failure(code: str, message: str, detail: str = "") -> Json:
    return {"error": {"code": code, "message": message} | ({"detail": detail} if detail else {})}


def before_waiting() -> None:
    """For a runner to call before it goes to the network, since pages need the pool's connections more."""
    if not connection.in_atomic_block:
        connection.close()


def start_due() -> None:
    """A free thread goes to the Hive that has the fewest."""
    with across_projects():
        due = Errand.objects.filter(due__lte=now_ms()).values_list("project", "hive")
        waiting = list(due.annotate(count=Count("id")).alias(first=Min("due")).order_by("first"))
    if waiting and is_held():
        return
    started: Counter[int] = Counter()
    with _lock:
        for level, (project_id, hive_id, count) in product(range(MOST_THREADS_EACH), waiting):
            if _busy[hive_id] == level and started[hive_id] < count and _busy.total() < MOST_THREADS:
                threading.Thread(target=_work, args=[project_id, hive_id], name="errand", daemon=True).start()
                _busy[hive_id] += 1
                started[hive_id] += 1


def _work(project_id: UUID, hive_id: int) -> None:
    try:
        with in_projects(project_id):
            has_run = run_next(hive_id)
    finally:
        with _lock:
            _busy[hive_id] -= 1
            if not _busy[hive_id]:
                del _busy[hive_id]
        connection.close()
    if has_run:
        ask_for_errands()


def run_next(hive_id: int) -> bool:
    """Try the errand that has been due for longest. Returns whether there was one."""
    if (errand := _claim(hive_id)) is None:
        return False
    try:
        outcome = _refusal(errand) or _try(errand)
    except TryAgain as again:
        outcome, pauses = again.outcome, RUNNERS[errand.alias].pauses
        if errand.tries <= len(pauses):
            Errand.objects.filter(id=errand.id, tries=errand.tries).update(
                due=now_ms() + pauses[errand.tries - 1] * 1000
            )
            return True
    with transaction.atomic():
        if Errand.objects.filter(id=errand.id).delete()[0] and errand.call:
            inbox.post(errand.hive, result_of(errand.call, outcome))
    return True


def _claim(hive_id: int) -> Errand | None:
    now = now_ms()
    due = Errand.objects.filter(hive=hive_id, due__lte=now).select_related("hive", "project").order_by("due", "id")
    while errand := due.first():
        errand.tries += 1
        if Errand.objects.filter(id=errand.id, due=errand.due).update(due=now + LEASE_MS, tries=errand.tries):
            return errand
    return None


def _refusal(errand: Errand) -> Json:
    """The release that left the errand may since have been replaced, or the app taken down."""
    hive, runner = errand.hive, RUNNERS.get(errand.alias)
    permitted = compiled(hive.project_id, hive.release_id).program.bundle["permissions"]
    if runner is None or PERMISSION_FOR.get(errand.alias) not in permitted or errand.project.is_taken_down:
        return failure("forbidden", english("This app has no permission to do that."))
    if errand.tries > len(runner.pauses) + 1 or timezone.now() - errand.at > TOO_LATE:
        return _given_up()
    if errand.tries == 1 and runner.quota and not rations.take(hive, runner.quota):
        return failure("quota", english("This app has done that too often for now. Try again later."))
    return None


def _try(errand: Errand) -> Json:
    try:
        return RUNNERS[errand.alias].run(errand)
    except (TryAgain, *OUTAGES):
        raise
    except Exception as error:
        # Its text may quote a secret or a person's words.
        logger.error("Errand %s (%s) raised %s", errand.id, errand.alias, type(error).__name__)
        raise TryAgain(_given_up()) from None


def _given_up() -> Json:
    return failure("unavailable", english("Waggle could not finish that. Check whether it was done, and try again."))
