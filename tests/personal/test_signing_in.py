"""A visitor who signs in keeps their data."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.accounts.models import User
from apps.hives.identities import hand_over
from apps.hives.models import Identity
from apps.personal import merging, settling
from apps.personal.settling import ROUND_MS, settle_all
from apps.projects.scope import across_projects, in_projects
from apps.releases.kept import Kept, keep
from apps.releases.models import KeptPage, Switch
from tests.accounts.people import sign_up
from tests.apps import TEXT
from tests.personal.people import PASSWORD, App, Browser, files


@pytest.fixture
def laptop(app):
    """Signed in, with a note of its own."""
    browser = Browser().sign_in()
    browser.do(app, text="Laptop")
    return browser


def sign_in(browser):
    browser.sign_in()
    settle_all()


def unsettled():
    with across_projects():
        return Identity.objects.filter(due__isnull=False).count()


def test_a_new_account_takes_the_visitors_id_in_every_app_and_on_every_device(app):
    apps, phone = [app, App("other")], Browser()
    for each in apps:
        phone.do(each, text=each.slug)
    before = [(phone.id_in(each), each.hive.version) for each in apps]
    phone.post("/accounts/signup/", {"username": "ann", "password1": PASSWORD})
    assert phone.person.username == "ann"
    laptop = Browser().sign_in()
    assert [laptop.texts(each) for each in apps] == [["notes"], ["other"]]
    assert [(laptop.id_in(each), each.hive.version) for each in apps] == before
    assert not unsettled()


def test_the_visitors_socket_closes_and_after_signing_out_the_browser_is_someone_new(app):
    phone, stranger, ids = Browser(), Browser().socket_to(app), set()
    for text in ("First", "Second", "Third"):
        assert phone.texts(app) == []
        ids.add(phone.id_in(app))
        phone.do(app, text=text)
        is_open = phone.socket_to(app)
        assert is_open()
        sign_in(phone)
        assert not is_open() and stranger()
        phone.sign_out()
    assert len(ids) == 3
    assert Browser().sign_in("bob").texts(app) == phone.sign_in("bob").texts(app) == []
    assert Browser().sign_in().texts(app) == ["First", "Second", "Third"]


def test_looking_at_a_page_writes_nothing_and_someone_who_never_came_costs_one_query(app):
    Browser().get("/a/notes/")
    with across_projects():
        assert not Identity.objects.exists()
    with CaptureQueriesContext(connection) as queries:
        hand_over("never came", app.owner)
    assert len(queries) == 1


def test_a_second_device_brings_records_notifications_timers_and_waits(app, laptop, clock):
    phone, bob = Browser(), Browser()
    for honey, text in (("GoHoney", "Phone"), ("NapHoney", "Woken"), ("AskHoney", "Answered")):
        phone.do(app, honey, text=text)
    bob.do(app, text="Bob's")
    sign_in(phone)
    assert laptop.texts(app) == phone.texts(app) == ["Laptop", "Phone"]
    assert app.told(laptop.id_in(app)) == ["Added", "Added"]
    laptop.do(app, "AnswerHoney", id=laptop.id_in(app))
    laptop.do(app, "NapHoney", text="A second nap cannot start")
    clock.ms += 600_000
    app.work()
    assert laptop.texts(app) == ["Laptop", "Phone", "Answered", "Woken"]
    assert bob.texts(app) == ["Bob's"] and (app.hive.records, app.hive.runs) == (5, 0)


def test_the_id_is_replaced_wherever_it_is_and_types_still_hold(app, laptop):
    phone = Browser()
    old, new = phone.id_in(app), laptop.id_in(app)
    app.fill(
        [
            {"id": f"seat/{old}", "people": ["x", old], "scores": {old: 1}},
            {"id": "link", "room": f"seat/{old}"},
            {"id": "both", "people": [old, new, "x"], "scores": {old: 1, new: 2}},
            {"id": "unique", "likes": [old, "x", new]},
        ]
    )
    sign_in(phone)
    assert list(app.records().items())[1:] == [
        (f"seat/{new}", {"people": ["x", new], "scores": {new: 1}}),
        ("link", {"room": f"seat/{new}"}),
        ("both", {"people": [new, new, "x"], "scores": {old: 1, new: 2}}),
        ("unique", {"likes": ["x", new]}),
    ]
    laptop.do(app, "EditHoney", id=f"seat/{new}", text="Found by its id")
    assert laptop.export()["apps/notes.json"]["records"]["notes"][1]["text"] == "Found by its id"


def test_a_record_that_would_stop_fitting_its_type_is_left(clock):
    app = App(pair={"type": "array", "items": TEXT, "uniqueItems": True, "minItems": 2})
    phone, new = Browser(), Browser().sign_in().id_in(app)
    pair = [phone.id_in(app), new]
    app.fill([{"id": "game", "pair": pair}])
    sign_in(phone)
    assert app.records() == {"game": {"pair": pair}}


def test_on_a_collision_the_accounts_record_counts_and_the_other_is_kept_told_of_and_exported(app, laptop, clock):
    phone = Browser()
    old, new = phone.id_in(app), laptop.id_in(app)
    laptop.do(app, id=new, text="Account's")
    phone.do(app, id=old, text="Visitor's")
    sign_in(phone)
    clock.ms += ROUND_MS
    settle_all()
    assert laptop.texts(app) == ["Laptop", "Account's"]
    assert app.records()[old] == {"text": "Visitor's", "owner": old}
    assert sum("1 thing from before you signed in clashes" in each for each in app.told(new)) == 1
    assert "Visitor's" in [each["text"] for each in laptop.export()["apps/notes.json"]["records"]["notes"]]
    laptop.delete_account()
    settle_all()
    assert app.records() == {}


def test_a_run_whose_instance_id_is_taken_finishes_and_what_it_makes_follows(app, laptop, clock):
    phone = Browser()
    laptop.do(app, "NapHoney", text="Laptop's nap")
    phone.do(app, "NapHoney", text="Phone's nap")
    sign_in(phone)
    assert len({run.state["instance"] for run in app.runs()}) == 2
    for _minute in range(12):
        clock.ms += ROUND_MS
        app.work()
        settle_all()
    assert laptop.texts(app) == ["Laptop", "Laptop's nap", "Phone's nap"]
    assert not unsettled()


def test_honey_that_was_waiting_runs_first_and_honey_that_comes_late_follows(app, laptop, clock):
    phone = Browser()
    visitor = phone.user_in(app)
    phone.do(app, id="draft", text="Draft")
    phone.send(app, "EditHoney", id="draft", text="Edited")
    sign_in(phone)
    app.work()
    settle_all()
    assert laptop.texts(app) == ["Laptop", "Edited"]
    phone.do(app, user=visitor, text="Late")
    clock.ms += ROUND_MS
    settle_all()
    assert laptop.texts(app) == ["Laptop", "Edited", "Late"]
    assert laptop.export()["apps/notes.json"]["ids"] == [laptop.id_in(app)]


def test_a_merge_that_fails_halfway_changes_nothing_and_is_done_again(app, laptop, clock, monkeypatch):
    phone = Browser()
    phone.do(app, text="Phone")
    with monkeypatch.context() as broken:
        broken.setattr(merging, "KeptPage", None)
        sign_in(phone)
    assert (laptop.texts(app), app.told(laptop.id_in(app))) == (["Laptop"], ["Added"])
    versions = []
    for _round in range(3):
        clock.ms += ROUND_MS
        settle_all()
        versions.append(app.hive.version)
    assert laptop.texts(app) == ["Laptop", "Phone"] and len(set(versions)) == 1 and not unsettled()


def test_a_busy_app_is_held_for_the_merge_and_loses_no_click(app, laptop, monkeypatch):
    phone = Browser()
    phone.do(app, text="Phone")

    def raced(*arguments, **options):
        laptop.do(app, text="Click")
        merging.merge(*arguments, **options)

    monkeypatch.setattr(settling, "merge", raced)
    sign_in(phone)
    app.work()
    assert laptop.texts(app) == ["Laptop", "Phone", "Click", "Click"] and not app.hive.held_until


def test_forms_kept_for_an_undo_follow_the_merge_and_go_with_the_account(app, laptop):
    phone = Browser()
    app.publish(files(extra=TEXT))
    aside, others = {"id": "aside", "owner": phone.id_in(app)}, {"id": "others", "owner": "bob"}
    with in_projects(app.project.id):
        keep(Switch.objects.get(), "notes", [Kept(90, aside, None), Kept(91, others, None)])
        sign_in(phone)
        assert KeptPage.objects.get().entries[0] == [90, aside | {"owner": laptop.id_in(app)}, None]
        laptop.delete_account()
        settle_all()
        assert KeptPage.objects.get().entries == [[91, others, None]]


def test_a_wrong_password_hands_nothing_over(app):
    phone = Browser()
    phone.do(app, text="Phone")
    User.objects.create_user("ann", password=PASSWORD)
    phone.post("/accounts/login/", {"login": "ann", "password": "wrong"})
    assert (phone.texts(app), Browser().sign_in().texts(app)) == (["Phone"], [])


def test_an_app_leaves_no_message_to_turn_up_on_a_later_page(app, client):
    sign_up(client)
    client.get(f"/a/{app.project.slug}/")
    assert "signed in as" not in client.get("/").text
