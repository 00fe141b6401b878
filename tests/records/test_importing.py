import json

import pytest

from apps.hives.quotas import Quotas
from apps.hives.storage import DatabaseStorage
from apps.projects.scope import in_projects
from apps.records import changes, importing
from apps.runtime.access import EVERYTHING
from apps.runtime.query import Query
from tests.records.shop import ITEM, NINE
from tests.releases.versions import version
from tests.swarm.building import Page

SHEET = "id,text,price\na,Green tea,\nb,Milk,1\n,Secret,2\n"


@pytest.fixture
def stocked(shop):
    shop.fill([{"id": "a", "text": "Tea", "price": 3, "done": True}, {"id": "b", "text": "Milk", "price": 1}])
    return shop


def test_the_preview_shows_what_would_change_and_changes_nothing(stocked):
    before = stocked.hive.version
    text = " ".join(Page(stocked.upload(SHEET)).text.split())
    assert "1 to add 1 to replace 1 already the same" in text
    assert "Text: Tea → Green tea" in text and "Price: 3 → (empty)" in text
    assert stocked.hive.version == before


def test_an_import_keeps_order_and_the_columns_that_the_file_lacks(stocked):
    stocked.bring_in(SHEET)
    assert list(stocked.records().values()) == [
        {"text": "Green tea", "done": True},
        {"text": "Milk", "price": 1},
        {"text": "Secret", "price": 2},
    ]
    assert stocked.registry[-1] == (
        "records.imported",
        f'{{"actor":{stocked.owner.pk},"added":1,"collection":"notes","replaced":1}}',
    )


def test_json_replaces_whole_records(stocked):
    stocked.bring_in('[{"id": "a", "text": "Plain"}]')
    assert stocked.records()["a"] == {"text": "Plain"}


def test_a_ticket_is_worth_nothing_under_another_release(stocked):
    ticket = stocked.ticket("id,text\nc,No price")
    stocked.publish(version(ITEM | {"required": ["id", "text", "price"]}, migration="return payload;", takes=ITEM))
    assert "“price” is missing" in stocked.upload("id,text\nc,No price", ticket=ticket).text


def test_sending_it_twice_adds_once(stocked):
    ticket = stocked.ticket(SHEET)
    assert [stocked.upload(SHEET, ticket=ticket).status_code for _twice in range(2)] == [302, 302]
    assert len(stocked.records()) == stocked.hive.records == 3


def test_what_changed_since_the_preview_is_previewed_again(stocked):
    ticket = stocked.ticket(SHEET)
    assert "changed since the preview" in stocked.upload(SHEET.replace("Secret", "Other"), ticket=ticket).text
    stocked.put("a", text="Newer")
    assert "Newer</del>" in stocked.upload(SHEET, ticket=ticket).text
    assert list(stocked.records()) == ["a", "b"]


@pytest.mark.parametrize(("clicked", "status", "count"), [("a", 200, 2), ("other", 302, 4)])
def test_a_click_while_the_file_is_checked_is_never_lost(stocked, monkeypatch, clicked, status, count):
    ticket = stocked.ticket(SHEET)
    monkeypatch.setattr(importing, "require_room", lambda *_counts: stocked.put(clicked, text="Clicked"))
    assert stocked.upload(SHEET, ticket=ticket).status_code == status
    assert (stocked.records()[clicked], len(stocked.records())) == ({"text": "Clicked"}, count)


def test_one_bad_row_stops_all_and_each_is_named(stocked):
    response = stocked.upload("id,text,size\nc,Good,\nd,Bad,huge\nc,Again,\n", ticket="any")
    assert response.context["faults"] == [
        "Row 4 has the same “id” as number 2: “c”. Remove one, or give it another.",
        'Row 3: “size” must be one of: "small","large". Correct it in the file.',
    ]
    assert (response.status_code, list(stocked.records())) == (400, ["a", "b"])


@pytest.mark.parametrize(
    "record", ['{"id": 1, "text": ""}', '{"id": [], "text": ""}', f'{{"id": "{"x" * 201}", "text": ""}}']
)
def test_an_id_that_the_app_could_not_have_made_is_refused(shop, record):
    assert "Record 1: “id” must be text" in shop.upload(f"[{record}]").context["faults"][0]


def test_the_quota_holds_even_if_the_app_fills_up_after_the_check(stocked, monkeypatch):
    ticket = stocked.ticket(SHEET)
    monkeypatch.setattr(changes, "quotas", lambda: Quotas(records=2))
    assert "room for 0 more" in stocked.upload(SHEET).text
    assert "room for 0 more" in stocked.client.post(f"{stocked.url}add/", {"f-text": "More"}).text
    monkeypatch.setattr(importing, "require_room", lambda *_counts: None)
    assert "room for 0 more" in stocked.upload(SHEET, ticket=ticket).text
    stocked.bring_in("id,text\na,Replacing needs no room")
    assert len(stocked.records()) == 2


def test_a_missing_or_oversized_file_is_refused(shop, monkeypatch):
    assert "Choose a file first" in shop.client.post(f"{shop.url}import/").text
    monkeypatch.setattr(importing, "MOST_BYTES", 10)
    assert "Split it" in shop.upload(SHEET).text


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_a_download_imports_as_the_same_records(shop, kind):
    shop.fill([{"id": "007", "text": "=1+1", "dueAt": NINE, "remark": None, "box": {}}, {"id": "b", "text": ""}])
    before, content = shop.records(), shop.export(kind)
    assert shop.registry[-1][0] == "records.exported"
    assert "nothing to import" in shop.upload(content).text
    for name in before:
        shop.do("DropHoney", id=name)
    shop.bring_in(content)
    assert list(shop.records().items()) == list(before.items())


def test_many_records_with_awkward_text_are_stored_exactly_and_indexed(shop):
    for word in ("Tea", "'%s\\u0000\0\ud800蜂\""):
        records = [{"id": str(n), "text": f"{word}{n}"} for n in range(30)]
        shop.fill(records) if word == "Tea" else shop.bring_in(json.dumps(records))
        with in_projects(shop.project.id):
            found = Query("notes", (("text", "is", f"{word}7"),)).run(DatabaseStorage(shop.hive), EVERYTHING)
            assert ([row.data for row in found], list(shop.collection.records())) == ([records[7]], records)
