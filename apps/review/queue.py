"""The gate's queue. One child process runs at a time, at low priority, so the gate never starves a live app.

Whoever has had the least of the gate goes first, and then the oldest.
"""

import logging
from collections.abc import Mapping
from datetime import timedelta

from django.db.models import BigIntegerField, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from apps.formats.files import Json
from apps.gate.process import GateProcess, GateStopped
from apps.projects.models import Membership
from apps.projects.scope import across_projects
from apps.review.models import Inspection
from apps.wording import english

logger = logging.getLogger(__name__)

TIME_LIMIT = timedelta(minutes=2)
# The kind of a check that could not be made. It is Waggle's fault, and counts against nobody.
PLATFORM = "platform"

_gate = GateProcess()


def claim_next(spent: Mapping[int, float]) -> tuple[Inspection, int] | None:
    """With the person whose turn it uses: who handed the answer in, or else the owner. `spent` is each one's time.

    An inspection whose process died is claimed again once its time is up.
    """
    with across_projects():
        free = Q(started__isnull=True) | Q(started__lt=timezone.now() - TIME_LIMIT * 1.5)
        waiting = Inspection.objects.filter(free, results__isnull=True)
        owner = Membership.objects.filter(project=OuterRef("project"), role=Membership.Role.OWNER).values("user")
        asker = Coalesce("answer__by", Subquery(owner), output_field=BigIntegerField())
        turns = waiting.values_list("id", asker).order_by("id")
        for number, person in sorted(turns, key=lambda turn: spent.get(turn[1], 0)):
            if waiting.filter(id=number).update(started=timezone.now()):
                for inspection in Inspection.objects.select_related("project").filter(id=number):
                    return inspection, person
    return None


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


def run_gate(jobs: list[Json], known: dict[str, Json]) -> tuple[list[list[Json]], dict[str, Json]]:
    """The checks of each job, and the verdicts that were not among those known."""
    try:
        reply = _gate.ask({"jobs": jobs, "known": known}, TIME_LIMIT.total_seconds())
    except (GateStopped, OSError) as error:
        logger.error("The gate did not finish: %s", error)
        return [platform_fault() for _job in jobs], {}
    return reply["results"], reply["learned"]
