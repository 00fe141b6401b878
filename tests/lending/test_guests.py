from datetime import timedelta

import pytest
from allauth.account.models import EmailAddress
from django.test import Client
from django.utils import timezone

from apps.accounts.attempts import Limit
from apps.accounts.guests import create_guest
from apps.accounts.models import User
from apps.accounts.names import checked_name
from apps.accounts.owner import site_owner
from apps.cells.models import Answer
from apps.identity.models import Key
from apps.lending import guests
from apps.nectar.models import Account
from apps.projects.access import part_in
from apps.projects.changes import Refused, create_project
from apps.projects.scope import in_projects
from apps.signing.client import Failure
from apps.teams.members import set_role, volunteer
from tests.accounts.conftest import configure, mail
from tests.accounts.people import enter_code, person, sign_in, sign_up, who
from tests.identity.signing import Device
from tests.lending.guests import browser_of

__all__ = ["configure", "mail"]
pytestmark = pytest.mark.django_db


@pytest.fixture
def public():
    return create_project(goal="A public list", by=site_owner(), is_public=True)


def refusal_of(act, *args):
    with pytest.raises(Failure) as failure:
        act(*args)
    return failure.value.code


def test_a_device_starts_as_a_guest_once_however_often_it_asks(public):
    device = Device()
    name = device.start_as_guest("Laptop")
    assert checked_name(name) == name == device.start_as_guest("Laptop")
    assert device.whose() == ("Laptop", name)
    assert device.call("POST", f"projects/{public.slug}/join/")["role"] == "volunteer"
    assert User.objects.filter(is_guest=True).count() == 1


def test_an_accounts_key_makes_no_guest(public):
    assert refusal_of(Device(person()).start_as_guest, "Laptop") == "refused"
    assert not User.objects.filter(is_guest=True).exists()


def test_a_site_with_nothing_public_or_closed_to_sign_ups_makes_no_guest(settings):
    assert refusal_of(Device().start_as_guest, "Laptop") == "refused"
    create_project(goal="A public list", by=site_owner(), is_public=True)
    settings.ACCOUNT_SIGNUP_ENABLED = False
    assert refusal_of(Device().start_as_guest, "Laptop") == "refused"
    assert not User.objects.filter(is_guest=True).exists()


def test_one_network_makes_only_so_many(public, monkeypatch):
    monkeypatch.setattr(guests, "STARTS", Limit("guest", 1, timedelta(hours=1)))
    Device().start_as_guest("Laptop")
    assert refusal_of(Device().start_as_guest, "Laptop") == "too_often"


def test_a_guests_key_accepts_no_invitation_and_starts_no_project(public):
    device = Device()
    device.start_as_guest("Laptop")
    assert refusal_of(device.call, "POST", "invitations/accept/", {"code": "AAAA"}) == "beyond_key"
    assert refusal_of(device.call, "POST", "projects/", {"goal": "A list"}) == "beyond_key"


def test_a_guests_cookie_opens_a_volunteers_operations_and_needs_the_csrf_token(public):
    browser = browser_of(enforce_csrf_checks=True)
    assert browser.get("/api/v1/me/").json()["name"] == browser.guest.username
    assert browser.post(f"/api/v1/projects/{public.slug}/join/").json()["code"] == "csrf"
    assert browser.get("/api/v1/me/waiting/").status_code == 401
    assert browser.post("/api/v1/invitations/accept/").status_code == 401


def test_no_session_signs_a_guest_in(client):
    client.force_login(create_guest())
    assert who(client) is None


def test_a_cookie_names_nobody_once_its_number_is_anothers():
    browser = browser_of()
    User.objects.filter(pk=browser.guest.pk).update(username="guest-other-1")
    assert browser.get("/api/v1/me/").status_code == 401


def test_signing_up_turns_the_guest_into_the_account():
    browser = browser_of()
    stolen = browser_of(browser.guest)
    assert browser.guest.username in browser.get("/accounts/signup/").text
    sign_up(browser)
    (account,) = User.objects.all()
    assert (account.pk, account.is_guest, account.folded_name, who(browser)) == (browser.guest.pk, False, "ann", "ann")
    assert stolen.get("/api/v1/me/").status_code == 401
    sign_in(other := Client())
    assert who(other) == "ann"


def test_a_sign_up_that_is_never_finished_takes_nothing_from_the_guest(mail):
    browser = browser_of()
    sign_up(browser, "ann", "typo@example.org")
    assert browser.get("/api/v1/me/").json()["name"] == browser.guest.username
    browser.post("/accounts/logout/")
    sign_up(browser)
    enter_code(browser, mail[1])
    assert who(browser) == "ann"
    assert EmailAddress.objects.get(verified=True).user_id == User.objects.get().pk == browser.guest.pk


def test_signing_in_to_another_account_leaves_the_guest_whole_and_says_so():
    browser, ann = browser_of(), person()
    assert "cannot be added to an account that exists" in browser.get("/accounts/login/").text
    assert "stays with that guest" in browser.get(sign_in(browser).url).text
    assert browser.get("/api/v1/me/").json()["id"] == ann.pk
    browser.post("/accounts/logout/")
    assert browser.get("/api/v1/me/").json()["id"] == browser.guest.pk


def test_a_devices_code_works_once_and_leads_to_an_account_with_its_key(public, client):
    device = Device()
    device.start_as_guest("Laptop")
    asked = device.ask_for_account()
    assert client.post(asked["link"], {"code": "AAAA-AAAA-AAAA"}).status_code == 400
    assert client.post(asked["link"], {"code": asked["code"].lower()}).status_code == 302
    assert Client().post(asked["link"], {"code": asked["code"]}).status_code == 400
    sign_up(client)
    assert device.whose() == ("Laptop", "ann")
    assert refusal_of(device.ask_for_account) == "refused"


def test_only_a_guest_adds_a_key_unasked_and_only_a_few():
    browser = browser_of()
    statuses = [browser.post("/guest/key/", Device()._offer("Browser")).status_code for _each in range(4)]
    assert statuses == [201, 201, 201, 409]
    sign_up(browser)
    assert browser.post("/guest/key/", Device()._offer("Browser")).status_code == 404


def test_a_guest_joins_no_team_and_so_inherits_no_project(build):
    volunteer(project=build.make_public().project, by=(guest := create_guest()))
    with pytest.raises(Refused, match="make an account first"):
        set_role(project=build.project, by=build.owner, person=guest.pk, role="member")


def test_a_browser_can_forget_its_guest():
    browser = browser_of()
    assert browser.guest.username in browser.get("/guest/").text
    browser.post("/guest/leave/")
    assert browser.guest.username not in browser.get("/guest/").text


def test_only_guests_who_did_nothing_for_a_week_are_deleted(build):
    build.make_public()
    device = Device()
    idle = User.objects.get(username=device.start_as_guest("Laptop"))
    author, earner = create_guest(), create_guest()
    volunteer(project=build.project, by=idle)
    with in_projects(build.project.id):
        Answer.objects.create(project=build.project, card=build.card, by=author, text="")
    Account.objects.create(chain=build.project.id, kind="nectar", person=earner.pk, balance=1)
    User.objects.update(date_joined=timezone.now() - timedelta(days=8))
    newcomer = create_guest()
    guests.forget_idle_guests()
    assert set(User.objects.filter(is_guest=True)) == {author, earner, newcomer}
    assert User.objects.filter(pk=build.owner.pk).exists()
    assert not part_in(idle, build.project)
    assert Key.objects.get().revoked
