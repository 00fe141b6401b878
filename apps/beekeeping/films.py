"""A release's examples, played once in a child process and then kept. apps/gate/filming.py describes a strip."""

import json
import logging
import subprocess
import sys
import threading
import zlib

from django.conf import settings
from django.core.cache import cache

from apps.formats.files import Json
from apps.hives.models import Release
from apps.sandbox.engine import engine_hash

logger = logging.getLogger(__name__)

Film = dict[str, list[Json]]
"""Strips, by the example's name. One that could not be played in time is missing."""

TIME_LIMIT_SECONDS = 45
_KEPT_SECONDS, _RETRY_SECONDS = 30 * 24 * 3600, 5 * 60
# Whoever finds it taken asks again later, so an app's code holds at most one thread of this process.
_filming = threading.Lock()


def _key(release: Release) -> str:
    return f"film:{release.project_id}:{release.content_hash}:{engine_hash()}"


def kept_film(release: Release) -> Film | None:
    packed = cache.get(_key(release))
    return None if packed is None else dict(map(json.loads, zlib.decompress(packed).splitlines()))


def make_film(release: Release) -> Film | None:
    """None while this process is playing another. The project must be in scope."""
    if _filming.acquire(blocking=False):
        try:
            if not cache.has_key(_key(release)):
                lines, finished = _play(release.files())
                cache.set(_key(release), zlib.compress(lines), _KEPT_SECONDS if finished else _RETRY_SECONDS)
        finally:
            _filming.release()
    return kept_film(release)


def _play(files: dict[str, str]) -> tuple[bytes, bool]:
    """The whole lines that the child wrote, and whether it finished."""
    try:
        child = subprocess.run(
            [sys.executable, "-m", "apps.gate.filming"],
            input=json.dumps(files).encode(),
            capture_output=True,
            check=True,
            cwd=settings.BASE_DIR,
            timeout=TIME_LIMIT_SECONDS,
        )
    except (subprocess.SubprocessError, OSError) as error:
        said, written = (getattr(error, stream, None) or b"" for stream in ("stderr", "stdout"))
        logger.warning("Examples were not all played: %s\n%s", error, said.decode(errors="replace"))
        return written.rpartition(b"\n")[0], False
    return child.stdout, True
