"""Runs a Hive's due timers and waiting Honey, a batch at a time.

The sandbox runs outside any transaction. If another worker commits first, the batch is simply done again.
"""

import logging
import threading
import time

from django.db import Error as DatabaseError
from django.utils.translation import gettext as _

from apps.formats.files import Json
from apps.hives.commits import Conflict, now_ms, save_commit
from apps.hives.inbox import ask_for_drain
from apps.hives.models import Hive, InboxItem
from apps.hives.programs import compiled
from apps.hives.storage import DatabaseStorage
from apps.runtime import hive as runtime
from apps.runtime.storage import Message

logger = logging.getLogger(__name__)

BATCH = 50
_BATCH_SECONDS = 0.1
# A timer due sooner than this gets a task of its own instead of waiting for the sweep.
_SOON_MS = 2000

_lock = threading.Lock()
_asked_again: dict[int, bool] = {}


def drain(hive_id: int) -> None:
    """Two threads on one Hive would only undo each other's work, so the second leaves word for the first."""
    with _lock:
        busy = hive_id in _asked_again
        _asked_again[hive_id] = busy
    if busy:
        return
    hive, more = None, False
    try:
        if hive := next(iter(Hive.objects.filter(id=hive_id)), None):
            more = run_batch(hive)
    finally:
        with _lock:
            more = _asked_again.pop(hive_id) or more
    # Going to the back of the queue gives other Hives their turn.
    if hive and more:
        ask_for_drain(hive)


def run_batch(hive: Hive, broken: frozenset[int] = frozenset()) -> bool:
    """Returns whether there may be more to do now. `broken` are the inbox items, or 0 for the timers, to leave out."""
    now, was_due = now_ms(), hive.due
    pending = InboxItem.objects.filter(hive=hive.id, envelope__isnull=False).order_by("id")
    items: list[tuple[int, Json]] = list(pending.values_list("id", "envelope")[:BATCH])
    woke = was_due is not None and was_due <= now and 0 not in broken
    if not items and not woke:
        return False
    work = runtime.Hive(compiled(hive.project_id, hive.release_id).program, DatabaseStorage(hive), counter=hive.counter)
    handled, current, apologies, deadline = [], 0, [], time.monotonic() + _BATCH_SECONDS
    try:
        if woke:
            work.wake(now, BATCH)
        for current, fields in items:
            envelope = runtime.Envelope(**fields)
            if current not in broken:
                work.deliver(envelope, now)
            elif envelope.tab and envelope.reply_id is not None:
                error = _("Waggle could not do that, and nothing was changed. Try again.")
                apologies.append(Message(envelope.tab, {"kind": "reply", "id": envelope.reply_id, "error": error}))
            handled.append(current)
            if time.monotonic() > deadline:
                break
    except DatabaseError:
        raise
    except Exception:
        # One bad item must not hold up everything behind it.
        logger.exception("Hive %s could not run inbox item %s", hive.id, current)
        return run_batch(hive, broken | {current})
    commit = work.commit()
    commit.messages += apologies
    try:
        save_commit(hive, commit, handled=handled, woke=woke)
    except Conflict:
        return True
    if hive.due is not None and (woke or hive.due != was_due) and (wait := hive.due - now_ms()) < _SOON_MS:
        ask_for_drain(hive, in_seconds=max(wait, 0) / 1000)
    return len(handled) < len(items) or len(items) == BATCH
