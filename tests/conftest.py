import os
import shutil
from contextlib import contextmanager

import pytest
from django.conf import settings
from django.core.cache import cache
from django.utils import translation

from tests.git.forge import Forge
from tests.llm.service import Service
from tests.server import Server, SharedServer
from tests.services import Missing, Postgres, Redis


def unavailable(reason):
    """On a user's machine a missing program skips its tests. In CI it fails them."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def _nothing_left_over():
    """The test client leaves its last language active, and its tries counted. Under mutmut there is no Django."""
    yield
    if settings.configured:
        translation.deactivate()
        cache.clear()


@contextmanager
def _running(kind):
    try:
        service = kind()
    except Missing as reason:
        unavailable(str(reason))
    with service:
        yield service.start()


@pytest.fixture(scope="session")
def postgres():
    """Shared: take a `new_database()` from it."""
    with _running(Postgres) as service:
        yield service


@pytest.fixture(scope="module")
def redis():
    with _running(Redis) as service:
        yield service


@pytest.fixture
def own_postgres():
    with _running(Postgres) as service:
        yield service


@pytest.fixture
def own_redis():
    with _running(Redis) as service:
        yield service


@pytest.fixture
def service():
    """A mock model service on loopback."""
    with Service() as running:
        yield running


@pytest.fixture
def forge(tmp_path, monkeypatch):
    if not shutil.which("git"):
        unavailable("git is not installed")
    return Forge(tmp_path / "forge", monkeypatch)


@contextmanager
def _installation(kind, folder, request):
    """Of the size that the suite is run at."""
    if not settings.LARGE:
        with kind(folder) as small:
            yield small
        return
    database = request.getfixturevalue("postgres").new_database()
    with _running(Redis) as redis, kind(folder, DATABASE_URL=database, REDIS_URL=redis.url) as large:
        yield large


@pytest.fixture(scope="session")
def server(tmp_path_factory, request):
    with _installation(SharedServer, tmp_path_factory.mktemp("server"), request) as running:
        yield running.start()
        assert "Traceback" not in running.log.read_text()


@pytest.fixture
def own_server(tmp_path, request):
    """Not started, and not shared, so a test may kill it."""
    with _installation(Server, tmp_path, request) as idle:
        yield idle


@pytest.fixture(scope="session")
def chromium_path():
    names = [os.environ.get("WAGGLE_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None) or unavailable(
        "Chromium is not on PATH. Install it, or set WAGGLE_CHROMIUM."
    )
