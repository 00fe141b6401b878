"""What Prometheus reads. Every label comes from a fixed list, never from a request."""

import logging
from collections.abc import Iterator

from django.db import DatabaseError
from prometheus_client import REGISTRY, Counter, Gauge, Histogram, disable_created_metrics, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from apps.hives.models import InboxItem
from apps.operations.refusals import REASONS
from apps.projects.models import Project
from apps.projects.scope import across_projects
from apps.review.models import Inspection

logger = logging.getLogger(__name__)

disable_created_metrics()  # type: ignore[no-untyped-call]

REQUESTS = Counter("waggle_requests", "Requests and socket handshakes answered.", ["route", "method", "status"])
LATENCY = Histogram(
    "waggle_request_seconds",
    "Time until an answer begins.",
    ["route"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10),
)
SOCKETS = Gauge("waggle_open_sockets", "Sockets open to this process.")
REFUSALS = Counter("waggle_refusals", "Requests and sockets turned away before they reached Django.", ["reason"])
# A series that first appears at 1 shows no increase.
for _reason in REASONS:
    REFUSALS.labels(_reason)


def _counts() -> list[tuple[str, str, int]]:
    with across_projects():
        return [
            ("projects", "Projects.", Project.objects.count()),
            ("inbox_backlog", "Honey waiting to run.", InboxItem.objects.filter(envelope__isnull=False).count()),
            ("gate_queue", "Checks waiting or running.", Inspection.objects.filter(results__isnull=True).count()),
        ]


class _Database(Collector):
    """Counted when asked for, and the same from every process."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            counts = _counts()
        except DatabaseError as error:
            logger.warning("Metrics could not read the database: %s", error)
            counts = []
        yield GaugeMetricFamily("waggle_database_up", "Whether the database answered.", bool(counts))
        for name, meaning, count in counts:
            yield GaugeMetricFamily(f"waggle_{name}", meaning, count)


def exposition() -> bytes:
    return generate_latest(REGISTRY) + generate_latest(_Database())
