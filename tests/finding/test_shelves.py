import uuid
from contextlib import suppress

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import transaction

from apps.finding import meaning
from apps.finding.embedding import embed_some
from apps.finding.index import Index
from apps.finding.models import UNSETTLED, Entry
from apps.finding.ranking import Ranking
from apps.finding.shelves import Item, Shelf, rank, relist, warm_up
from apps.projects.models import Project
from config import environment

pytestmark = pytest.mark.django_db
SHELF = Shelf("things")
BILL = Item("bill", "Shares a bill among the people who ate", title="SplitBillBee", tags=["BillHoney", "Bee"])
DATE = Item("date", "Finds the next free hour in a calendar", title="FreeSlotBee", tags=["Bee"])
CHINESE = Item("账单", "把餐厅的账单平分给每个人，猫除外")


def found(query, **options):
    return [hit.key for hit in SHELF.search(query, **options)]


def project(listing="private"):
    return Project.objects.create(slug=uuid.uuid4().hex, name="One", goal="One", listing=listing).id


@pytest.mark.parametrize(
    "query, keys",
    [
        ("splitting bills", ["bill"]),
        ("ＦＲＥＥ slots for a bill", ["date", "bill"]),
        ("怎么平分账单？", ["账单"]),
        ("猫", ["账单"]),
        ("单独", []),
        ('title:* OR "(\x00\ud800', []),
        ("the", []),
        ("", []),
        pytest.param("calendar " + "x y " * 10**6, ["date"], id="long"),
    ],
)
def test_a_query_is_plain_words_in_english_or_chinese(query, keys):
    SHELF.put(BILL, DATE, CHINESE)
    Shelf("others").put(Item("other", "bill calendar 账单"))
    assert found(query) == keys


def test_every_tag_must_be_there_and_none_opens_a_door():
    SHELF.put(BILL, DATE, Item("secret", "bee", tags=["anyone", "Bee"], project=project()))
    assert sorted(found("bee", tags=["Bee"])) == ["bill", "date"]
    assert found("bee", tags=["Bee", "BillHoney"]) == ["bill"]
    assert found("bee", tags=["anyone"]) == []


def test_what_may_not_be_seen_is_left_out_before_ranking():
    private, public = project(), project("public")
    SHELF.put(*(Item(f"secret {n}", "bill bill", project=private) for n in range(30)))
    SHELF.put(Item("kept", "bill bill", project=public, is_shared=False))
    SHELF.put(Item("shared", "a long text with a bill somewhere inside", project=public))
    assert found("bill", limit=1) == found("bill", projects=[project()]) == ["shared"]
    assert found("bill", projects=[public]) == ["kept", "shared"]
    assert len(found("bill", projects=[private], limit=50)) == 31


@pytest.mark.parametrize("change", [{"listing": "private"}, {"is_taken_down": True}])
def test_an_unlisted_projects_items_leave_at_once_and_return_when_it_is_listed(change):
    public = project("public")
    SHELF.put(Item("shared", "bill", project=public))
    assert found("bill") == ["shared"]
    Project.objects.update(**change)
    assert found("bill") == [] and found("bill", projects=[public]) == ["shared"]
    Project.objects.update(listing="public", is_taken_down=False)
    relist(public)
    assert found("bill") == ["shared"]
    Project.objects.all().delete()
    assert found("bill", projects=[public]) == []


def test_what_is_rolled_back_is_forgotten():
    SHELF.put(BILL)
    with suppress(ZeroDivisionError), transaction.atomic():
        SHELF.put(DATE, Item("bill", "a duck's beak"))
        assert sorted(found("calendar duck")) == ["bill", "date"]
        raise ZeroDivisionError
    assert found("people") == ["bill"] and found("calendar duck") == []


