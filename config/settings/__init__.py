"""With no environment at all: SQLite, and a Celery worker inside the web process. docs/running.md lists the rest."""

from config.settings.accounts import *  # noqa: F403
from config.settings.api import *  # noqa: F403
from config.settings.core import *  # noqa: F403
from config.settings.hosting import *  # noqa: F403
