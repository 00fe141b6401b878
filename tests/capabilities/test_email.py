"""`email.*` in a live app, as far as a mail server on loopback."""

import re
from functools import cache

import pytest
from allauth.account.models import EmailAddress
from django.test import Client

from apps.accounts.models import User
from apps.hives import errands, incidents, rations
from apps.hives.access import access_app
from apps.hives.drain import drain
from apps.hives.inbox import post
from apps.hives.models import Errand, Hive, Notification
from apps.hives.programs import compiled
from apps.hives.quotas import Quotas
from apps.hives.releases import start_hive
from apps.mail import sending
from apps.personal.deleting import delete_account
from apps.projects.changes import changing
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.runtime.hive import Envelope
from apps.swarm.founding import import_app
from tests.accounts.outside import MailServer
from tests.apps import dance, step
from tests.capabilities.test_email_examples import emailing
from tests.gate.written import check_as_written
from tests.hives.conftest import clock
from tests.hives.driven import Driven
from tests.swarm.building import Page, client_of

__all__ = ["clock"]

WORDS = {"subject": "${input.room}", "text": "${input.text}"}
FILES = emailing(
    dances={
        "SomeDance": dance(step("mail", "email.send", WORDS | {"to": "${input.people}"})),
        "AllDance": dance(step("mail", "email.everyone", WORDS), input="NextHoney"),
    }
)
_checks = cache(lambda: check_as_written(FILES))


class Mailing:
    def __init__(self, server, slug="news"):
        self.server, self.slug, self.page = server, slug, f"/a/{slug}/email/"
        self.owner = User.objects.get_or_create(username="owner")[0]
        self.release = import_app(files=FILES, checks=_checks(), slug=slug, by=self.owner)
        self.project = self.release.project

    def join(self, name, agrees=True, verified=True):
        """Returns their id in the app."""
        client, person = client_of(name), User.objects.get(username=name)
        EmailAddress.objects.get_or_create(user=person, email=f"{name}@example.org", primary=True, verified=verified)
        if agrees:
            assert client.post(self.page, {"choice": "agree"}).url == f"/a/{self.slug}/"
        return access_app(person, None, self.slug, "live").user["id"]

    def ask(self, to=None, subject="Hello", text="Good news", kind="live"):
        payload = {"room": subject, "text": text} | ({} if to is None else {"people": to})
        with in_projects(self.project.id):
            self.hive = Hive.objects.get(kind=kind)
            post(self.hive, Envelope({"type": "NextHoney" if to is None else "GoHoney", "payload": payload}, None))
            drain(self.project.id, self.hive.id)

    def run(self, most=50):
        """Returns who was emailed."""
        before = len(self.server.messages)
        with in_projects(self.project.id):
            assert all(errands.run_next(self.hive.id) for _each in range(most)) == (most < 50)
        return sorted(each["To"].partition("@")[0] for each in self.server.messages[before:])

    def send(self, *arguments, **options):
        self.ask(*arguments, **options)
        return self.run()

    @property
    def stop_link(self):
        return self.server.messages[-1]["List-Unsubscribe"].strip().strip("<>")


@pytest.fixture
def app(clock, settings):
    with MailServer() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT, settings.HAS_MAIL = "127.0.0.1", server.port, True
        settings.DEFAULT_FROM_EMAIL = "Waggle <waggle@example.org>"
        yield Mailing(server)


def test_only_those_who_agreed_to_this_app_and_were_named_are_emailed(app):
    ann, bob, _cy, _owner = app.join("ann"), app.join("bob", agrees=False), app.join("cy"), app.join("owner")
    bob_elsewhere = Mailing(app.server, "other").join("bob")
    assert app.send([ann, ann, bob, bob_elsewhere, "everyone", "\0"]) == ["ann"]
    assert app.send(["owner"]) == ["owner"]
    assert app.send([ann, "cy@example.org"]) == []
    assert app.send() == ["ann", "cy", "owner"]


