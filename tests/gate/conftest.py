import pytest

from apps.sandbox.guest import Guest


@pytest.fixture
def calls(monkeypatch):
    """Each request that a guest was sent, with its reply."""
    log, call = [], Guest.call

    def recording(self, op, **request):
        log.append(({"op": op, "guest": self, **request}, reply := call(self, op, **request)))
        return reply

    monkeypatch.setattr(Guest, "call", recording)
    return log
