"""Indexes narrow what is read and never change what is found. Each test counts what the storage hands over."""

import pytest

from apps.runtime.access import resolve
from apps.runtime.overlay import Overlay
from apps.runtime.query import Query
from apps.runtime.storage import MemoryStorage, Row
from tests.apps import dance, note, step
from tests.runtime.server import ANN, Server

NOTES = [
    {"id": "a", "owner": "ann", "room": "red", "people": ["cy"], "text": "x" * 200},
    {"id": "b", "owner": "bob", "room": "red", "text": "x" * 201},
    {"id": "c", "owner": "bob", "room": "blue"},
    {"id": "d", "owner": "bob", "room": "green"},
]
SEATS = [{"id": "1", "owner": "ann", "room": "blue"}, {"id": "2", "owner": "bob", "room": "red"}]


class Counting(MemoryStorage):
    read = 0

    def _counted(self, found):
        self.read += len(found)
        return found

    def record(self, collection, record_id):
        self.read += 1
        return super().record(collection, record_id)

    def scan(self, collection, among, *, newest_first):
        return self._counted(super().scan(collection, among, newest_first=newest_first))

    def runs_with(self, keys):
        return self._counted(super().runs_with(keys))


@pytest.mark.parametrize(
    ("rule", "where", "ids", "read"),
    [
        ("visitor", [("room", "is", "red")], "ab", 2),
        ("visitor", [("room", "in", ["blue", "green"])], "cd", 2),
        ("visitor", [("people", "contains", "cy")], "a", 1),
        ("visitor", [("people", "is", ["cy"])], "a", 4),
        ("visitor", [("room", "in", ["red", "blue"]), ("owner", "is", "ann")], "a", 1),
        ("visitor", [("owner", "is", "bob"), ("id", "in", ["a", "b"]), ("id", "is", "b")], "b", 1),
        ("visitor", [("text", "is", "x" * 200)], "a", 1),
        ("visitor", [("text", "is", "x" * 201)], "b", 4),
        ({"own": "owner"}, [], "a", 1),
        ({"via": "seats", "same": "room", "own": "owner"}, [], "c", 2),
    ],
)
def test_a_query_reads_only_its_candidates(rule, where, ids, read):
    storage = Counting()
    for name, records in (("notes", NOTES), ("seats", SEATS)):
        storage.rows[name] = {each["id"]: Row(number, each) for number, each in enumerate(records)}
    records = Overlay(storage, 9)
    rows = Query("notes", tuple(where)).run(records, resolve([rule], ANN, records))
    assert ("".join(row.data["id"] for row in rows), storage.read) == (ids, read)


@pytest.mark.parametrize("rank", ["${input.rank?}", 1], ids=["optional", "fixed"])
def test_a_honey_loads_only_the_run_that_it_matches(rank):
    wait = step("wait", triggeredBy="NextHoney", match={"id": "${input.id}", "rank": rank}, from_="visitor")
    server = Server(dance(wait, note("add", "${input.id}")))
    server.storage = Counting()
    for name in "abc":
        server.send(id=name)
    server.send("NextHoney", id="b", rank=1)
    assert (server.texts, server.storage.read) == (["b"], 2)
