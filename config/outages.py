"""Failures that are nobody's mistake, and that pass: the database is away, or the disk is full."""

import errno
import sqlite3

from django.db import InterfaceError, OperationalError

OUTAGES = (InterfaceError, OperationalError, sqlite3.OperationalError)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_outage(error: BaseException | None) -> bool:
    """Also if it was raised while one was being handled."""
    is_full = isinstance(error, OSError) and error.errno in _NO_ROOM
    return error is not None and (is_full or isinstance(error, OUTAGES) or is_outage(error.__context__))
