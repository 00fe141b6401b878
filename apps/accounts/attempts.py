"""Limits on how often something may be tried. They are counted in the cache, so they hold across processes."""

from contextlib import suppress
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
    people: int = 1
    """How many people's tries one address gets."""

    def allows(self, request: HttpRequest) -> bool:
        """Counts one try. The account comes first, so that whoever is past their limit spends nobody else's."""
        if request.user.is_authenticated and self._count(f"person{request.user.pk}") > self.times:
            return False
        return self._count(network_of(request.META.get("REMOTE_ADDR", ""))) <= self.times * self.people

    def _count(self, subject: str) -> int:
        key, seconds, count = f"tries:{self.name}:{subject}", self.span.total_seconds(), 1
        if not cache.add(key, count, seconds):
            with suppress(ValueError):
                count = cache.incr(key)
            if count == 1:
                # It has just expired. Redis may then have made it afresh, to last for ever.
                cache.set(key, count, seconds)
        return count
