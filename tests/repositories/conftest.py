import pytest

from tests.repositories.working import Shop
from tests.swarm.building import quick_gate

__all__ = ["quick_gate"]


@pytest.fixture
def shop(quick_gate):
    return Shop()
