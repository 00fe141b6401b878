"""How a process that runs for a long time keeps its memory."""

import ctypes
import gc
import platform

# From malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def share_heaps() -> None:
    """glibc gives threads heaps of their own, and each keeps the most that it ever held, such as a decoded picture.

    Call it before any thread starts. Python runs one at a time, so they seldom wait for a heap.
    """
    if platform.libc_ver()[0] == "glibc":
        for option, value in {_M_ARENA_MAX: 2, _M_MMAP_THRESHOLD: 2**20, _M_TRIM_THRESHOLD: 2**22}.items():
            ctypes.CDLL(None).mallopt(option, value)


def collect_seldom() -> None:
    """A large page holds about 15,000 objects until it is sent, and nearly all of them then go without a collector.

    Python would collect at every 700, take them for long-lived, and so walk the whole heap at every sixth such page.
    Each older generation has its turn sooner instead, so that old garbage does not wait much longer.
    """
    gc.set_threshold(20_000, 2, 2)
