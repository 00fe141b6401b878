"""Sends `__Joined__` when a person's first tab opens, and `__Left__` a moment after their last one closes."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from apps.formats.files import Json
from apps.hives.inbox import post
from apps.hives.models import Hive, OpenTab
from apps.runtime.hive import Envelope

# Long enough to reload a page without seeming to leave.
GRACE = timedelta(seconds=2)
LEASE = timedelta(seconds=30)


def _lock(hive: Hive) -> None:
    Hive.objects.select_for_update(no_key=True).values("id").get(id=hive.id)


@transaction.atomic
def arrive(hive: Hive, user: Json) -> int:
    _lock(hive)
    if not OpenTab.objects.filter(hive=hive, user_id=user["id"]).exists():
        post(hive, Envelope({"type": "__Joined__", "payload": {}}, user))
    expires = timezone.now() + LEASE
    return OpenTab.objects.create(
        project_id=hive.project_id, hive=hive, user_id=user["id"], user=user, expires=expires
    ).id


def keep_until(tabs: Collection[int], span: timedelta) -> None:
    OpenTab.objects.filter(id__in=tabs).update(expires=timezone.now() + span)


@transaction.atomic
def see_off(hive: Hive) -> None:
    _lock(hive)
    tabs = OpenTab.objects.filter(hive=hive)
    gone = list(tabs.filter(expires__lte=timezone.now()))
    tabs.filter(id__in=[tab.id for tab in gone]).delete()
    people = {tab.user_id: tab.user for tab in gone}
    for user_id in people.keys() - set(tabs.filter(user_id__in=people).values_list("user_id", flat=True)):
        post(hive, Envelope({"type": "__Left__", "payload": {}}, people[user_id]))
