"""What each address may ask of one web process. Use it only from the event loop."""

import math
from collections import Counter, OrderedDict

from django.conf import settings

from apps.hives.quotas import Meter
from apps.operations.protocol import Scope
from apps.operations.refusals import Refusal

_MINUTE = 60
_MOST_NETWORKS = 50_000
# An app's first visit loads dozens of files, and each takes little work.
_STATIC_COST = 0.1
_OPEN_RETRY_SECONDS = 10


def is_static(scope: Scope) -> bool:
    return bool(scope["path"].startswith(settings.STATIC_URL))


def cost_of(scope: Scope) -> float:
    """In requests."""
    return _STATIC_COST if is_static(scope) else 1


class Budgets:
    def __init__(self, most_networks: int = _MOST_NETWORKS) -> None:
        self._most_networks = most_networks
        self._meters: OrderedDict[str, Meter] = OrderedDict()
        self._open: Counter[str] = Counter()

    def spend(self, network: str, cost: float, now: float) -> Refusal | None:
        """A refused request costs nothing, so whoever waits as long as they are told is served."""
        if network not in self._meters:
            self._meters[network] = Meter(settings.BUDGET_REQUESTS, _MINUTE)
            if len(self._meters) > self._most_networks:
                self._meters.popitem(last=False)
        self._meters.move_to_end(network)
        meter = self._meters[network]
        if rest := meter.rest(now):
            return Refusal("requests", math.ceil(rest))
        meter.spend(cost, now)
        return None

    def open(self, network: str) -> Refusal | None:
        """Unless it is refused, `close` must follow."""
        if self._open[network] >= settings.BUDGET_OPEN:
            return Refusal("open", _OPEN_RETRY_SECONDS)
        self._open[network] += 1
        return None

    def close(self, network: str) -> None:
        self._open[network] -= 1
        if not self._open[network]:
            del self._open[network]
