import pytest
from django.core.cache import cache

from apps.accounts.models import User
from tests.identity.signing import Device
from tests.swarm.building import build, quick_gate

__all__ = ["build", "quick_gate"]


@pytest.fixture(autouse=True)
def _no_tries_counted():
    cache.clear()


@pytest.fixture
def ann(db):
    return User.objects.get_or_create(username="ann")[0]


@pytest.fixture
def device(ann):
    return Device(ann)