def test_agreeing_takes_the_persons_own_press_and_a_confirmed_address(app):
    app.join("ann", agrees=False), app.join("bob", agrees=False, verified=False)
    forged = Client(enforce_csrf_checks=True)
    forged.force_login(User.objects.get(username="ann"))
    assert forged.post(app.page, {"choice": "agree"}).status_code == 403
    assert "ann@example.org" in Page(forged.get(app.page, {"choice": "agree"})).text
    assert "/login/" in Client().post(app.page, {"choice": "agree"}).url
    refused = client_of("bob").post(app.page, {"choice": "agree"})
    assert refused.status_code == 409
    assert "no confirmed email address" in Page(refused).text
    EmailAddress.objects.update(verified=True)
    assert app.send() == []


def test_one_click_unsubscribes_with_no_cookie_and_a_scanner_does_not(app, settings):
    settings.PUBLIC_URL = "https://a-rather-long-name-for-a-site.waggle.example"
    app.join("ann"), app.send()
    link, stranger = app.stop_link, Client(enforce_csrf_checks=True)
    message, path = app.server.messages[-1], link.removeprefix(settings.PUBLIC_URL)
    assert re.fullmatch("/unsubscribe/[0-9a-f]{32}/", path)
    assert message["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    assert link in message.get_content()
    assert "example.org" not in Page(stranger.get(path)).text
    assert stranger.post(f"/unsubscribe/{'0' * 32}/").status_code == 404
    for _again in range(2):
        assert app.send() == ["ann"]
        assert "You are unsubscribed" in Page(stranger.post(path, {"List-Unsubscribe": "One-Click"})).text
        assert app.send() == []
        app.join("ann")


@pytest.mark.parametrize(
    "stop",
    [
        lambda ann: ann.post("/a/news/email/", {"choice": "stop"}),
        lambda ann: ann.post("/accounts/app-email/", {"slug": "news"}),
        lambda ann: ann.delete("/api/v1/me/email/news/"),
        lambda ann: delete_account(User.objects.get(username="ann"), typed_name="ann"),
        lambda ann: EmailAddress.objects.filter(user__username="ann").update(verified=False),
    ],
    ids=["page", "account", "api", "deleted", "unconfirmed"],
)
def test_stopping_holds_even_for_an_email_that_is_waiting(app, stop):
    app.join("ann"), app.join("bob"), app.ask()
    assert app.run(1) == []
    stop(client_of("ann"))
    assert app.run() == ["bob"]


def test_a_person_sees_their_own_consents_and_stops_one_for_an_app_that_has_closed(app):
    app.join("ann")
    ann, bob = client_of("ann"), client_of("bob")
    assert [each["slug"] for each in ann.get("/api/v1/me/email/").json()["results"]] == ["news"]
    assert "No app can email you" in Page(bob.get("/accounts/app-email/")).text
    assert "Email is on" in Page(ann.get("/a/news/")).text
    assert "Email is off" in Page(bob.get("/a/news/")).text
    Project.objects.update(audience="member")
    assert app.send() == []
    assert ann.get(app.page).status_code == 404
    assert "You agreed on" in Page(ann.get("/accounts/app-email/")).text
    assert "No app can email you" in Page(ann.post("/accounts/app-email/", {"slug": "news"}, follow=True)).text


@pytest.mark.parametrize(
    "hostile",
    ["a\r\nBcc: eve@example.org", "=?utf-8?q?a=0D=0ABcc:_eve?=", 'x" <eve@example.org>, "\u2028\x85', "蜜" * 100],
    ids=["lines", "encoded", "address", "long"],
)
def test_an_apps_words_add_no_header_and_no_recipient(app, hostile):
    app.join("ann"), app.send()
    Project.objects.update(name=hostile)
    assert app.send(subject=f"{hostile * 9}\0\ud800", text=f"\r\n.\r\n{hostile}\ud800{'x' * 2000}") == ["ann"]
    plain, message = app.server.messages
    assert message.keys() == plain.keys()
    assert [each.addr_spec for each in message["From"].addresses] == ["waggle@example.org"]
    assert message["From"].addresses[0].display_name.endswith(", an app on Waggle")
    assert re.fullmatch(".{1,220}", message["Subject"])
    assert f"Unsubscribe: {app.stop_link}" in message.get_content()


def test_one_persons_quota_does_not_spend_the_apps(app, clock, monkeypatch):
    for module in (sending, rations):
        monkeypatch.setattr(module, "quotas", lambda: Quotas(emails_a_day=3, emails_to_one_person_a_day=2))
    ann, bob = app.join("ann"), app.join("bob")
    assert [app.send([ann]) for _each in range(4)] == [["ann"], ["ann"], [], []]
    assert [app.send([bob]) for _each in range(2)] == [["bob"], []]
    told = " ".join(incidents.recent(app.project))
    assert "2 emails to one person a day" in told
    assert "3 emails a day" in told
    clock.ms += 24 * 3_600_000
    assert app.send() == ["ann", "bob"]


@pytest.mark.parametrize(("refusal", "later"), [("451 not now", ["ann"]), ("550 no ann@example.org", [])])
def test_only_a_passing_refusal_is_tried_again_and_it_counts_once(app, clock, monkeypatch, caplog, refusal, later):
    monkeypatch.setattr(rations, "quotas", lambda: Quotas(emails_a_day=1))
    app.join("ann")
    app.server.refuses, app.server.refusal = True, refusal
    assert app.send() == []
    app.server.refuses, clock.ms = False, clock.ms + 60_000
    assert app.run() == later
    assert "was not taken" in caplog.text
    assert "example.org" not in caplog.text
    with in_projects(app.project.id):
        assert not Errand.objects.exists()


def test_a_preview_shows_its_email_and_sends_none(app):
    ann, _owner = app.join("ann"), app.join("owner")
    with changing(app.project):
        start_hive(app.release, Hive.Kind.PREVIEW)
    assert app.send(kind="preview") == app.send([ann, "owner"], kind="preview") == []
    with in_projects(app.project.id):
        shown = {each.to: each.body["message"] for each in Notification.objects.filter(hive=app.hive)}
    owner = access_app(app.owner, None, "news", "preview").user["id"]
    assert shown.keys() == {"everyone", f"person:{ann}", f"person:{owner}"}
    assert all(each.endswith("Hello: Good news") for each in shown.values())


def test_a_site_with_no_mail_server_says_so(app, settings):
    app.join("ann")
    settings.HAS_MAIL = False
    assert app.send() == []
    for response in (client_of("bob").post(app.page, {"choice": "agree"}), client_of("owner").get("/a/news/")):
        assert "has no mail server" in Page(response).text
    assert "Email is unavailable" in Page(Client().get("/a/news/")).text


def test_without_the_permission_nobody_is_asked_and_nothing_goes(app, monkeypatch):
    plain = Driven()
    assert plain.client.post("/a/notes/email/", {"choice": "agree"}).status_code == 404
    assert "Email is" not in Page(plain.client.get("/a/notes/")).text
    app.join("ann"), app.ask()
    with in_projects(app.project.id):
        monkeypatch.setitem(compiled(app.project.id, app.release.id).program.bundle, "permissions", {})
    assert app.run() == []
    app.ask()
    with in_projects(app.project.id):
        assert not Errand.objects.exists()


@pytest.mark.slow
def test_only_so_much_email_waits(app, monkeypatch):
    monkeypatch.setattr("apps.hives.batches.quotas", lambda: Quotas(waiting_emails=2))
    app.join("ann")
    for _each in range(3):
        app.ask()
    assert app.run() == ["ann", "ann"]
    assert app.send() == ["ann"]
