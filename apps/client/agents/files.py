"""Reads and replaces a file that belongs to another program. A link stays a link, and its mode and owner stay."""

import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from errno import EACCES
from pathlib import Path

from apps.disk import replacing

_LOCK_SECONDS = 10


def read(path: Path) -> str | None:
    """None if there is none. Raises OSError or ValueError."""
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None


def require_writable(path: Path) -> None:
    """Replacing a file would get round its being read-only."""
    if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise PermissionError(EACCES, os.strerror(EACCES))


def replace(path: Path, text: str | None) -> None:
    """In one step. None deletes it."""
    target = Path(os.path.realpath(path))
    if text is None:
        target.unlink(missing_ok=True)
        return
    with replacing(target) as file:
        file.write(text.encode())
        if target.exists():
            if os.name == "posix":
                os.chown(file.name, target.stat().st_uid, target.stat().st_gid)
            shutil.copystat(target, file.name)
            os.utime(file.name)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """As Claude Code locks its file, which it rewrites while it runs. A lock that outlasts the wait is a dead one's."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock, deadline = path.with_name(f"{path.name}.lock"), time.monotonic() + _LOCK_SECONDS
    while time.monotonic() < deadline:
        with suppress(FileExistsError):
            lock.mkdir()
            break
        time.sleep(0.1)
    try:
        yield
    finally:
        with suppress(OSError):
            lock.rmdir()
