import pytest
from django.utils import translation

from tests.swarm.building import quick_gate

__all__ = ["quick_gate"]


@pytest.fixture(autouse=True)
def no_language_is_left_active():
    yield
    translation.deactivate()


@pytest.fixture
def chinese():
    translation.activate("zh-hans")
