"""Database access for sockets and tasks, whose threads keep their connections open."""

import asyncio
import contextvars
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

from django.db import Error, connection

P = ParamSpec("P")
T = TypeVar("T")

_threads = ThreadPoolExecutor(4, thread_name_prefix="database")


@contextmanager
def reconnecting() -> Iterator[None]:
    """After a database error, the thread's next query starts on a new connection."""
    try:
        yield
    except Error:
        connection.close()
        raise


async def in_database(work: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
    """Channels' own wrapper opens a new connection for every call, which costs more than the query."""
    context, guarded = contextvars.copy_context(), reconnecting()(work)
    return await asyncio.get_running_loop().run_in_executor(_threads, lambda: context.run(guarded, *args, **options))
