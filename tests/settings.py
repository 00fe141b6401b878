"""SQLite, or with WAGGLE_TEST_SIZE=large a PostgreSQL and a Redis of the suite's own. Never the ones you have set."""

import atexit
import os
import tempfile
from contextlib import ExitStack

from tests.services import Postgres, Redis

_started = ExitStack()
atexit.register(_started.close)

LARGE = os.environ.get("WAGGLE_TEST_SIZE") == "large"
_services = {"DATABASE_URL": Postgres, "REDIS_URL": Redis}
for _name, _service in _services.items():
    os.environ[_name] = _started.enter_context(_service()).start().url if LARGE else ""
for _name in ("WAGGLE_URL", "WAGGLE_PROXIES", "WAGGLE_METRICS_TOKEN", "WAGGLE_EMAIL_URL", "WAGGLE_BEACON_RELAYS"):
    os.environ.pop(_name, None)
for _name in ("WAGGLE_FILES", "WAGGLE_MEMORY", "WAGGLE_SEARCH"):
    os.environ.pop(_name, None)
os.environ["WAGGLE_DATA"] = _started.enter_context(tempfile.TemporaryDirectory(prefix="waggle-tests-"))

from config.settings import *  # noqa: E402, F403

# A command that a test runs must not inherit them.
for _name in _services:
    del os.environ[_name]

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if not LARGE:
    # pytest-django assumes this only of Django's own SQLite backend.
    DATABASES["default"]["TEST"] = {"NAME": ":memory:"}  # noqa: F405
