import pytest

from apps.accounts.owner import site_owner
from tests.goals.growing import Tree
from tests.swarm.building import build, client_of, quick_gate

__all__ = ["build", "quick_gate"]


@pytest.fixture
def tree(quick_gate):
    return Tree.launched([1], [2])


@pytest.fixture
def operator(db):
    return client_of(site_owner().username)
