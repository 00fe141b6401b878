"""Runs some of a Hive's timers and Honey within its quotas, and commits what they did.

The sandbox runs outside any transaction. If another worker commits first, nothing is saved and Conflict is raised.
"""

import math
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from django.db import transaction

from apps.hives import incidents, takes
from apps.hives.commits import now_ms, save_commit
from apps.hives.faults import note_faults
from apps.hives.models import Errand, Hive
from apps.hives.programs import compiled
from apps.hives.quotas import instruction_meter, quotas
from apps.hives.statements import Pending
from apps.hives.storage import DatabaseStorage
from apps.runtime import hive as runtime
from apps.runtime.calls.email import EMAIL
from apps.runtime.storage import Allowance, Commit, Run
from apps.runtime.takes import entropy_from, is_worth_a_take, take_of

BATCH = 100
BATCH_SECONDS = 0.05
# A store step can read many records for few instructions, so time in the host is paid for at the sandbox's speed.
_INSTRUCTIONS_A_SECOND = 500_000_000
_INSTRUCTIONS_A_WRITE = 50_000


class _TimedStorage(DatabaseStorage):
    """Gives no more due runs once the batch has had its time."""

    deadline = math.inf

    def runs_due(self, now: int, limit: int) -> Iterator[Run]:
        for run in super().runs_due(now, limit):
            yield run
            if time.monotonic() > self.deadline:
                return


def run_batch(hive: Hive, items: Sequence[Pending], timers: int) -> int:
    """Run up to `timers` due runs, then the Honey while there is time. Returns how many Honey ran."""
    program, storage = compiled(hive.project_id, hive.release_id).program, _TimedStorage(hive)
    allowance = Allowance(max(0, quotas().records - hive.records), max(0, quotas().waiting_runs - hive.runs))
    allowance = allowance._replace(voices=quotas().people_in_voice_rooms)
    if "email" in program.bundle["permissions"]:
        waiting = Errand.objects.filter(hive=hive.id, alias=EMAIL).count()
        allowance = allowance._replace(emails=quotas().waiting_emails - waiting)
    if seed := takes.seed_for(hive):
        # A take is one Honey or one timer.
        items, timers = ([], 1) if timers else (items[:1], 0)
    entropy = entropy_from(seed) if seed else os.urandom
    work = runtime.Hive(program, storage, counter=hive.counter, allowance=allowance, entropy=entropy)
    now, began, handled = now_ms(), time.thread_time(), []
    storage.deadline = time.monotonic() + BATCH_SECONDS
    if timers:
        work.wake(now, timers)
    for item in items:
        work.deliver(runtime.Envelope(**item.envelope), now)
        handled.append(item.id)
        if time.monotonic() > storage.deadline:
            break
    commit, meter = work.commit(), instruction_meter(hive.paid_until)
    meter.spend(_cost(commit, time.thread_time() - began), now)
    hive.paid_until = round(meter.paid_until)
    # Noted first, so that whoever hears of a refusal can find it recorded.
    if meter.rest(now):
        incidents.note(hive, incidents.Kind.INSTRUCTIONS)
    for kind in _allowances_met(commit, allowance):
        incidents.note(hive, kind)
    note_faults(hive, commit.traces)
    with transaction.atomic(savepoint=False) if seed else nullcontext():
        save_commit(hive, commit, handled=handled, woke=now if timers else None)
        envelope = runtime.Envelope(**items[0].envelope) if seed and items else None
        if seed and (envelope is None or is_worth_a_take(program, envelope)):
            takes.keep(hive, take_of(now, seed, envelope, commit))
    return len(handled)


def _cost(commit: Commit, seconds: float) -> float:
    writes = len(commit.changes) + len(commit.runs) + len(commit.errands)
    return max(commit.instructions, seconds * _INSTRUCTIONS_A_SECOND) + writes * _INSTRUCTIONS_A_WRITE


def _allowances_met(commit: Commit, allowance: Allowance) -> Iterator[incidents.Kind]:
    """An app may handle a refusal, so reaching a limit counts as well as failing at one."""
    no_runs = commit.runs_added >= allowance.runs
    refused = any(segment.get("code") == "quota" for segment in commit.traces)
    if no_runs and (commit.runs_added > 0 or refused):
        yield incidents.Kind.WAITING_RUNS
    if 0 < commit.records_added >= allowance.records or (refused and (not no_runs or not allowance.records)):
        yield incidents.Kind.RECORDS
