import os
import shutil

import pytest

from tests.server import Server


def unavailable(reason):
    """On a user's machine a missing program skips its tests. In CI it fails them."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running.start()
        assert "Traceback" not in running.log.read_text()


@pytest.fixture
def own_server(tmp_path):
    """Not started, and not shared, so a test may kill it."""
    with Server(tmp_path) as idle:
        yield idle


@pytest.fixture(scope="session")
def chromium_path():
    names = [os.environ.get("WAGGLE_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None) or unavailable(
        "Chromium is not on PATH. Install it, or set WAGGLE_CHROMIUM."
    )
