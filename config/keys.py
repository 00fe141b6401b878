"""Secrets that an installation makes for itself, once."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def is_secret(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{64}", text) is not None


def stored_secret(path: Path) -> str:
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as fresh:
            fresh.write(secrets.token_hex(32))
            fresh.flush()
            os.fsync(fresh.fileno())
            # Linking fails if another process got there first, and then its secret stands.
            with suppress(FileExistsError):
                path.hardlink_to(fresh.name)
    return path.read_text().strip()
