"""One process's copy of a shelf. It catches up before each search, and the database has the last word on each hit."""

import json
import threading
from collections.abc import Collection, Sequence
from functools import partial
from uuid import UUID

from django.db import connection
from django.db.models import Exists, ExpressionWrapper, OuterRef, Q, QuerySet, Value
from django.db.models.fields import BinaryField, BooleanField

from apps.finding import meaning
from apps.finding.models import UNSETTLED, Counter, Entry
from apps.finding.ranking import Hit, Ranking
from apps.finding.words import Text
from apps.projects.access import listed
from config.prepared import prepared

ANYONE = "anyone"

_BATCH = 5000
_IS_OPEN = ExpressionWrapper(
    Q(project=None) | Q(Exists(listed().filter(id=OuterRef("project"))), is_shared=True), BooleanField()
)
_State = tuple[int, bool]
"""An entry's stamp, and whether anyone may find it."""


@prepared
def _counter() -> QuerySet[Counter, tuple[UUID, int]]:
    return Counter.objects.values_list("epoch", "revision")


@prepared
def _since(revision: int) -> QuerySet[Entry, tuple[str, str, int, int]]:
    # With the shelf in the query, or the range left open, SQLite would read the whole shelf.
    return Entry.objects.filter(revision__gt=revision, revision__lte=UNSETTLED).values_list(
        "shelf", "key", "stamp", "revision"
    )


class Index:
    def __init__(self, shelf: str) -> None:
        self._shelf, self._lock = shelf, threading.Lock()
        self._start(None)

    def _start(self, source: object) -> None:
        self._source, self._revision, self._ranking = source, 0, Ranking()
        self._held: dict[str, _State] = {}
        self._unsettled: set[str] = set()

    def _entries(self, keys: Collection[str]) -> QuerySet[Entry]:
        return Entry.objects.filter(shelf=self._shelf, key__in=keys)

    def _read(self, keys: Sequence[str]) -> None:
        """Makes its copies of these what the database has, which may be nothing."""
        vector = "vector" if meaning.is_on() else Value(None, BinaryField())
        for start in range(0, len(keys), _BATCH):
            some, added, states = keys[start : start + _BATCH], [], {}
            rows = self._entries(some).values_list("key", "stamp", _IS_OPEN, "project", "title", "text", "tags", vector)
            for key, stamp, is_open, project, title, text, tags, packed in rows:
                audience, labels = ANYONE if is_open else str(project), [f"#{tag}" for tag in json.loads(tags)]
                added.append((Text(key, title, text, audience, labels), bytes(packed or b"")))
                states[key] = (stamp, is_open)
            self._ranking.change([key for key in some if self._held.pop(key, None)], added)
            self._held |= states

    def _catch_up(self) -> None:
        epoch, revision = next(iter(_counter()), (None, 0))
        if (source := (epoch, meaning.is_on())) != self._source or revision < self._revision:
            self._start(source)
        news = {key: (stamp, at) for shelf, key, stamp, at in _since(self._revision) if shelf == self._shelf}
        changed = [key for key, (stamp, _at) in news.items() if key not in self._held or self._held[key][0] != stamp]
        # What was unsettled and is no longer new has been rolled back, or is another thread's and not yet committed.
        self._read([*changed, *self._unsettled - news.keys()])
        self._revision, self._unsettled = revision, {key for key, (_stamp, at) in news.items() if at == UNSETTLED}

    def _stale(self, hits: list[Hit]) -> list[str]:
        keys = [hit.key for hit in hits]
        rows = self._entries(keys).values_list("key", "stamp", _IS_OPEN)
        states = {key: (stamp, is_open) for key, stamp, is_open in rows}
        return [key for key in keys if states.get(key) != self._held[key]]

    def search(
        self, query: str, projects: Collection[UUID], tags: Collection[str], limit: int, least: float
    ) -> list[Hit]:
        vector, audiences = meaning.vector_of(query), [ANYONE, *map(str, projects)]
        needs = [[f"#{tag}"] for tag in tags]
        # Waiting for a connection with the lock held could stop those who have one from ever giving it back.
        connection.ensure_connection()
        with self._lock:
            self._catch_up()
            best, reach = partial(self._ranking.best, query, vector, audiences, needs, least=least), limit
            # A deletion leaves no revision, and so is noticed only here. There may be thousands more behind it.
            while stale := self._stale(hits := best(limit)):
                reach = min(reach * 16, _BATCH)
                self._read([*{*stale, *self._stale(best(reach))}])
        return hits
