import pytest

from apps.operations.entrance import Entrance
from tests.operations import site


@pytest.fixture
def entrance(settings):
    settings.ROOT_URLCONF = site.__name__
    return Entrance(site.sockets)
