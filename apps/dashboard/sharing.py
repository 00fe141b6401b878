"""A change makes every viewer ask for the same fragment at once. One of them draws it, and the rest take that."""

import hashlib
import threading
from collections.abc import Callable

from django.core.cache.backends.locmem import LocMemCache
from django.utils.translation import get_language

# In this process, so that a dashboard outlives an outage of Redis.
_drawn = LocMemCache("fragments", {"TIMEOUT": 10, "OPTIONS": {"MAX_ENTRIES": 200}})
_turns = [threading.Lock() for _turn in range(16)]


def shared(draw: Callable[[], str], *facts: object) -> str:
    """`facts` must be everything that the fragment depends on, apart from the language. Check permission first."""
    key = hashlib.sha256(repr((get_language(), facts)).encode()).hexdigest()
    with _turns[hash(key) % len(_turns)]:
        return str(_drawn.get_or_set(key, draw))
