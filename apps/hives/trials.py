"""Finds the Honey or timer that breaks a worker, and takes it out of the way.

A batch leaves no mark before it runs, so a dead worker shows only as work that has stalled. A Hive that has stalled,
or whose batch raised an exception, turns careful: it runs one thing at a time, and commits a count of its tries first.
Whatever is next in line after three tries failed alone each time, so nothing else in its batch is blamed.
"""

import logging
from dataclasses import replace

from django.db import transaction

from apps.hives import incidents
from apps.hives.batches import BATCH, run_batch
from apps.hives.commits import Conflict, now_ms, save_commit
from apps.hives.models import Hive
from apps.hives.statements import Pending
from apps.hives.storage import DatabaseStorage
from apps.runtime.storage import Commit, Message, Run
from apps.wording import english
from config.outages import OUTAGES

logger = logging.getLogger(__name__)

MOST_TRIES = 3
STALLED_MS = 2000
# Other workers keep off for this long, so that they do not count a try that is still running.
TRIAL_MS = 5000
_PUT_OFF_MS = 3_600_000

# By Hive: the version and count of a try that an outage cut short. It could not be taken back at the time.
_excused: dict[int, tuple[int, int]] = {}


def has_stalled(hive: Hive, items: list[Pending], now: int) -> bool:
    waiting_since = min([item.received for item in items[:1]] + ([] if hive.due is None else [hive.due]))
    return now - max(waiting_since, hive.committed) > STALLED_MS


def turn_careful(hive: Hive, items: list[Pending]) -> None:
    """For as many turns as the batch under suspicion had things to run."""
    hive.careful = len(items) + len(list(DatabaseStorage(hive).runs_due(now_ms(), BATCH))) or 1
    Hive.objects.filter(id=hive.id, version=hive.version).update(careful=hive.careful)


def try_one(hive: Hive, items: list[Pending]) -> bool:
    """Run the next thing alone. Returns False if another worker may be doing so."""
    now, tries = now_ms(), hive.tries
    if _excused.get(hive.id) == (hive.version, tries):
        tries -= 1
    elif hive.trial_ends > now:
        return False
    hive.careful -= 1
    run = next(iter(DatabaseStorage(hive).runs_due(now, 1)), None)
    # Whichever has waited longer, so that every try at one version is of the same thing.
    item = items[0] if items and (run is None or items[0].received < (run.due or 0)) else None
    if tries >= MOST_TRIES and (suspect := item or run):
        _set_aside(hive, suspect, now)
        return True
    row = Hive.objects.filter(id=hive.id, version=hive.version)
    try:
        counted = row.filter(trial_ends=hive.trial_ends).update(tries=tries + 1, trial_ends=now + TRIAL_MS)
        _excused.pop(hive.id, None)
        if not counted:
            return False
        run_batch(hive, [item] if item else [], timers=0 if item else 1)
    except OUTAGES:
        _excused[hive.id] = hive.version, tries + 1
        raise
    except Conflict:
        raise
    except Exception:
        logger.exception("Hive %s could not run %s", hive.id, f"inbox item {item.id}" if item else "a timer")
        row.update(trial_ends=0)
    return True


@transaction.atomic
def _set_aside(hive: Hive, suspect: Pending | Run, now: int) -> None:
    """It uses nothing of the app, which may be what is broken."""
    commit = Commit(hive.counter)
    if isinstance(suspect, Run):
        commit.runs[suspect.number] = replace(suspect, due=now + _PUT_OFF_MS)
        save_commit(hive, commit, woke=now)
        incidents.note(hive, incidents.Kind.PUT_OFF)
        return
    tab, reply_id = suspect.envelope["tab"], suspect.envelope["reply_id"]
    if tab and reply_id is not None:
        error = english("Waggle could not do that, and nothing was changed. The app's owner has been told.")
        commit.messages.append(Message(tab, {"kind": "reply", "id": reply_id, "error": error}))
    save_commit(hive, commit, handled=[suspect.id])
    incidents.keep_aside(hive, suspect.envelope)
    logger.error("Hive %s set inbox item %s aside", hive.id, suspect.id)
