import pytest

from tests.dispatch.asking import Helper
from tests.swarm.building import build, quick_gate

__all__ = ["build", "quick_gate"]


@pytest.fixture
def listed(build):
    return build.make_public()


@pytest.fixture
def vic(db):
    return Helper("vic")


@pytest.fixture
def wes(db):
    return Helper("wes")
