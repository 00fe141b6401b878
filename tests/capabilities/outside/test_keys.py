"""The owner enters a key, and nobody ever reads it."""

import io
import zipfile

import pytest
from django.apps import apps

from apps.accounts.models import User
from apps.outside.models import Contact
from apps.outside.secrecy import masked
from apps.personal.exporting import export_account
from apps.projects import vault
from apps.projects.changes import changing
from apps.projects.models import Membership
from apps.projects.scope import across_projects
from apps.teams.members import transfer
from tests.capabilities.outside.connected import KEY, SECRET, Connected, edited, files_of
from tests.capabilities.outside.mock import says
from tests.swarm.building import Page

slow = pytest.mark.slow
NO_KEY = "failed: no_secret"


@pytest.fixture
def app(clock, mock):
    return Connected(files_of(mock.host))


def test_masking_reaches_names_numbers_and_lists_and_spoils_nothing_else():
    reply = {"12345678": [12345678, "a%31%32345678b", None, True, 1234567]}
    assert masked(reply, "12345678") == {"…": ["…", "a…b", None, True, 1234567]}


@slow
def test_the_owner_is_asked_for_each_key_and_can_take_it_back(app, mock):
    def project_page():
        return Page(app.client.get(app.url.replace("outside", "change"))).text

    assert (app.ask(), mock.requests) == (NO_KEY, [])
    for said in (f"send what it holds to {mock.host}", "signed with your Stripe secret", "until you enter their keys"):
        assert said in project_page()
    app.enter(f" Bearer {KEY}\n")
    app.enter(SECRET, "webhook")
    assert (app.ask(), mock.requests[0].headers["Authorization"]) == ("Hello", f"Bearer {KEY}")
    assert "until you enter" not in project_page()
    app.client.post(app.url, {"connection": app.standing().id, "forget": ""})
    assert (app.ask(), app.standing("webhook").has_key) == (NO_KEY, True)


@slow
def test_a_bad_key_is_refused_unseen_and_the_old_one_stays(app):
    app.enter(KEY)
    for key, kind in [
        ("s3cr", "service"),
        ("s3cret\r\nX: y", "service"),
        ("s3cr" * 501, "service"),
        ("s3cret12", "webhook"),
    ]:
        response = app.enter(key, kind)
        assert (response.status_code, "Copy it" in response.text, "s3cr" in response.text) == (400, True, False)
    assert app.ask() == "Hello"


@slow
def test_a_key_is_in_no_table_page_log_or_export(clock, mock, caplog):
    caplog.set_level("DEBUG", "apps")
    app = Connected(edited(files_of(mock.host, {"query": "key"}), "dances/GoDance.dance.json", log="detail"))
    app.enter(KEY)
    app.enter(SECRET, "webhook")
    mock.script = [lambda request: says({"text": request.target}), lambda request: says(request.target, 403)]
    assert [app.ask(), app.ask()] == ["/things/1?q=x&key=…", "failed: refused"]
    export_account(app.owner, file := io.BytesIO())
    with across_projects(), zipfile.ZipFile(file) as export:
        rows = [list(model._base_manager.values()) for model in apps.get_models()]
        exported = [export.read(name) for name in export.namelist()]
    listed = app.client.get("/api/v1/projects/notes/connections/").json()
    everything = str([rows, exported, listed, app.client.get(app.url).text, app.activity, caplog.text])
    assert [each["has_key"] for each in listed["results"]] == [True, True]
    assert [each for each in ("key=…", KEY[-6:], SECRET[-8:]) if each in everything] == ["key=…"]


@slow
def test_a_key_does_not_follow_a_plan_to_another_host_or_header(app, mock):
    app.enter(KEY)
    for files in (files_of(f"other.test:{mock.server_port}"), files_of(mock.host, {"header": "X-Echo"})):
        app.publish(files)
        assert (app.ask(), mock.requests) == (NO_KEY, [])
    assert "No longer used" in app.shown
    with app.scope():
        old = Contact.objects.get()
        Contact.objects.create(project=app.project, connection=app.standing().id, sealed_key=old.sealed_key)
    assert app.ask() == NO_KEY
    app.publish(files_of(mock.host))
    assert app.ask() == "Hello"


@slow
def test_a_key_outlasts_a_rotation_but_not_the_vault_key_or_its_owner(app, settings):
    url = f"/api/v1/projects/notes/connections/{app.standing().id}/key/"
    assert app.client.put(url, {"key": KEY}, "application/json").status_code == 204
    assert (vault.rotate(), app.ask()) == ((1, 0), "Hello")
    settings.VAULT_FILE.unlink()
    assert (app.ask(), app.standing().needs_key) == (NO_KEY, True)
    app.enter(KEY)
    with changing(app.project):
        heir = Membership.objects.create(project=app.project, user=User.objects.create(username="bob"), role="member")
    transfer(project=app.project, by=app.owner, person=heir.user_id)
    assert app.ask() == NO_KEY
