"""Tells open pages, in every process, that they should look again. An announcement may be lost or doubled."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.conf import settings
from django.db import transaction

SITE_GROUP = "site"
"""Hears `changed` when the site's totals or its public projects may have changed."""

_thread = threading.local()
_announcer = ThreadPoolExecutor(1, thread_name_prefix="announcer")


def project_group(project_id: UUID) -> str:
    """Hears `changed` after every change to the project, which includes who may see it."""
    return f"project.{project_id}"


def door_group(project_id: UUID) -> str:
    """Hears `door` when someone may have lost the right to be in one of the project's apps."""
    return f"door.{project_id}"


def send_now(group: str, event: dict[str, Any]) -> None:
    """Only for threads that last, since each keeps a loop and a connection. async_to_sync makes both for every call."""
    if not hasattr(_thread, "runner"):
        _thread.runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    _thread.runner.run(get_channel_layer().group_send(group, event))


def _send_if_heard(group: str, kind: str) -> None:
    """With no Redis, every listener is in this process."""
    if settings.REDIS_URL or group in get_channel_layer().groups:
        _announcer.submit(send_now, group, {"type": kind})


def announce(group: str, kind: str = "changed") -> None:
    """Once the transaction has committed."""
    transaction.on_commit(partial(_send_if_heard, group, kind))
