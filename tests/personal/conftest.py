import pytest
from django.core.cache import cache

from tests.hives.conftest import clock
from tests.personal.people import App

__all__ = ["clock"]


@pytest.fixture(autouse=True)
def _no_earlier_tries():
    cache.clear()


@pytest.fixture
def app(clock):
    return App()
