"""Merges or erases the data of each id that has been given up, in commits of the Hive's own, which open pages follow.

A round can be done twice, or cut short, with no harm. A later one catches what was still on its way, and they go on
for as long as a waiting run may write under the id.
"""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from apps.formats.files import Json
from apps.hives.commits import Conflict, now_ms
from apps.hives.inbox import ask_for_drain
from apps.hives.models import Hive, Identity, InboxItem, Record
from apps.personal.erasing import erase
from apps.personal.holdings import Holdings
from apps.personal.merging import merge
from apps.projects.fields import mentioning
from apps.projects.scope import across_projects, in_projects
from apps.runtime.envelope import Envelope

logger = logging.getLogger(__name__)

# Longer than a closed tab's `__Left__` can take. A round whose worker has died is also tried again after this.
ROUND_MS = 60_000
_LONGEST_PAUSE_MS = 24 * 3600 * 1000
_HOLD_MS = 5000
_TRIES = 4
_IDS_A_TURN = 100


def settle_all() -> None:
    with across_projects():
        due = list(Identity.objects.filter(due__lte=now_ms()).select_related("account").order_by("due")[:_IDS_A_TURN])
    for identity in due:
        with in_projects(identity.project_id):
            try:
                _settle(identity)
            except Exception:
                logger.exception("Identity %s could not be settled, and will be tried again", identity.id)


def _settle(identity: Identity) -> None:
    # If the account is deleted meanwhile, this matches nothing, and the erasure keeps its turn.
    row, lease = Identity.objects.filter(id=identity.id, kind=identity.kind), now_ms() + ROUND_MS
    if not row.filter(due=identity.due).update(due=lease):
        return
    if _has_honey_waiting(identity):
        row.update(due=now_ms())
        return
    work = partial(merge, account=identity.account) if identity.account else erase
    hive = _between_clicks(identity, work)
    if (due := _next_round(hive, identity)) or (identity.account and _has_leftovers(hive, identity)):
        row.update(due=due, rounds=identity.rounds + 1)
    else:
        row.delete()


def _has_leftovers(hive: Hive, identity: Identity) -> bool:
    """The id then stays with the account, whose export and deletion cover them."""
    return Record.objects.filter(mentioning("data", [identity.user_id]), hive=hive).exists()


def _has_honey_waiting(identity: Identity) -> bool:
    """It must find their records where they were when it was sent."""
    waiting = InboxItem.objects.filter(hive=identity.hive_id, envelope__isnull=False)
    envelopes: Iterable[Json] = waiting.filter(mentioning("envelope", [identity.user_id])).values_list(
        "envelope", flat=True
    )
    return any(Envelope(**each).sender == identity.user_id for each in envelopes)


def _between_clicks(identity: Identity, work: Callable[[Hive, Identity], None]) -> Hive:
    """The first try leaves the app running. If it loses the race, the Hive is held for the next."""
    stored, held_until = Hive.objects.filter(id=identity.hive_id), 0
    try:
        for _try in range(_TRIES):
            with suppress(Conflict):
                work(hive := stored.get(), identity)
                return hive
            now = now_ms()
            if stored.filter(held_until__lte=now).update(held_until=now + _HOLD_MS):
                held_until = now + _HOLD_MS
        raise Conflict
    finally:
        if held_until and stored.filter(held_until=held_until).update(held_until=0):
            ask_for_drain(stored.get())


def _next_round(hive: Hive, identity: Identity) -> int | None:
    now = now_ms()
    if not identity.rounds:
        return now + ROUND_MS
    latest = now + _LONGEST_PAUSE_MS
    wakings = [min(run.due or latest, latest) for run in Holdings(hive, frozenset([identity.user_id])).runs()]
    return max(now, min(wakings)) + ROUND_MS if wakings else None
