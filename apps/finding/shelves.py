"""Search. A shelf is one kind of thing to be found, such as the catalogue's Bees.

    CATALOGUE = Shelf("catalogue")
    CATALOGUE.put(Item("17", "Shares a bill among people", title="SplitBillBee", tags=["BillHoney"], project=id))
    CATALOGUE.search("split the bill", tags=["BillHoney"], limit=10)   # [Hit(key="17", words=0.9, meaning=None)]
    CATALOGUE.remove("17")
    rank("split the bill", {"money": "Bills and shares", "time": "Dates"})   # for a few texts that are not stored

- Call `put` and `remove` in the transaction that changes the thing. Entries are rows, so they are rolled back, backed
  up and deleted with their project. Each process keeps an index in memory, which catches up before it searches.
- An item with no project can be found by anyone. One with a project can be found by a search that names the project,
  and by anyone while the item is shared and the project is listed. That and the tags narrow the search before ranking.
- A query is plain words, in English or Chinese, and has no syntax. One with no words finds nothing.
- With WAGGLE_SEARCH=meaning, a task gives each entry a vector a few seconds after it is put.
"""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from uuid import UUID

from apps.finding.index import ANYONE, Index
from apps.finding.meaning import vector_of
from apps.finding.models import Entry
from apps.finding.ranking import LEAST_COSINE, Hit, Ranking
from apps.finding.revisions import revise, settle_soon
from apps.finding.words import Text
from apps.formats.text import legible

__all__ = ["Hit", "Item", "Shelf", "rank", "relist", "warm_up"]

MOST_CHARACTERS = 4000
"""Only the start of a longer text or query is used."""

_index_of = cache(Index)
_REPLACED = ["project", "is_shared", "text", "title", "tags", "vector", "stamp", "revision"]


def _fit(text: str) -> str:
    return str(legible(text[:MOST_CHARACTERS]))


@dataclass(frozen=True)
class Item:
    key: str
    """Unique on its shelf, and of at most 200 characters."""
    text: str
    title: str = ""
    """Its words count twice."""
    tags: Collection[str] = ()
    project: UUID | None = None
    is_shared: bool = True


@dataclass(frozen=True)
class Shelf:
    name: str

    def _entry(self, item: Item) -> Entry:
        said = {"text": _fit(item.text), "title": _fit(item.title), "tags": json.dumps(sorted(map(_fit, item.tags)))}
        return Entry(shelf=self.name, key=item.key, project_id=item.project, is_shared=item.is_shared, **said)

    def put(self, *items: Item) -> None:
        """Adds them, or replaces those with the same keys."""
        if entries := {item.key: self._entry(item) for item in items}:
            Entry.objects.bulk_create(
                entries.values(), 1000, update_conflicts=True, update_fields=_REPLACED, unique_fields=["shelf", "key"]
            )
            settle_soon()

    def remove(self, *keys: str) -> None:
        Entry.objects.filter(shelf=self.name, key__in=keys).delete()

    def search(
        self,
        query: str,
        *,
        projects: Collection[UUID] = (),
        tags: Collection[str] = (),
        limit: int = 20,
        least_cosine: float = LEAST_COSINE,
    ) -> list[Hit]:
        """The best first, among those that have all the tags. `projects` are those that the asker may see into."""
        if limit < 1:
            return []
        return _index_of(self.name).search(_fit(query), projects, [*map(_fit, tags)], limit, least_cosine)[:limit]


def relist(project: UUID) -> None:
    """Call it when a project has been listed or unlisted. Without it nothing leaks, but nothing comes to light."""
    revise(Entry.objects.filter(project=project, is_shared=True))


def warm_up() -> None:
    """Call it when a process starts. Otherwise its first search reads a whole shelf, perhaps with a project locked."""
    for name in Entry.objects.values_list("shelf", flat=True).distinct():
        Shelf(name).search("anything")


def rank(query: str, texts: Mapping[str, str]) -> list[Hit]:
    """Those of the texts that bear on the query, the best first. It indexes them afresh, so keep them to dozens."""
    if not texts:
        return []
    ranking, query = Ranking(), _fit(query)
    ranking.change((), [(Text(key, "", _fit(text), ANYONE), vector_of(_fit(text))) for key, text in texts.items()])
    return ranking.best(query, vector_of(query), [ANYONE], (), len(texts))
