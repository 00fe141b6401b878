"""How much of strangers' projects a person may hold at once. Strikes shrink it; time and good work bring it back.

An account costs nothing, so until some work of theirs is accepted a person also shares the strikes of their network.
Call what writes inside a transaction, after taking any project's lock.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from apps.accounts.models import User
from apps.cells.models import Allowance
from config.prepared import Update, prepared, prepared_update

CAP = 3
NEWCOMERS_CAP = 12
"""How many newcomers of one network may hold a card at once."""
WEARS_OFF = timedelta(hours=1)
FIRST_WAIT = timedelta(minutes=1)
MOST_STRIKES = 9
# Many honest people can be behind one address.
_NETWORKS_SHARE = 0.5


class Strike(StrEnum):
    RETURNED = "returned"
    """A card or a seat was given back."""
    LAPSED = "lapsed"
    FAILED = "failed"
    """An answer failed again after its correction."""
    WRONG = "wrong"
    """A guard's verdict was shown to be wrong."""


_WEIGHTS: dict[str, int] = {Strike.RETURNED: 1, Strike.LAPSED: 1, Strike.FAILED: 1, Strike.WRONG: 2}


def _strikes(row: Allowance, now: datetime) -> int:
    return max(0, math.ceil((row.clear - now) / WEARS_OFF))


@dataclass(frozen=True)
class Leeway:
    """What a person is allowed, as it stood when they asked."""

    person_id: int
    cap: int
    resumes: datetime
    network: str
    """Empty unless they are a newcomer."""
    turn: int | None


@prepared
def _allowances(person_id: int, network: str) -> QuerySet[Allowance]:
    return Allowance.objects.filter(Q(person=person_id) | Q(person=None, network=network))


def leeway_of(person_id: int, network: str) -> Leeway:
    now, hashed = timezone.now(), network and salted_hmac("allowance", network, algorithm="sha256").hexdigest()[:16]
    rows = _allowances(person_id, hashed)
    own = next((row for row in rows if row.person_id), None)
    if own and own.is_proven:
        rows, hashed = [own], ""
    cap = max(1, CAP - max((_strikes(row, now) for row in rows), default=0))
    return Leeway(person_id, cap, max((row.resumes for row in rows), default=now), hashed, own.turn if own else None)


@prepared_update
def _count_turn(person_id: int, turn: int, network: str) -> Update:
    return Allowance.objects.filter(person=person_id, turn=turn), {"turn": F("turn") + 1, "network": network}


def take_turn(leeway: Leeway) -> bool:
    """False if they have been dealt something else since the leeway was read."""
    if leeway.turn is not None:
        return bool(_count_turn(leeway.person_id, leeway.turn, leeway.network))
    with suppress(IntegrityError), transaction.atomic():
        Allowance(person_id=leeway.person_id, network=leeway.network, turn=1).save()
        return True
    return False


def newcomers_of(network: str) -> QuerySet[Allowance, Any]:
    """`network` is a `Leeway`'s."""
    return Allowance.objects.filter(network=network, person__isnull=False).values("person")


def strike(person_id: int | None, kind: str) -> None:
    """`kind` is a `Strike`. Never call it for a fault of Waggle's."""
    weight, rows = _WEIGHTS[kind], Allowance.objects.select_for_update()
    if person_id is None or not User.objects.filter(id=person_id).exists():
        return
    own, _is_new = rows.get_or_create(person_id=person_id)
    _add(own, weight)
    if own.network:
        _add(rows.get_or_create(person=None, network=own.network)[0], weight * _NETWORKS_SHARE)


def _add(row: Allowance, weight: float) -> None:
    now = timezone.now()
    row.clear = min(max(row.clear, now) + weight * WEARS_OFF, now + MOST_STRIKES * WEARS_OFF)
    if (beyond := _strikes(row, now) - CAP) >= 0:
        row.resumes = now + FIRST_WAIT * 2**beyond
    row.save(update_fields=["clear", "resumes"])


@prepared_update
def _commend(person_id: int, now: datetime) -> Update:
    due = Allowance.objects.filter(Q(is_proven=False) | Q(clear__gt=now), person=person_id)
    return due, {"is_proven": True, "network": "", "clear": F("clear") - WEARS_OFF}


def commend(person_id: int | None) -> None:
    """Their work was accepted, or their verdict borne out. That takes one strike off, and they are no newcomer."""
    if person_id is not None:
        _commend(person_id, timezone.now())


def forget_networks() -> None:
    """Those whose strikes have worn off."""
    Allowance.objects.filter(person=None, clear__lt=timezone.now()).delete()
