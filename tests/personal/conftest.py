import pytest

from tests.hives.conftest import clock
from tests.personal.people import App

__all__ = ["clock"]


@pytest.fixture
def app(clock):
    return App()
