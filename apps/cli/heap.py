"""glibc gives threads heaps of their own, and each keeps the most that it ever held, such as a decoded picture."""

import ctypes
import platform

# From malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def share_heaps() -> None:
    """Before any thread starts. Python runs one at a time, so they seldom wait for a heap."""
    if platform.libc_ver()[0] == "glibc":
        for option, value in {_M_ARENA_MAX: 2, _M_MMAP_THRESHOLD: 2**20, _M_TRIM_THRESHOLD: 2**22}.items():
            ctypes.CDLL(None).mallopt(option, value)
