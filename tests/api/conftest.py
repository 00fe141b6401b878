import pytest

from tests.api.calling import Caller
from tests.swarm.building import quick_gate

__all__ = ["quick_gate"]


@pytest.fixture
def ann(quick_gate):
    """The owner of a project that has just been started."""
    return Caller("ann").start()
