"""The id by which an app knows a person, and how it changes hands. A Hive's project must be in scope.

    visitor → account   The browser signs in to an account that is new to the app, which takes the id as its own
    visitor → merged    The account has an id there already, to which this one's data is then moved
    spare → visitor     A browser that has given up its id comes back signed out, as someone new
    account, merged → erased   The account is deleted, and what only it could read is then removed

Until someone has an Identity, their id is worked out from the Hive's salt.
"""

import hashlib
import secrets
from collections.abc import Collection
from functools import partial

from celery import current_app
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from apps.accounts.models import User
from apps.hives.commits import now_ms
from apps.hives.models import Hive, Identity
from apps.projects.announcements import announce, door_group
from apps.projects.scope import across_projects

Kind = Identity.Kind
Holder = User | str
"""An account, or the value of a visitor's cookie."""


def salted(hive: Hive, text: str) -> str:
    return hashlib.blake2b(text.encode(), key=hive.salt.encode(), digest_size=12).hexdigest()


def _browser(visitor: str) -> str:
    return hashlib.sha256(visitor.encode()).hexdigest()


def _first_id(hive: Hive, holder: Holder) -> str:
    if isinstance(holder, str):
        return salted(hive, f"visitor {holder}")
    # A database that has been restored may give a deleted account's number to a new one.
    return salted(hive, f"account {holder.pk} {int(holder.date_joined.timestamp())}")


def _held_by(hive: Hive, holder: Holder) -> QuerySet[Identity]:
    if isinstance(holder, str):
        return Identity.objects.filter(hive=hive, browser=_browser(holder))
    return Identity.objects.filter(hive=hive, account=holder, kind=Kind.ACCOUNT)


def id_of(hive: Hive, holder: Holder) -> str:
    return _held_by(hive, holder).values_list("user_id", flat=True).first() or _first_id(hive, holder)


def enrol(hive: Hive, holder: Holder) -> str:
    """Returns their id, which is from now on known to be in use."""
    fresh = {"project_id": hive.project_id, "hive": hive, "user_id": _first_id(hive, holder)}
    if isinstance(holder, str):
        fresh |= {"kind": Kind.VISITOR, "browser": _browser(holder)}
    else:
        fresh |= {"kind": Kind.ACCOUNT, "account": holder}
    identity, _created = _held_by(hive, holder).get_or_create(defaults=fresh)
    if identity.kind == Kind.SPARE:
        Identity.objects.filter(id=identity.id, kind=Kind.SPARE).update(kind=Kind.VISITOR)
    return identity.user_id


def still_visitors(hive: Hive, ids: Collection[str]) -> set[str]:
    found = Identity.objects.filter(hive=hive, user_id__in=ids, kind=Kind.VISITOR)
    return set(found.values_list("user_id", flat=True))


def _ask_for_settling() -> None:
    transaction.on_commit(partial(current_app.send_task, "personal.settle"), robust=True)


def hand_over(visitor: str, account: User) -> None:
    """Gives the account every id that this browser has used, in every app."""
    with across_projects():
        used = Identity.objects.filter(browser=_browser(visitor), kind=Kind.VISITOR)
        if not used.exists():
            return
        with transaction.atomic():
            for identity in used.select_for_update().order_by("id"):
                _give(identity, account)
                announce(door_group(identity.project_id), "door")
            _ask_for_settling()


def _give(identity: Identity, account: User) -> None:
    given = partial(Identity.objects.filter(id=identity.id).update, browser="", account=account)
    try:
        with transaction.atomic():
            given(kind=Kind.ACCOUNT)
    except IntegrityError:
        given(kind=Kind.MERGED, due=now_ms())
    place = {"project_id": identity.project_id, "hive_id": identity.hive_id}
    Identity.objects.create(**place, kind=Kind.SPARE, browser=identity.browser, user_id=secrets.token_hex(12))


def give_up(account: User) -> None:
    """Call it in the transaction that deletes the account."""
    with across_projects():
        theirs = Identity.objects.filter(account=account)
        for project_id in set(theirs.values_list("project", flat=True)):
            announce(door_group(project_id), "door")
        if theirs.update(kind=Kind.ERASED, account=None, due=now_ms(), rounds=0):
            _ask_for_settling()
