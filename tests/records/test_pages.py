import json

import pytest
from django.test import Client

from apps.accounts.models import User
from apps.hives import batches
from apps.hives.models import Announcement
from apps.projects.changes import create_project
from apps.projects.models import Membership
from apps.projects.scope import in_projects
from apps.records import changes
from tests.records.shop import ITEM, NINE
from tests.releases.versions import version
from tests.swarm.building import Page, client_of


def listed(response):
    return [row.data["id"] for row in response.context["page"].rows]


def follow(shop, response, word):
    return shop.client.get(next(link for link in Page(response).links if f"{word}=" in link))


def test_only_the_owner_reaches_any_page(shop):
    shop.put("a", text="Private")
    with in_projects(shop.project.id):
        Membership.objects.create(project=shop.project, user=User.objects.create(username="meg"), role="member")
    base = shop.url.removesuffix("data/notes/")
    pages = [("get", url) for url in (f"{base}data/", shop.url, shop.link_to("a"))]
    pages += [(verb, f"{shop.url}{leaf}/") for verb, leaf in (("get", "add"), ("get", "import"), ("post", "export"))]
    pages += [("post", f"{base}download/")]
    for client, status in ((Client(), 302), (client_of("sam"), 404), (client_of("meg"), 404), (shop.client, 200)):
        assert [getattr(client, verb)(url).status_code for verb, url in pages] == [status] * len(pages)
    missing = (f"{base}data/nothing/", f"{shop.url}record/{10**30}/", f"{base}data/nothing/add/")
    assert {shop.client.get(url).status_code for url in missing} == {404}


def test_an_unpublished_app_has_no_data_yet(shop):
    base = f"/beekeeping/projects/project/{create_project(goal='New', by=shop.owner).id}/"
    assert "Publish it first" in Page(shop.client.post(f"{base}download/", follow=True)).text


def test_pages_do_not_shift_when_records_arrive(shop):
    shop.fill([{"id": str(n), "text": "x"} for n in range(120)])
    first = shop.client.get(shop.url)
    shop.put("late", text="x")
    second = follow(shop, first, "before")
    third = follow(shop, second, "before")
    assert listed(first) + listed(second) + listed(third) == [str(n) for n in reversed(range(120))]
    assert listed(follow(shop, third, "after")) == listed(second)
    assert listed(follow(shop, second, "after")) == listed(first)


@pytest.mark.parametrize(
    ("search", "found"),
    [("ÉTÉ", "a"), ("été milk", "a"), ("蜂", "b"), ('"100%"', "b"), ("12.5", "c"), ("text", ""), ("_", ""), ("\0", "")],
)
def test_search_finds_values_in_any_case_and_script(shop, search, found):
    shop.fill([{"id": "a", "text": "Été", "tags": ["Milk"]}, {"id": "b", "text": '蜜蜂 "100%"'}])
    shop.put("c", text="", box={"wide": 12.5})
    assert listed(shop.client.get(shop.url, {"q": search})) == list(found)


def test_peoples_text_stays_text(shop):
    shop.fill([{"id": "<b>\ud800", "text": "<b>\0\ud800", "tags": ["</textarea><b>"]}])
    for url in (shop.url, shop.link_to("<b>\ud800")):
        page = Page(shop.client.get(url))
        assert ("b" in page.tags, "<b>" in page.text) == (False, True)


def test_a_record_is_added_from_typed_text(shop):
    typed = {"text": "Tea", "price": "2.50", "done": "true", "dueAt": "2030-01-07T09:00", "size": "small"}
    typed |= {"extras": ["gift"], "tags": "a, b\r\nc\r\n", "box": '{"wide": 2}', "remark": "", "id": ""}
    assert shop.client.post(f"{shop.url}add/", {f"f-{name}": each for name, each in typed.items()}).status_code == 302
    [record] = shop.records().values()
    assert record == {"text": "Tea", "price": 2.5, "done": True, "dueAt": NINE, "size": "small"} | {
        "extras": ["gift"],
        "tags": ["a, b", "c"],
        "box": {"wide": 2},
    }


def test_adding_never_replaces(shop):
    shop.put("a", text="First")
    assert "is taken" in shop.client.post(f"{shop.url}add/", {"f-id": "a", "f-text": "Second"}).text
    assert shop.records() == {"a": {"text": "First"}}


def test_a_correction_changes_only_what_was_edited_and_is_announced(shop):
    exact = {"text": "a\r\nb\0", "dueAt": NINE + 1, "extras": ["rush", "gift"], "tags": [], "remark": None}
    shop.put("a", price=1, **exact)
    assert shop.open("a")({"f-price": "987.25"}).status_code == 302
    assert shop.records() == {"a": exact | {"price": 987.25}}
    with in_projects(shop.project.id):
        [(_name, _before, (_added, after))] = Announcement.objects.get(version=shop.hive.version).changes
    assert after["price"] == 987.25
    assert shop.registry[-1] == ("record.corrected", f'{{"actor":{shop.owner.pk},"collection":"notes"}}')


@pytest.mark.parametrize(("field", "typed", "said"), [("text", "x" * 101, "too long"), ("box", "{", "Write it like")])
def test_a_misfit_is_named_beside_its_field_and_what_was_typed_stays(shop, field, typed, said):
    shop.put("a", text="Tea")
    response = shop.open("a")({f"f-{field}": typed})
    shown = response.context["form"][f"f-{field}"]
    assert (response.status_code, shown.value(), said in shown.errors[0]) == (400, typed, True)
    assert shop.records() == {"a": {"text": "Tea"}}


def test_a_stale_page_overwrites_nothing_and_keeps_what_was_typed(shop):
    shop.put("a", text="Tea", price=1)
    send = shop.open("a")
    shop.put("a", text="Coffee", price=1)
    assert send({"remove": "yes"}).status_code == 409
    response = send({"f-price": "2"})
    form = response.context["form"]
    assert (response.status_code, form["f-text"].value(), form["f-price"].value()) == (409, "Coffee", "2")
    assert shop.records() == {"a": {"text": "Coffee", "price": 1}}
    again = {field.html_name: field.value() for field in form} | {"seen": response.context["seen"]}
    shop.client.post(shop.link_to("a"), again)
    assert shop.records() == {"a": {"text": "Coffee", "price": 2}}


def test_a_removed_record_is_not_brought_back_by_an_open_form(shop):
    shop.put("a", text="Tea")
    send = shop.open("a")
    assert send({"remove": "yes"}).status_code == 302
    assert "has been removed" in send({"f-price": "2"}).text
    assert (shop.records(), shop.hive.records) == ({}, 0)


def test_a_click_that_is_running_during_a_correction_is_not_lost(shop, monkeypatch):
    shop.put("a", text="Tea")
    send, save = shop.open("a"), batches.save_commit

    def overtaken(*arguments, **options):
        monkeypatch.undo()
        send({"f-text": "Corrected"})
        save(*arguments, **options)

    monkeypatch.setattr(batches, "save_commit", overtaken)
    shop.put("b", text="Clicked")
    shop.work()
    assert shop.records() == {"a": {"text": "Corrected"}, "b": {"text": "Clicked"}}


def test_a_record_checked_against_an_earlier_release_is_not_saved(shop):
    collection = shop.collection
    shop.publish(version(ITEM | {"required": ["id", "text", "price"]}))
    with in_projects(shop.project.id), pytest.raises(changes.Stale):
        changes.add_record(collection, {"text": "No price"}, by=shop.owner)
    assert json.loads(shop.export("json")) == []
