import pytest

from tests.client.desks import checker_in_process
from tests.repositories.working import Shop
from tests.swarm.building import quick_gate

__all__ = ["checker_in_process", "quick_gate"]


@pytest.fixture
def shop(quick_gate):
    return Shop()
