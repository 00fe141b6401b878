import time
from types import SimpleNamespace

import pytest
from celery import Celery


@pytest.fixture
def clock(db, monkeypatch):
    """It stands still at `ms`, and no hint is sent, so nothing runs but what the test drains."""
    stopped = SimpleNamespace(ms=time.time_ns() // 1_000_000)
    monkeypatch.setattr(time, "time_ns", lambda: stopped.ms * 1_000_000)
    monkeypatch.setattr(Celery, "send_task", lambda *_args, **_options: None)
    return stopped
