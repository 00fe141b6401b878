import uuid
from datetime import UTC, datetime

import pytest

from apps.registry.chain import append, faults
from apps.registry.models import Body, Entry


@pytest.fixture
def chain(db):
    chain = uuid.uuid4()
    for _entry in range(3):
        append(chain, "thing.done", {"words": "the same"})
    return chain


def test_chains_are_numbered_apart_and_equal_bodies_hash_differently(chain):
    assert append(uuid.uuid4(), "thing.done", {}).number == 1
    assert list(faults(chain)) == []
    assert len({entry.body_hash for entry in Entry.objects.filter(chain=chain)}) == 3


@pytest.mark.parametrize(
    "change",
    [
        {"kind": "other"},
        {"at": datetime(2020, 1, 1, tzinfo=UTC)},
        {"body_hash": "0" * 64},
        {"previous": "0" * 64},
        {"hash": "0" * 64},
        {"signature": "0" * 128},
        {"signature": "not hex"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_changed_entry_is_named(chain, change):
    Entry.objects.filter(number=2).update(**change)
    assert "Entry 2 was changed after it was signed." in faults(chain)


def test_a_changed_body_is_named_and_an_erased_one_is_no_fault(chain):
    Body.objects.filter(entry__number=1).delete()
    Body.objects.filter(entry__number=2).update(text="{}")
    assert list(faults(chain)) == ["The body of entry 2 was changed."]


@pytest.mark.parametrize("number", [1, 2])
def test_a_removed_entry_is_named_by_the_next(chain, number):
    Entry.objects.filter(number=number).delete()
    assert list(faults(chain)) == [f"Entry {number + 1} does not follow the one before it."]


def test_a_chain_removed_whole_is_a_fault(chain):
    Entry.objects.all().delete()
    assert list(faults(chain)) == ["Every entry is missing."]


def test_an_entry_signed_with_another_key_is_named(chain, settings):
    ours, settings.REGISTRY_SIGNING_KEY = settings.REGISTRY_SIGNING_KEY, "11" * 32
    append(chain, "thing.forged", {})
    settings.REGISTRY_SIGNING_KEY = ours
    assert list(faults(chain)) == ["Entry 4 was changed after it was signed."]
