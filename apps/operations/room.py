"""Finds a full disk before someone's write does."""

import tempfile
from pathlib import Path

from django.conf import settings
from django.db import connection

# More than the last few blocks, in which no commit would fit.
_PROBE = bytes(1 << 18)


def require_room() -> None:
    """Raises OSError as a write would. Only writing shows a quota too, and it takes none of the database's locks."""
    uploads = Path(settings.STORAGES["default"]["OPTIONS"]["location"])  # type: ignore[index]
    for folder in [settings.DATA_DIR] * (connection.vendor == "sqlite") + [uploads] * uploads.is_dir():
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(_PROBE)
