"""The database gives the runtime the same answers as the memory on which the gate checked the app."""

import itertools

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from apps.accounts.models import User
from apps.hives import storage
from apps.hives.commits import save_commit
from apps.hives.models import Hive, IndexEntry, Release
from apps.projects.changes import create_project
from apps.projects.scope import in_projects
from apps.runtime.overlay import Overlay
from apps.runtime.storage import Commit, MemoryStorage, Run
from apps.runtime.values import index_entries, token

COLLECTIONS, IDS, VALUES, KEYS = ("notes", "seats"), "abcdefg", ["x", "\0é", 1, 1.0, True, 2.5], ("k", "l", "m")
ENTRIES = sorted({(field, token(value)) for field in ("one", "many") for value in VALUES})

values = st.sampled_from(VALUES)
fields = st.fixed_dictionaries({}, optional={"one": values, "many": st.lists(values, max_size=3)})
writes = st.tuples(st.sampled_from(COLLECTIONS), st.sampled_from(IDS), st.none() | fields | fields)
waits = st.none() | st.tuples(st.none() | st.integers(1, 4), st.frozensets(st.sampled_from(KEYS)))
MANY = [("notes", name, {"one": "x", "many": ["x", 1]}) for name in IDS]


@pytest.fixture
def new_hive(db, monkeypatch):
    """Earlier Hives stay in the tables, so a statement that strays from its own Hive would find their rows."""
    monkeypatch.setattr(storage, "_FIRST_PAGE", 2)
    monkeypatch.setattr(storage, "_LARGEST_PAGE", 3)
    owner, numbers = User.objects.create(username="ann"), itertools.count()

    def make():
        project = create_project(goal="Notes", by=owner, slug=f"app-{next(numbers)}")
        with in_projects(project.id):
            release = Release.objects.create(project=project, number=1, checks=[])
            return Hive.objects.create(project=project, kind=Hive.Kind.LIVE, release=release)

    return make


def examples(test):
    return settings(max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))(test)


@examples
@given(st.lists(st.lists(writes, max_size=12), max_size=4), st.sets(st.sampled_from(ENTRIES), min_size=1))
@example([MANY, [("notes", "b", {"one": 1})]], {("one", "'x"), ("many", "1")})
@example([MANY, [("notes", "a", None), ("notes", "a", {"one": "x"})]], set(ENTRIES))
@example([MANY, [("notes", "a", None)], [("notes", "a", {"one": True})]], {("one", "true")})
def test_records_are_read_as_they_are_from_memory(new_hive, commits, among):
    hive, memory = new_hive(), MemoryStorage()
    database = storage.DatabaseStorage(hive)
    with in_projects(hive.project_id):
        for written in commits:
            overlay = Overlay(database, hive.counter)
            for collection, name, data in written:
                record = None if data is None else {"id": name} | data
                if (before := overlay.record(collection, name)) or record:
                    overlay.write(collection, name, before, record)
            commit = Commit(overlay.counter, overlay.changes())
            save_commit(hive, commit)
            memory.save(commit)
        for collection, name in itertools.product(COLLECTIONS, IDS):
            assert repr(database.record(collection, name)) == repr(memory.record(collection, name))
        for collection, entries, newest in itertools.product(COLLECTIONS, (None, among), (False, True)):
            found = list(database.scan(collection, entries, newest_first=newest))
            assert found == memory.scan(collection, entries, newest_first=newest)
        rows = [row for each in memory.rows.values() for row in each.values()]
        assert Hive.objects.get().records == len(rows)
        assert IndexEntry.objects.count() == sum(len(set(index_entries(row.data))) for row in rows)


@examples
@given(st.lists(st.dictionaries(st.integers(1, 6), waits), max_size=4), st.sets(st.sampled_from(KEYS), min_size=1))
def test_waiting_runs_are_found_as_they_are_in_memory(new_hive, commits, keys):
    hive, memory = new_hive(), MemoryStorage()
    database = storage.DatabaseStorage(hive)
    with in_projects(hive.project_id):
        for turn, changed in enumerate(commits):
            runs = {number: wait and Run(number, {"turn": turn}, *wait) for number, wait in changed.items()}
            commit = Commit(max([hive.counter, *runs]), runs=runs)
            save_commit(hive, commit)
            memory.save(commit)
        found, wanted = ({run.number: run for run in each.runs_with(keys)} for each in (database, memory))
        assert found == wanted
        assert list(database.runs_due(3, 2)) == memory.runs_due(3, 2)
        assert Hive.objects.get().runs == len(memory.runs)
