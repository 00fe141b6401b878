import pytest

from tests.catalogue.hub import published
from tests.swarm.building import build, quick_gate

__all__ = ["build", "quick_gate"]


@pytest.fixture
def source(build):
    """A public, live to-do app, whose parts are in BeeHub."""
    return published(build)
