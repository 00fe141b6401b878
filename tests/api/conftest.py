import pytest
from django.core.cache import cache

from tests.api.calling import Caller
from tests.swarm.building import quick_gate

__all__ = ["quick_gate"]


@pytest.fixture(autouse=True)
def _no_tries_counted():
    cache.clear()


@pytest.fixture
def ann(quick_gate):
    """The owner of a project that has just been started."""
    return Caller("ann").start()
