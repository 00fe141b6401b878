"""Sends `__Joined__` when a person's first tab opens, and `__Left__` a moment after their last one closes.

A tab of someone who is in a voice room is seen off by itself too, since only one of their tabs holds their seat.
Whoever comes back in a lower role loses their seat, since the app gave it to them as they were.
"""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from apps.formats.capabilities.voice import DROPPED
from apps.formats.files import Json
from apps.hives.inbox import post
from apps.hives.models import Hive, OpenTab
from apps.hives.storage import DatabaseStorage
from apps.runtime.access import has_role
from apps.runtime.calls.voice import departure, seat_of
from apps.runtime.hive import Envelope
from apps.runtime.storage import to_tab

HONEY = ("__Joined__", "__Left__", DROPPED)
# Long enough to reload a page without seeming to leave.
GRACE = timedelta(seconds=2)
LEASE = timedelta(seconds=30)


def _lock(hive: Hive) -> None:
    Hive.objects.select_for_update(no_key=True).values("id").get(id=hive.id)


@transaction.atomic
def arrive(hive: Hive, user: Json, tab: str) -> int:
    _lock(hive)
    if (seat := seat_of(DatabaseStorage(hive), user["id"])) and not has_role(user, seat["user"]["role"]):
        post(hive, departure(seat))
    if not OpenTab.objects.filter(hive=hive, user_id=user["id"]).exists():
        post(hive, Envelope({"type": "__Joined__", "payload": {}}, user))
    expires = timezone.now() + LEASE
    return OpenTab.objects.create(
        project_id=hive.project_id, hive=hive, user_id=user["id"], user=user, tab=tab, expires=expires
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
    staying = set(tabs.filter(user_id__in=people).values_list("user_id", "tab"))
    for user_id, tab in {(each.user_id, each.tab) for each in gone} - staying:
        if seat_of(DatabaseStorage(hive), user_id):
            post(hive, Envelope({"type": DROPPED, "payload": {}}, people[user_id], to_tab(user_id, tab)))
    for user_id in people.keys() - {user_id for user_id, _tab in staying}:
        post(hive, Envelope({"type": "__Left__", "payload": {}}, people[user_id]))
