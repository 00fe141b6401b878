import pytest
from django.contrib.auth import get_user
from django.test import Client

from apps.accounts.models import User
from apps.accounts.owner import sign_in_token, site_owner
from tests.accounts.people import PASSWORD, person, sign_in, who
from tests.swarm.building import Page

pytestmark = pytest.mark.django_db


def test_the_owners_link_works_once(client):
    link, other = f"/accounts/owner/{sign_in_token()}/", Client()
    client.get(link)
    assert get_user(client) == site_owner()
    assert "was used or has expired" in other.get(link, follow=True).text
    assert get_user(other).is_anonymous
    other.get(f"/accounts/owner/{sign_in_token()}/")
    assert get_user(other) == site_owner()


@pytest.mark.parametrize("token", ["x", "1-2", "-", "%00", "é-é", "z" * 50 + "-1"])
def test_a_made_up_link_signs_nobody_in(client, token):
    site_owner()
    assert client.get(f"/accounts/owner/{token}/").status_code == 302
    assert get_user(client).is_anonymous


def test_an_expired_link_signs_nobody_in(client, settings):
    settings.PASSWORD_RESET_TIMEOUT = -1
    client.get(f"/accounts/owner/{sign_in_token()}/")
    assert get_user(client).is_anonymous


def test_taking_the_name_owner_does_not_make_someone_the_owner():
    squatter = User.objects.create(username="Owner")
    assert site_owner() == site_owner() != squatter
    assert (site_owner().username, site_owner().is_staff) == ("owner2", False)


def test_someone_signs_up_out_and_in_with_no_mail(client, mailoutbox):
    client.post("/accounts/signup/", {"username": "ann", "password1": PASSWORD})
    assert (get_user(client).username, get_user(client).is_staff) == ("ann", False)
    client.post("/accounts/logout/")
    client.post("/accounts/login/", {"login": "ann", "password": "wrong"})
    assert get_user(client).is_anonymous
    assert client.post("/accounts/login/", {"login": "ann", "password": PASSWORD}).url == "/"
    assert mailoutbox == []


def test_the_owner_can_choose_a_password_from_the_account_link(client):
    client.get(f"/accounts/owner/{sign_in_token()}/")
    client.post(client.get("/accounts/password/change/").url, {"password1": PASSWORD, "password2": PASSWORD})
    assert site_owner().check_password(PASSWORD)


@pytest.mark.parametrize(
    ("wanted", "back"), [("/beekeeping/registry/entry/",) * 2, ("//other.invalid/", "/beekeeping/")]
)
def test_beekeeping_signs_in_through_allauth_and_returns_only_to_this_site(client, wanted, back):
    assert client.get("/beekeeping/login/", {"next": wanted}).url == f"/accounts/login/?next={back}"


@pytest.mark.parametrize("signed_in", [False, True])
def test_no_link_leads_to_an_error_or_to_a_form_that_needs_mail(client, signed_in):
    if signed_in:
        person()
        sign_in(client)
    waiting, seen = {"/accounts/", "/accounts/email/"}, set()
    while waiting:
        seen.add(url := waiting.pop())
        response = client.get(url, follow=True)
        page = Page(response)
        assert page.status == 200, url
        assert 'type="email"' not in response.text, url
        assert "Skip to the content" in page.text, url
        waiting |= {link.partition("?")[0] for link in page.links if link.startswith("/accounts/")} - seen
    assert ("/accounts/tokens/new/" if signed_in else "/accounts/signup/") in seen


@pytest.mark.parametrize(("name", "typed"), [("Дмитрий", "дмитрий"), ("小明abc", "小明ａｂｃ")])
def test_a_name_signs_in_however_a_keyboard_spells_it(client, name, typed):
    person(name)
    sign_in(client, typed)
    assert who(client) == name


def test_other_spellings_of_a_name_give_no_more_guesses(client):
    person()
    for typed in ("ann", "ANN", "ａnn", "aｎn", "anｎ"):
        sign_in(client, typed, "wrong")
    assert "Too many failed" in sign_in(client, "ａｎｎ").text
