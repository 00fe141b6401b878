"""Finds listed items by what they do, and by the Honey that they take or give."""

from collections.abc import Iterator

from django.db.models import Q, QuerySet

from apps.catalogue.access import listed_items
from apps.catalogue.models import Item
from apps.finding import shelves

CATALOGUE = shelves.Shelf("catalogue")
MAX_QUERY_LENGTH = 200
MOST_FOUND = 48

_BATCH = 500


def entry_of(item: Item) -> shelves.Item:
    tags = {item.kind, *(f"type:{name}" for name in (item.takes, item.gives) if name)}
    text = f"{item.description}\n{item.details}"
    return shelves.Item(
        str(item.id), text, title=item.name.removesuffix(item.kind.title()), tags=tags, project=item.project_id
    )


def reindex(items: QuerySet[Item]) -> None:
    """Call it in the transaction that changes them."""
    every = list(items)
    CATALOGUE.put(*(entry_of(each) for each in every if each.current_id and each.is_listed))
    gone = [str(each.id) for each in every if not (each.current_id and each.is_listed)]
    for start in range(0, len(gone), _BATCH):
        CATALOGUE.remove(*gone[start : start + _BATCH])


def hits(words: str, kind: str = "", honey: str = "", limit: int = MOST_FOUND) -> Iterator[tuple[int, float]]:
    """The id and the score of each, the best first."""
    tags = filter(None, [kind, honey and f"type:{honey}"])
    return ((int(hit.key), hit.score) for hit in CATALOGUE.search(words, tags=[*tags], limit=limit))


def newest(kind: str = "", honey: str = "") -> QuerySet[Item]:
    items = listed_items().select_related("current").defer("details", "current__files", "current__makers")
    wanted = Q(kind=kind) if kind else Q(), Q(takes=honey) | Q(gives=honey) if honey else Q()
    return items.filter(*wanted).order_by("-id")


def search(words: str = "", kind: str = "", honey: str = "", limit: int = MOST_FOUND, before: int = 0) -> list[Item]:
    """The best first. With no words, the newest first, from the item `before` on."""
    if words.strip():
        ids = [pk for pk, _score in hits(words[:MAX_QUERY_LENGTH], kind, honey, limit)]
        found = newest().in_bulk(ids)
        return [found[pk] for pk in ids if pk in found]
    return list(newest(kind, honey).filter(Q(id__lt=before) if before else Q())[:limit])
