"""The gate's queue. One child process runs at a time, at low priority, so the gate never starves a live app.

Whoever has had the least of the gate goes first, and then the oldest.
"""

import heapq
import logging
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta

from django.db.models import BigIntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from apps.formats.files import Json
from apps.gate.job import Job
from apps.gate.memory import Known
from apps.gate.process import GateProcess, GateStopped
from apps.hives.database import reconnecting
from apps.projects.models import Membership
from apps.projects.scope import across_projects, prepared, prepared_update
from apps.review.models import Inspection
from apps.wording import english
from config.outages import OUTAGES
from config.prepared import Update

logger = logging.getLogger(__name__)

TIME_LIMIT = timedelta(minutes=2)
# The kind of a check that could not be made. It is Waggle's fault, and counts against nobody.
PLATFORM = "platform"
# The queue is read again this often, and not for each turn.
_LINE_SECONDS = 0.25

_gate = GateProcess()


def _free(stale: datetime) -> QuerySet[Inspection]:
    """An inspection whose process died is claimed again once its time is up."""
    return Inspection.objects.filter(Q(started__isnull=True) | Q(started__lt=stale), results__isnull=True)


@prepared
def _waiting(stale: datetime) -> QuerySet[Inspection, tuple[int, int]]:
    """Each with the person whose turn it uses: who handed the answer in, or else the owner."""
    owner = Membership.objects.filter(project=OuterRef("project"), role=Membership.Role.OWNER).values("user")
    asker = Coalesce("answer__by", Subquery(owner), output_field=BigIntegerField())
    return _free(stale).values_list("id", asker).order_by("id")


@prepared_update
def _start(number: int, stale: datetime, now: datetime) -> Update:
    return _free(stale).filter(id=number), {"started": now}


@prepared
def _inspection(number: int) -> QuerySet[Inspection]:
    return Inspection.objects.select_related("project").filter(id=number)


def _stale() -> datetime:
    return timezone.now() - TIME_LIMIT * 1.5


def _claim(number: int) -> list[Inspection]:
    with across_projects():
        return _inspection(number) if _start(number, _stale(), timezone.now()) else []


def _line_up(spent: Mapping[int, float]) -> list[tuple[float, int, int]]:
    """In order, which also makes it a heap."""
    with across_projects():
        return sorted((spent.get(person, 0), number, person) for number, person in _waiting(_stale()))


def turns() -> Iterator[Inspection]:
    """Claims each inspection in turn, until none waits. The time until the next is asked for is charged to its person.

    It is counted until the queue is empty, so that having many projects buys no more of the gate.
    """
    spent: dict[int, float] = defaultdict(float)
    while line := _line_up(spent):
        until = time.monotonic() + _LINE_SECONDS
        while line and time.monotonic() < until:
            had, number, person = heapq.heappop(line)
            if had < spent[person]:
                heapq.heappush(line, (spent[person], number, person))
                continue
            for inspection in _claim(number):
                began = time.perf_counter()
                yield inspection
                spent[person] += time.perf_counter() - began


def outwait_outage(inspection: Inspection) -> None:
    """Returns once the database takes a write again. If it never does, the claim runs out and another is made."""
    deadline = time.monotonic() + TIME_LIMIT.total_seconds()
    while True:
        try:
            with reconnecting(), across_projects():
                Inspection.objects.filter(id=inspection.id).update(started=timezone.now())
            return
        except OUTAGES:
            if time.monotonic() > deadline:
                raise
            time.sleep(1)


def release_claims() -> None:
    """For a server that has just started, and is the only one."""
    with across_projects():
        Inspection.objects.filter(results__isnull=True).update(started=None)


def platform_fault() -> list[Json]:
    """The checks of a job that Waggle could not finish."""
    message = english("Waggle could not finish checking this. Hand it in again; if this repeats, make it simpler.")
    return [{"kind": PLATFORM, "target": "gate", "passed": False, "message": message}]


def has_platform_fault(results: list[list[Json]]) -> bool:
    return any(check["kind"] == PLATFORM for checks in results for check in checks)


def interrupted_inspection() -> Inspection | None:
    """The project's last inspection, if it was of the whole app and Waggle could not finish it."""
    last = Inspection.objects.defer("jobs").order_by("id").last()
    return last if last and last.answer_id is None and has_platform_fault(last.results or []) else None


def run_gate(jobs: list[Job], known: Known) -> tuple[list[list[Json]], dict[str, Json]]:
    """The checks of each job, and the verdicts that were not among those known."""
    try:
        reply = _gate.ask(jobs, known, TIME_LIMIT.total_seconds())
    except (GateStopped, OSError) as error:
        logger.error("The gate did not finish: %s", error)
        return [platform_fault() for _job in jobs], {}
    return reply["results"], reply["learned"]
