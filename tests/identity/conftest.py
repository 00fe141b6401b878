import pytest

from apps.accounts.models import User
from tests.identity.signing import Device
from tests.swarm.building import build, quick_gate

__all__ = ["build", "quick_gate"]


@pytest.fixture
def ann(db):
    return User.objects.get_or_create(username="ann")[0]


@pytest.fixture
def device(ann):
    return Device(ann)
