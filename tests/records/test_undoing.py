import json
from datetime import timedelta

import pytest
from django.db.models import F

from apps.evidence.exporting import faults_in
from apps.personal.settling import settle_all
from apps.projects.changes import delete_project
from apps.projects.scope import across_projects, in_projects
from apps.records import undoing
from apps.records.changes import Stale, correct_record, remove_record
from apps.records.collection import access_collection
from apps.releases import amendments, tasks
from apps.releases.kept import let_go
from apps.releases.models import Amendment, KeptPage
from tests.apps import NUMBER, TEXT, app_files
from tests.personal.people import App, Browser
from tests.records.shop import ITEM
from tests.releases.versions import version
from tests.swarm.building import Page

pytestmark = pytest.mark.slow


def changes(shop):
    """The address of each, the latest first."""
    return [f"{shop.url}changes/{each.id}/" for each in shop.client.get(f"{shop.url}changes/").context["page"]]


def undo(shop, url=None, **sent):
    return Page(shop.client.post(url or changes(shop)[0], sent, follow=True)).text


def kept():
    with across_projects():
        return [form for page in KeptPage.objects.order_by("id") for each in page.entries for form in each[1:] if form]


def stock(shop, *names):
    shop.fill([{"id": name, "text": "Old"} for name in names])


def test_a_correction_and_a_removal_are_undone_in_place_and_so_is_an_undo(shop):
    stock(shop, *"abc")
    before, link = list(shop.records().items()), shop.link_to("b")
    shop.open("b")({"f-text": "New"})
    shop.open("b")({"remove": "yes"})
    removal, correction = changes(shop)
    assert removal in Page(shop.client.get(shop.url)).links
    assert "stay removed: 1" in Page(shop.client.get(correction)).text
    assert "would come back" in Page(shop.client.get(removal)).text
    assert "The change was undone" in undo(shop, removal) and "The change was undone" in undo(shop, correction)
    assert (list(shop.records().items()), shop.link_to("b"), shop.hive.records) == (before, link, 3)
    undo(shop)
    assert shop.records()["b"] == {"text": "New"} and shop.client.post(removal).status_code == 404
    assert not [text for _kind, text in shop.registry if "New" in text] and faults_in([shop.project]) == []


def test_what_people_did_since_an_import_is_overwritten_only_as_it_was_shown(shop):
    stock(shop, "same", "edited", "dropped")
    shop.bring_in("id,text\n" + "".join(f"{each},New\n" for each in ("same", "edited", "dropped", "added", "used")))
    (imported,) = changes(shop)
    shop.put("edited", text="Theirs")
    shop.put("used", text="Theirs")
    shop.do("DropHoney", id="dropped")
    assert "put back: 2. Left as they are: 3" in undo(shop, imported)
    assert shop.records() == {"same": {"text": "Old"}, "edited": {"text": "Theirs"}, "used": {"text": "Theirs"}}
    assert "nothing was undone" in undo(shop, imported)

    ticket = shop.client.get(imported).context["undo"].ticket
    shop.put("edited", text="Again")
    assert "changed this since you looked" in undo(shop, imported, ticket=ticket)
    undo(shop, imported, ticket=shop.client.get(imported).context["undo"].ticket)
    assert shop.records() == {"same": {"text": "Old"}, "edited": {"text": "Old"}}
    undo(shop)
    assert shop.records() == {"same": {"text": "Old"}, "edited": {"text": "Again"}, "used": {"text": "Theirs"}}


def test_a_removed_record_does_not_replace_a_later_one_with_its_id(shop):
    stock(shop, "a")
    shop.open("a")({"remove": "yes"})
    shop.put("a", text="Theirs")
    assert "nothing was undone" in undo(shop) and shop.records() == {"a": {"text": "Theirs"}}


@pytest.mark.parametrize("meanwhile", ["click", "erasure"])
def test_nothing_is_saved_if_the_records_move_while_they_are_checked(shop, monkeypatch, meanwhile):
    def racing(*given):
        found = preview(*given)
        shop.put("a", text="Theirs") if meanwhile == "click" else let_go(found.entries)
        return found

    stock(shop, "a")
    shop.open("a")({"remove": "yes"})
    preview = undoing.preview_undo
    monkeypatch.setattr(undoing, "preview_undo", racing)
    with in_projects(shop.project.id), pytest.raises(Stale):
        undoing.undo_amendment(shop.collection, Amendment.objects.get(), by=shop.owner)
    assert (shop.records(), len(kept())) == (({"a": {"text": "Theirs"}}, 1) if meanwhile == "click" else ({}, 0))


