"""Limits on how often something may be tried. They are counted in the cache, so they hold across processes."""

from dataclasses import dataclass
from datetime import timedelta

from django.core.cache import cache
from django.http import HttpRequest

from config.addresses import network_of


@dataclass(frozen=True)
class Limit:
    name: str
    times: int
    span: timedelta

    def allows(self, request: HttpRequest) -> bool:
        """Counts one try, against the address and against the account."""
        subjects = [network_of(request.META.get("REMOTE_ADDR", ""))]
        subjects += [f"person{request.user.pk}"] if request.user.is_authenticated else []
        return all(self._count(f"tries:{self.name}:{subject}") <= self.times for subject in subjects)

    def _count(self, key: str) -> int:
        if cache.add(key, 1, self.span.total_seconds()):
            return 1
        try:
            return cache.incr(key)
        except ValueError:
            # It expired between the two calls.
            return 1
