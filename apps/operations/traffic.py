"""One log line and one count for each request and each socket's handshake."""

import logging
import secrets
import time
from dataclasses import dataclass, field
from http import HTTPMethod

from apps.operations.metrics import LATENCY, REFUSALS, REQUESTS
from apps.operations.refusals import Refusal

logger = logging.getLogger(__name__)

_METHODS = {*HTTPMethod, "SOCKET"}


@dataclass
class Visit:
    method: str
    address: str
    route: str = "none"
    """The name of what answered. Whoever finds that out sets it."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    began: float = field(default_factory=time.perf_counter)
    status: int = 0

    def note_refusal(self, refusal: Refusal) -> None:
        self.route = f"refused:{refusal.reason}"
        REFUSALS.labels(refusal.reason).inc()

    def note_answer(self, status: int) -> None:
        self.status, seconds = status, time.perf_counter() - self.began
        method = self.method if self.method in _METHODS else "OTHER"
        REQUESTS.labels(self.route, method, status).inc()
        LATENCY.labels(self.route).observe(seconds)
        if logger.isEnabledFor(logging.INFO):
            facts = {
                "method": method,
                "route": self.route,
                "status": status,
                "ms": round(seconds * 1000, 1),
                "address": self.address,
                "request_id": self.id,
            }
            logger.info("%(method)s %(route)s %(status)s %(ms)s ms", facts, extra=facts)
