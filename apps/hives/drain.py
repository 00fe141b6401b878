"""Gives a Hive one short turn at its due timers and waiting Honey, and then sends it to the back of the queue.

- A Hive that has spent its instructions rests. Its work waits in the database.
- Hives that are heavy or under suspicion share one thread, which leaves the others free for everyone else.
"""

import logging
import threading
import time
from uuid import UUID

from apps.hives import trials
from apps.hives.batches import BATCH, BATCH_SECONDS, run_batch
from apps.hives.commits import Conflict, now_ms
from apps.hives.inbox import ask_for_drain, send_hint
from apps.hives.lane import Lane
from apps.hives.models import Hive
from apps.hives.quotas import instruction_meter
from apps.hives.statements import Pending, hive_and_inbox
from config.outages import OUTAGES

logger = logging.getLogger(__name__)

# Work due sooner than this gets a task of its own instead of waiting for the sweep.
_SOON_MS = 2000
# A Hive is heavy while it is this far ahead of its share.
HEAVY_MS = 1000

_lock = threading.Lock()
_asked_again: dict[int, bool] = {}
_slow_lane = Lane()


def drain(project_id: UUID, hive_id: int) -> None:
    """Two threads on one Hive would only undo each other's work, so the second leaves word for the first."""
    with _lock:
        busy = hive_id in _asked_again
        _asked_again[hive_id] = busy
    if busy:
        return
    more = False
    try:
        more = _take_turn(project_id, hive_id)
    except Conflict:
        more = True
    finally:
        with _lock:
            more = _asked_again.pop(hive_id) or more
    if more:
        send_hint(project_id, hive_id)


def _is_due(hive: Hive, now: int) -> bool:
    return hive.due is not None and hive.due <= now


def _can_work(hive: Hive, items: list[Pending], now: int) -> bool:
    is_free = hive.held_until <= now and not instruction_meter(hive.paid_until).rest(now)
    return is_free and (bool(items) or _is_due(hive, now))


def _take_turn(project_id: UUID, hive_id: int) -> bool:
    """Returns whether there may be more to do now."""
    hive, items = hive_and_inbox(project_id, hive_id, BATCH)
    now = now_ms()
    if hive is None or not _can_work(hive, items, now):
        return False
    if not hive.careful and trials.has_stalled(hive, items, now):
        trials.turn_careful(hive, items)
    if not hive.careful and hive.paid_until - now < HEAVY_MS:
        return _run_together(hive, items, now)
    with _slow_lane.entered_by(hive) as entered:
        return entered and (_run_singly(hive, items) if hive.careful else _run_together(hive, items, now))


def _run_together(hive: Hive, items: list[Pending], now: int) -> bool:
    was_due, woke = hive.due, _is_due(hive, now)
    try:
        handled = run_batch(hive, items, timers=BATCH if woke else 0)
    except (Conflict, *OUTAGES):
        raise
    except Exception:
        logger.exception("A batch of Hive %s failed", hive.id)
        trials.turn_careful(hive, items)
        return True
    return _plan_next(hive, handled < len(items) or len(items) == BATCH, woke or hive.due != was_due)


def _run_singly(hive: Hive, items: list[Pending]) -> bool:
    deadline = time.monotonic() + BATCH_SECONDS
    while trials.try_one(hive, items):
        latest, items = hive_and_inbox(hive.project_id, hive.id, 1)
        if latest is None:
            break
        hive = latest
        if not (hive.careful and _can_work(hive, items, now_ms()) and time.monotonic() < deadline):
            return _plan_next(hive, bool(items), True)
    return False


def _plan_next(hive: Hive, more_honey: bool, new_timer: bool) -> bool:
    """Returns whether the next turn can be now. If it is soon instead, it is asked for here."""
    now = now_ms()
    if more_honey:
        wanted = now
    elif new_timer and hive.due is not None:
        wanted = hive.due
    else:
        return False
    wait = max(wanted - now, instruction_meter(hive.paid_until).rest(now))
    if 0 < wait < _SOON_MS:
        ask_for_drain(hive, in_seconds=(wait + 1) / 1000)
    return wait <= 0
