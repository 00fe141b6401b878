from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from apps.accounts.models import User
from apps.accounts.tokens import create_token, person_for
from apps.cells.leases import hold
from apps.cells.models import Answer
from apps.evidence.exporting import faults_in
from apps.personal import deleting
from apps.personal.settling import ROUND_MS, settle_all
from apps.personal.tasks import clear_sessions
from apps.projects.access import owned_by
from apps.projects.changes import delete_project
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.registry.models import Body
from apps.teams.members import transfer
from tests.personal.people import OWN, App, Browser
from tests.swarm.building import Build, Page, quick_gate

__all__ = ["quick_gate"]

URL = "/accounts/data/delete/"
VIA = [{"via": "seats", "same": "room", "own": "owner"}]


def join(project, name, role):
    with in_projects(project.id):
        return Membership.objects.create(project=project, user=User.objects.create(username=name), role=role).user


def exists(name="ann"):
    return User.objects.filter(username=name).exists()


def test_it_needs_the_username_and_then_the_password(db, settings):
    ann = Browser().sign_in()
    for wrong in ("", "bob", "ann\0"):
        assert "nothing was deleted" in ann.post(URL, {"username": wrong}).text
    settings.ACCOUNT_REAUTHENTICATION_TIMEOUT = 0
    assert ann.post(URL, {"username": "ann"}).url.startswith("/accounts/reauthenticate/")
    assert ann.get(URL).status_code == 200 and exists()
    settings.ACCOUNT_REAUTHENTICATION_TIMEOUT = 300
    assert "Your account has been deleted." in ann.get(ann.confirm(next=URL).url).text
    assert not exists()


def test_the_operator_cannot_be_deleted(db):
    ann = Browser().sign_in()
    User.objects.update(runs_site=True)
    assert "runs the site" in ann.delete_account().text and exists()


@pytest.mark.parametrize("role", ["member", "observer"])
def test_a_project_with_a_team_stops_everything(clock, role):
    App("alone", "ann")
    join(App("shared", "ann").project, "bob", role)
    page = Page(Browser().sign_in().delete_account())
    assert "Hand each of those to a member" in page.text
    assert [link for link in page.links if "shared" in link or "alone" in link] == ["/p/shared/"]
    assert exists() and Project.objects.count() == 2


def test_their_own_projects_sessions_sockets_and_tokens_go(app):
    join(App("alone", "ann").project, "bob", "volunteer")
    laptop, phone = Browser().sign_in(), Browser().sign_in()
    is_open, token = phone.socket_to(app), create_token(phone.person, name="Script")
    assert is_open() and person_for(token)
    laptop.delete_account()
    assert [each.slug for each in Project.objects.all()] == ["notes"]
    assert phone.person.is_anonymous and not is_open() and not person_for(token)


def test_their_work_stays_unnamed_and_their_lease_ends(quick_gate):
    build = Build("annabel").until("architect")
    project, bob = build.project, join(build.project, "bob", "member")
    transfer(project=project, by=build.owner, person=bob.pk)
    with in_projects(project.id):
        hold(project, [build.cell("design")], build.owner, "A model")
    Browser().sign_in("annabel").delete_account()
    assert not exists("annabel") and build.cell("design").held_until is None
    assert [(each.by, each.status) for each in build.rows(Answer)] == [(None, "accepted")]
    assert faults_in([project]) == [] and not Body.objects.filter(text__contains="annabel").exists()
    page = Build("bob", project=project).page(f"/p/{project.slug}/")
    assert page.status == 200 and "annabel" not in page.text


@pytest.mark.parametrize(
    ("read", "change", "gone"),
    [
        (OWN, OWN, {"mine alone", "mine with others"}),
        (["owner", *OWN], OWN, set()),
        ([], OWN, set()),
        (VIA, VIA, {"mine alone", "shared alone", "unsigned alone"}),
        (VIA, ["owner"], {"mine alone", "shared alone"}),
    ],
)
def test_only_records_that_nobody_else_may_read_go(clock, read, change, gone):
    app, ann = App(read=read, change=change), Browser().sign_in()
    me = ann.id_in(app)
    seats = [("alone", me), ("with others", me), ("with others", "bob")]
    app.fill([{"id": room + who, "room": room, "owner": who} for room, who in seats], "seats")
    kinds = {"mine": {"owner": me}, "shared": {"owner": me, "people": ["bob"]}, "unsigned": {}}
    app.fill({"id": f"{kind} {room}", "room": room} | kinds[kind] for kind in kinds for room in dict(seats))
    before, exported = app.records(), ann.export()["apps/notes.json"]["records"]["notes"]
    ann.delete_account()
    settle_all()
    assert app.records() == {name: data for name, data in before.items() if name not in gone}
    assert gone <= {each["id"] for each in exported} and len(app.records("seats")) == 3


def test_a_run_goes_on_without_their_name_and_what_it_keeps_for_them_goes(app, clock):
    ann = Browser().sign_in("annabel")
    me = ann.id_in(app)
    ann.do(app, text="Now")
    ann.do(app, "NapHoney", text="Later")
    assert "annabel" in str(app.runs())
    ann.delete_account()
    settle_all()
    assert len(app.runs()) == 1 and "annabel" not in str(app.runs()) and app.told(me) == []
    held = []
    for _minute in range(12):
        clock.ms += ROUND_MS
        app.work()
        settle_all()
        held.append(app.hive.records)
    assert 1 in held and app.records() == {}


def test_neither_their_browser_nor_an_account_with_their_name_and_number_inherits(app):
    phone, other = Browser(), App("other")
    phone.do(app, text="As a visitor")
    phone.sign_in().do(other, text="Signed in")
    was, ids = phone.person, {phone.id_in(app), phone.id_in(other)}
    phone.delete_account()
    User.objects.create(pk=was.pk, username="ann", date_joined=was.date_joined + timedelta(days=1))
    heir = Browser().sign_in()
    assert not ids & {browser.id_in(each) for browser in (phone, heir) for each in (app, other)}


def test_only_expired_sessions_are_cleared(db):
    for key, days in (("old", -1), ("new", 1)):
        Session.objects.create(session_key=key, expire_date=timezone.now() + timedelta(days))
    clear_sessions()
    assert [each.session_key for each in Session.objects.all()] == ["new"]


def test_a_second_click_while_the_first_is_at_work_gives_no_error(clock, monkeypatch):
    App("alone", "ann")
    ann = Browser().sign_in()
    listed = list(owned_by(ann.person))
    delete_project(project=listed[0], by=ann.person)
    monkeypatch.setattr(deleting, "owned_by", lambda person: listed)
    monkeypatch.setattr(deleting, "obstacle_to_deleting", lambda person: "")
    assert ann.delete_account().url == "/" and not exists()