def test_a_record_from_before_a_conversion_comes_back_only_with_its_release(shop):
    shop.fill([{"id": name, "text": "Tea", "price": 250} for name in "ab"])
    shop.open("a")({"remove": "yes"})
    euros = ITEM | {"properties": ITEM["properties"] | {"euros": NUMBER}, "required": ["id", "text", "euros"]}
    shop.publish(version(euros, migration="return { ...payload, euros: payload.price / 100 };", takes=ITEM))
    assert "has converted these records" in undo(shop) and list(shop.records()) == ["b"]
    shop.undo()
    undo(shop)
    assert shop.records() == {name: {"text": "Tea", "price": 250} for name in "ab"}


def test_a_form_that_no_longer_fits_is_left(shop):
    shop.publish(version(ITEM | {"properties": ITEM["properties"] | {"colour": TEXT}}))
    shop.fill([{"id": "a", "text": "Tea", "colour": "red"}])
    shop.open("a")({"remove": "yes"})
    shop.undo()
    assert "would not fit" in undo(shop) and shop.records() == {}


def test_copies_go_with_age_with_their_record_when_told_and_with_the_project(shop):
    stock(shop, "old", "dropped", "final", "kept")
    shop.open("old")({"remove": "yes"})
    with across_projects():
        Amendment.objects.update(at=F("at") - timedelta(days=7))
    assert changes(shop) == []
    shop.open("dropped")({"f-text": "New"})
    shop.do("DropHoney", id="dropped")
    shop.open("kept")({"remove": "yes"})
    shop.open("final")({"remove": "yes"})
    assert "no longer be undone" in undo(shop, forget="yes")
    tasks.forget()
    assert ([each["id"] for each in kept()], len(changes(shop)), shop.records()) == (["kept"], 1, {})
    delete_project(project=shop.project, by=shop.owner)
    assert kept() == []


@pytest.mark.parametrize(("room", "left"), [(1, "c"), (70, "bc")])
def test_past_the_size_limit_the_oldest_go_and_never_the_latest(shop, monkeypatch, room, left):
    monkeypatch.setattr(amendments, "MOST_BYTES", room)
    stock(shop, *"abc")
    for name in "abc":
        shop.open(name)({"remove": "yes"})
    assert [each["id"] for each in kept()] == list(left)


def test_copies_follow_a_visitor_who_signs_in_and_private_ones_go_with_the_account(db):
    app, laptop, phone = App(), Browser().sign_in(), Browser()
    account, visitor = laptop.id_in(app), phone.id_in(app)
    owners = {"removed": visitor, "reassigned": visitor, "others": "bob"}
    app.fill([{"id": name, "text": "Hush", "owner": owner} for name, owner in owners.items()])
    with in_projects(app.project.id):
        notes = access_collection(app.project, "notes", app.owner)
        rows = notes.with_ids(owners)
        remove_record(notes, rows["removed"], by=app.owner)
        correct_record(notes, rows["reassigned"], {"text": "", "owner": "bob"}, by=app.owner)
        remove_record(notes, rows["others"], by=app.owner)
    phone.sign_in()
    settle_all()
    assert [each["owner"] for each in kept()] == [account, account, "bob", "bob"]
    laptop.delete_account()
    settle_all()
    assert [each["id"] for each in kept()] == ["others"]


def test_a_private_copy_goes_with_the_account_while_no_release_has_its_collection(db):
    app, laptop = App(), Browser().sign_in()
    app.fill([{"id": "mine", "text": "Hush", "owner": laptop.id_in(app)}, {"id": "others", "owner": "bob"}])
    for name in ("mine", "others"):
        with in_projects(app.project.id):
            notes = access_collection(app.project, "notes", app.owner)
            remove_record(notes, notes.with_ids([name])[name], by=app.owner)
    without = app_files(feeds={})
    for path, part in [("plan.json", "data"), ("app.json", "collections")]:
        del (content := json.loads(without[path]))[part]["notes"]
        without[path] = json.dumps(content)
    app.publish(without)
    laptop.delete_account()
    settle_all()
    assert [each["id"] for each in kept()] == ["others"]
