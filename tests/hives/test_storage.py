"""The database gives the answers that the reference storage gives, after any series of commits."""

from django.db import transaction
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from apps.hives.commits import save_commit
from apps.hives.models import IndexEntry, Record, RunKey, WaitingRun
from apps.hives.storage import DatabaseStorage
from apps.runtime.overlay import Overlay
from apps.runtime.storage import Commit, MemoryStorage, Run
from apps.runtime.values import index_entries, token
from tests.hives.driven import Driven

COLLECTIONS, IDS, KEYS = ["notes", "seats"], ["0", "1", "2", "\0é"], ["x", "y", "z"]
VALUES = ["a", "b", "1", 1, True, None]
ROOMS, PEOPLE = ([(name, token(value)) for value in VALUES] for name in ("room", "people"))
# Each value alone, scans that are merged, and so many values that the database sorts them.
SCANS = [None, [], *([entry] for entry in ROOMS + PEOPLE), ROOMS[:2] + PEOPLE[:2], ROOMS + PEOPLE]

values, collections = st.sampled_from(VALUES), st.sampled_from(COLLECTIONS)
fields = st.fixed_dictionaries({}, optional={"room": values, "people": st.lists(values, max_size=3)})
ids = st.lists(st.sampled_from(IDS), min_size=1, max_size=3) | st.integers(31, 70).map(
    lambda count: [str(number) for number in range(count)]
)
waits = st.tuples(st.none() | st.integers(1, 4), st.frozensets(st.sampled_from(KEYS)))
writes = st.tuples(st.just("records"), collections, ids, st.none() | fields)
runs = st.tuples(st.just("run"), st.integers(0, 3), st.none() | waits)
histories = st.lists(st.lists(writes | runs, min_size=1, max_size=4), min_size=1, max_size=4)

THREE_PAGES = [str(number) for number in range(170)]
ADD, REMOVE = ("records", "notes", ["0"], {"room": "a"}), ("records", "notes", ["0"], None)


def commit_of(actions, storage, counter, numbers):
    """`numbers` remembers which run each of the test's slots holds. None as content removes."""
    overlay = Overlay(storage, counter)
    for action in actions:
        match action:
            case "records", collection, record_ids, content:
                for each in record_ids:
                    data = None if content is None else content | {"id": each}
                    overlay.write(collection, each, overlay.record(collection, each), data)
            case "run", slot, None if slot in numbers:
                overlay.runs[numbers.pop(slot)] = None
            case "run", slot, (due, keys):
                number = numbers[slot] = numbers.get(slot) or overlay.next_number()
                overlay.runs[number] = Run(number, {"slot": slot, "due": due}, due, keys)
    return Commit(overlay.counter, overlay.changes(), overlay.runs)


def answers(storage):
    return {
        "records": [storage.record(collection, each) for collection in COLLECTIONS for each in IDS],
        "scans": [
            list(storage.scan(collection, among, newest_first=newest))
            for collection in COLLECTIONS
            for among in SCANS
            for newest in (False, True)
        ],
        "holders": [sorted(storage.runs_with(keys), key=lambda run: run.number) for keys in (["x"], ["y"], KEYS)],
        "due": [list(storage.runs_due(now, most)) for now in (0, 2, 4) for most in (1, 10)],
    }


def assert_counts_are_true(hive, memory):
    rows = [row for collection in memory.rows.values() for row in collection.values()]
    assert hive.records == Record.objects.count() == len(rows)
    assert hive.runs == WaitingRun.objects.count() == len(memory.runs)
    assert IndexEntry.objects.count() == sum(len(set(index_entries(row.data))) for row in rows)
    assert RunKey.objects.count() == sum(len(run.keys) for run in memory.runs.values())
    assert all(hive.due <= run.due for run in memory.runs.values() if run.due)


def test_the_database_agrees_with_memory_after_every_commit(clock):
    app, neighbour = Driven(), Driven("neighbour")
    with neighbour.scope():
        theirs = commit_of([ADD, ("run", 0, (1, frozenset(KEYS)))], MemoryStorage(), 0, {})
        save_commit(neighbour.hive, theirs)
        untouched = answers(DatabaseStorage(neighbour.hive))

    @settings(max_examples=40, deadline=None, suppress_health_check=[HealthCheck.too_slow])
    @example([[("records", "notes", THREE_PAGES, {"room": "a", "people": ["a", "b", "b"]})], [REMOVE], [ADD]])
    @example([[ADD], [REMOVE, ADD], [("records", "notes", ["0"], {"room": "b"})], [ADD, REMOVE]])
    @example([[("run", 0, (2, frozenset("x")))], [("run", 0, (1, frozenset("y")))], [("run", 0, None)]])
    @given(histories)
    def check(history):
        memory, numbers = MemoryStorage(), {}
        with transaction.atomic():
            with app.scope():
                for actions in history:
                    hive = app.hive
                    commit = commit_of(actions, DatabaseStorage(hive), hive.counter, numbers)
                    save_commit(hive, commit)
                    memory.save(commit)
                    assert answers(DatabaseStorage(hive)) == answers(memory)
                    assert_counts_are_true(app.hive, memory)
            with neighbour.scope():
                assert answers(DatabaseStorage(neighbour.hive)) == untouched
            transaction.set_rollback(True)

    check()
