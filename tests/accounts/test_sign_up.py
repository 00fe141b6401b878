import re
from datetime import timedelta

import pytest
from allauth.account.models import EmailAddress
from django.test import Client
from django.utils import timezone

from apps.accounts import adapter
from apps.accounts.models import User
from apps.accounts.owner import sign_in_token, site_owner
from apps.projects.changes import create_project
from apps.projects.scope import in_projects
from apps.teams.invitations import invite, revoke
from apps.teams.models import Invitation
from tests.accounts.people import enter_code, person, sign_in, sign_up, who
from tests.swarm.building import Page

pytestmark = pytest.mark.django_db


def test_with_mail_an_account_opens_only_with_the_code_and_then_goes_on(client, mail):
    assert sign_up(client, next="/create/").url == "/accounts/confirm-email/"
    client.post("/accounts/confirm-email/", {"code": "WRONG"})
    assert who(client) is None
    assert (mail[0].to, mail[0].from_email) == (["ann@example.org"], "Waggle <waggle@example.org>")
    assert "Waggle" in mail[0].subject
    assert "Hello from Waggle" in mail[0].body
    assert enter_code(client, mail[0]).url == "/create/"
    assert who(client) == "ann"
    assert EmailAddress.objects.filter(verified=True, primary=True).get().email == "ann@example.org"
    for login in ("ANN", "Ann@Example.org"):
        sign_in(other := Client(), login)
        assert who(other) == "ann"


def test_the_language_of_the_sign_up_is_kept_for_mail(mail):
    sign_up(Client(headers={"Accept-Language": "zh-CN"}))
    assert User.objects.get().language == "zh-hans"
    assert "Waggle" in mail[0].subject
    assert not mail[0].subject.isascii()


def test_nothing_shows_whether_an_address_has_an_account(mail):
    person("bob", "bob@example.org")

    def seen_by_a_stranger(address):
        tab = Client()
        responses = [
            tab.get(sign_up(tab, "eve", address).url),
            tab.post("/accounts/confirm-email/", {"code": "WRONG"}),
            tab.post("/accounts/confirm-email/", {"action": "resend"}, follow=True),
            sign_in(Client(), "eve"),
            sign_in(Client(), address, "a wrong password"),
            Client().post("/accounts/password/reset/", {"email": address}, follow=True),
            Client().get(sign_up(Client(), "eve", "eve@example.org").url, follow=True),
        ]
        return [(page.status, page.text.replace(address, ""), page.tags) for page in map(Page, responses)]

    assert seen_by_a_stranger("bob@example.org") == seen_by_a_stranger("nobody@example.org")
    assert "already exists" in mail[0].body
    assert mail[0].to == ["bob@example.org"]


@pytest.mark.parametrize("first", [("ann", "typo@example.org"), ("squatter", "ann@example.org")])
def test_an_unfinished_sign_up_holds_neither_name_nor_address(client, mail, first):
    sign_up(earlier := Client(), *first)
    sign_up(client)
    enter_code(client, mail[1])
    enter_code(earlier, mail[0])
    assert (who(client), who(earlier)) == ("ann", None)
    assert User.objects.get().email == "ann@example.org"


def test_abandoned_sign_ups_are_cleared_and_no_other_account_is(client, mail):
    person("before-mail")
    person("bob", "bob@example.org")
    sign_up(Client(), "gone", "gone@example.org")
    User.objects.update(date_joined=timezone.now() - timedelta(days=2))
    for name in ("Before-Mail", "bob"):
        assert "already exists" in sign_up(client, name).text
    sign_up(client)
    assert set(User.objects.values_list("username", flat=True)) == {"before-mail", "bob", "ann"}


def test_accounts_from_before_mail_sign_in_and_can_add_an_address(client, mail):
    Client().get(f"/accounts/owner/{sign_in_token()}/")
    assert User.objects.get(runs_site=True).last_login
    person()
    sign_up(Client(), "squatter")
    sign_in(client)
    assert "Add an address" in client.get("/accounts/").text
    client.post("/accounts/email/", {"action_add": "yes", "email": "ann@example.org"})
    assert enter_code(client, mail[-1]).url == "/accounts/"
    assert EmailAddress.objects.get(verified=True, primary=True).user.username == "ann"


