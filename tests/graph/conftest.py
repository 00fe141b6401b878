from contextlib import contextmanager

import pytest

from apps.graph.filtering import Filter
from apps.skills import matching
from tests.catalogue.conftest import source
from tests.swarm.building import build, quick_gate

__all__ = ["build", "quick_gate", "source"]


@pytest.fixture
def unfiltered(monkeypatch):
    """The control: inside it, whatever is proposed goes on the card."""

    @contextmanager
    def unfiltered():
        with monkeypatch.context() as patched:
            patched.setattr(Filter, "admits", lambda *_asked: True)
            patched.setattr(Filter, "memories", lambda _self, proposed: proposed)
            patched.setattr(matching, "compatible", lambda proposed, _skills: proposed)
            yield

    return unfiltered