def test_each_index_reads_only_what_has_changed(django_capture_on_commit_callbacks, monkeypatch):
    indexes, read, change = [Index("things"), Index("things")], [], Ranking.change
    monkeypatch.setattr(Ranking, "change", lambda *given: read.extend(t.key for t, _ in given[2]) or change(*given))

    def after(act, *arguments):
        with django_capture_on_commit_callbacks(execute=True):
            act(*arguments)
        read.clear()
        first, second = ([hit.key for hit in each.search("bill", (), (), 1, 0)] for each in indexes)
        assert first == second and not Entry.objects.filter(revision=UNSETTLED).exists()
        return first, sorted(read)

    assert after(SHELF.put, BILL, DATE) == (["bill"], ["bill", "bill", "date", "date"])
    assert after(SHELF.put, Item("date", "one small old bill")) == (["bill"], ["date", "date"])
    assert after(SHELF.remove, "bill") == (["date"], [])


def test_after_warming_up_a_search_has_nothing_to_read(monkeypatch):
    SHELF.put(BILL)
    warm_up()
    monkeypatch.delattr(Ranking, "change")
    assert found("bill") == ["bill"]


def test_a_few_texts_are_ranked_without_being_stored():
    whole, part = rank("free hours", {"bill": BILL.text, "date": DATE.text, "gift": "A free gift for every guest"})
    assert (whole.key, part.key) == ("date", "gift") and whole.words > 0.8 > 0.4 > part.words
    assert rank("anything", {}) == [] and not Entry.objects.exists()


def test_meaning_without_its_extra_is_refused_in_a_sentence(monkeypatch):
    monkeypatch.setenv("WAGGLE_SEARCH", "meaning")
    monkeypatch.setattr(environment, "find_spec", lambda name: None)
    with pytest.raises(ImproperlyConfigured, match="needs the extra"):
        environment.search()


@pytest.mark.slow
def test_words_still_work_until_the_model_has_arrived(by_meaning, monkeypatch):
    monkeypatch.setattr(meaning, "_FILES", ("tokenizer.json", "onnx/absent.onnx"))
    meaning._encoder.cache_clear()
    assert [(hit.key, hit.meaning) for hit in rank("bill", {"bill": BILL.text})] == [("bill", None)]


@pytest.mark.slow
def test_meaning_finds_what_shares_no_word(by_meaning):
    private, query = project(), "divide the cost of dinner between friends"
    SHELF.put(BILL, DATE, CHINESE, Item("secret", query, project=private))
    SHELF.put(*(Item(f"tree {n}", f"Oak tree {n}") for n in range(70)))
    assert found(query) == []
    assert (embed_some(), embed_some()) == (74, 0)
    assert found(query) == found(query, limit=1) == ["bill"]
    assert found(query, projects=[private]) == ["secret", "bill"]
    assert found(query, tags=["Bee"], limit=1) == ["bill"]
    assert found("平分账单") == ["账单"]
    SHELF.put(Item("bill", "Oak"))
    assert found(query) == [] and embed_some() == 1


def test_many_deleted_entries_are_dropped_in_a_few_rounds(monkeypatch, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        SHELF.put(BILL, *(Item(f"{n}", "bill") for n in range(500)))
    found("bill")
    SHELF.remove(*map(str, range(500)))
    rounds, change = [], Ranking.change
    monkeypatch.setattr(Ranking, "change", lambda *given: rounds.append(change(*given)))
    assert found("bill", limit=2) == ["bill"] and len(rounds) <= 3


def test_what_the_asker_may_not_see_changes_no_score():
    ours, theirs, public = project(), project(), project("public")
    SHELF.put(BILL, DATE, Item("ours", "A bill for the merger", project=ours))

    def hits():
        return [SHELF.search("bill calendar merger", projects=projects) for projects in ([], [ours])]

    before = hits()
    SHELF.put(*(Item(f"{n}", "bill merger " + "secret " * n, project=theirs) for n in range(20)))
    SHELF.put(Item("kept", "calendar", project=public, is_shared=False))
    assert hits() == before and [len(each) for each in before] == [2, 3]


def test_a_projects_own_texts_and_public_ones_are_weighed_alike():
    ours = project()
    SHELF.put(Item("open", "red bill"), *(Item(f"{n}", "red oak") for n in range(9)))
    SHELF.put(Item("ours", "red bill", project=ours))
    first, second = SHELF.search("red bill", projects=[ours], limit=2)
    assert {first.key, second.key} == {"open", "ours"} and first.words == pytest.approx(second.words)