def test_an_address_changes_only_with_its_code_and_the_old_one_is_told(
    client, mail, django_capture_on_commit_callbacks
):
    person(address="old@example.org")
    sign_in(client)
    client.post("/accounts/email/", {"action_remove": "yes", "email": "old@example.org"})
    client.post("/accounts/email/", {"action_add": "yes", "email": "new@example.org"})
    assert EmailAddress.objects.get().email == "old@example.org"
    with django_capture_on_commit_callbacks(execute=True):
        enter_code(client, mail[0])
    assert EmailAddress.objects.get().email == "new@example.org"
    assert [message.to for message in mail] == [["new@example.org"], ["old@example.org"]]


def test_someone_turns_notifications_off_and_on(client, mail):
    client.force_login(person(address="ann@example.org"))
    for sent, wanted in [({}, False), ({"wants_mail": "on"}, True)]:
        page = client.post("/accounts/", sent, follow=True)
        assert User.objects.get().wants_mail == bool(re.search('"wants_mail" checked', page.text)) == wanted


def test_closed_sign_up_admits_only_the_invited(client, configure):
    configure(WAGGLE_SIGN_UP="closed")
    assert "/accounts/signup/" not in client.get("/accounts/login/").text
    assert "by invitation" in sign_up(client).text
    assert not User.objects.exists()
    project = create_project(goal="Ours", by=(owner := site_owner()))
    client.post("/invite/", {"code": invite(project=project, by=owner, role="member")})
    with in_projects(project.id):
        revoke(project=project, by=owner, invitation=Invitation.objects.get().id)
    assert "by invitation" in sign_up(client).text
    client.post("/invite/", {"code": invite(project=project, by=owner, role="member")})
    assert "/accounts/signup/" in client.get("/accounts/login/").text
    assert sign_up(client, next="/invite/").url == "/invite/"
    assert who(client) == "ann"


def test_the_page_refuses_a_name_that_poses(client):
    assert "could be mistaken for this site" in sign_up(client, "Owner").text
    assert not User.objects.exists()


def test_losing_a_race_for_a_name_gives_a_sentence(client, monkeypatch, transactional_db):
    person()
    monkeypatch.setattr(adapter, "is_name_taken", lambda name: False)
    assert "taken a moment ago" in client.get(sign_up(client).url).text
    assert who(client) is None


@pytest.mark.parametrize("elsewhere", ["//other.invalid/", "http://localhost/", "javascript:alert(1)"])
def test_next_never_leaves_the_site(client, elsewhere):
    assert sign_up(client, next=elsewhere).url == "/"


def test_an_address_cannot_be_flooded_with_codes(mail):
    answers = [sign_up(Client(REMOTE_ADDR=f"192.0.2.{number}")) for number in range(6)]
    assert (len(mail), answers[-1].status_code) == (5, 429)
    assert "too many tries" in answers[-1].text


@pytest.mark.parametrize(("first", "second"), [("Ann", "ann"), ("Émile", "émile"), ("Дмитрий", "ДМИТРИЙ")])
def test_a_name_is_taken_in_every_case_even_by_a_moment(client, monkeypatch, transactional_db, first, second):
    """allauth signs in neither of two people whose names differ only so."""
    person(first)
    assert "already exists" in sign_up(client, second).text
    monkeypatch.setattr(adapter, "is_name_taken", lambda name: False)
    sign_up(client, second)
    assert User.objects.get().username == first


def test_an_address_too_long_for_postgresql_is_refused(client, mail):
    address = "a" * 250 + "@example.org"
    assert "at most 254" in sign_up(client, address=address).text
    person()
    sign_in(client)
    assert "at most 254" in client.post("/accounts/email/", {"action_add": "yes", "email": address}).text
    assert not mail


@pytest.mark.slow
def test_a_classroom_behind_one_address_signs_up_mistypes_and_signs_in():
    names = [f"pupil{number}" for number in range(32)]
    assert {sign_up(Client(), name).status_code for name in names} == {302}
    for name in names[:12]:
        sign_in(Client(), name, "mistyped")
    assert {sign_in(Client(), name).status_code for name in names} == {302}
