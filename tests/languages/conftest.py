import pytest
from django.utils import translation

from tests.swarm.building import quick_gate

__all__ = ["quick_gate"]


@pytest.fixture
def chinese():
    translation.activate("zh-hans")
