"""The earlier forms of records. An entry is let go when it is in the live app again, or its record is removed."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from apps.formats.files import Json
from apps.releases.models import Amendment, KeptPage, Switch

_ENTRIES_A_PAGE = 500


class Kept(NamedTuple):
    added: int
    was: Json
    """None if an amendment added it."""
    became: Json
    """None if it was set aside, or an amendment removed it."""
    page: int = 0
    migration: str | None = None
    """The hash of the Bee that its switch applied or undid."""


def _read(pages: QuerySet[KeptPage], collection: str) -> dict[int, list[Kept]]:
    found = defaultdict(list)
    rows = pages.filter(collection=collection).order_by("-id").values_list("id", "entries", "switch__migrations")
    for page, entries, migrations in rows:
        for added, was, became in entries:
            found[added].append(Kept(added, was, became, page, migrations.get(collection)))
    return dict(found)


def kept_by(switch: Switch, collection: str) -> dict[int, list[Kept]]:
    """By each record's place in the order added, which tells it from a later record with the same id."""
    return _read(KeptPage.objects.filter(switch=switch), collection)


def kept_by_undos(collection: str) -> dict[int, list[Kept]]:
    """The latest undo's first."""
    return _read(KeptPage.objects.filter(switch__is_undo=True), collection)


def kept_for(amendment: Amendment) -> list[Kept]:
    pages = KeptPage.objects.filter(amendment=amendment).order_by("id").values_list("id", "entries")
    return [Kept(added, was, became, page) for page, entries in pages for added, was, became in entries]


def keep(cause: Switch | Amendment, collection: str, entries: Sequence[Kept]) -> None:
    ours = {"project_id": cause.project_id, "switch" if isinstance(cause, Switch) else "amendment": cause}
    for start in range(0, len(entries), _ENTRIES_A_PAGE):
        page = [entry[:3] for entry in entries[start : start + _ENTRIES_A_PAGE]]
        KeptPage.objects.create(**ours, collection=collection, entries=page)


def let_go(entries: Collection[Kept]) -> None:
    gone = defaultdict(set)
    for entry in entries:
        gone[entry.page].add(entry.added)
    for page_id, places in gone.items():
        if (page := KeptPage.objects.filter(id=page_id).first()) is None:
            continue
        page.entries = [entry for entry in page.entries if entry[0] not in places]
        if page.entries:
            page.save()
        else:
            page.delete()
