import pytest
from django.core.cache import cache

from tests.swarm.building import build, quick_gate

__all__ = ["build", "quick_gate"]


@pytest.fixture(autouse=True)
def _no_tries_counted():
    cache.clear()
