import pytest
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialToken
from allauth.socialaccount.providers.github.views import GitHubOAuth2Adapter
from django.test import Client

from apps.accounts.models import User
from tests.accounts.outside import GitHub
from tests.accounts.people import enter_code, person, set_up_app, sign_in, who

pytestmark = [pytest.mark.django_db, pytest.mark.slow]

SIGN_UP = "/accounts/github/signup/"


@pytest.fixture
def github(configure, monkeypatch, settings):
    with GitHub() as mock:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        # allauth reads these from the settings once, as it is imported.
        for name in ("authorize_url", "access_token_url", "profile_url", "emails_url"):
            path = getattr(GitHubOAuth2Adapter, name).partition("github.com")[2]
            monkeypatch.setattr(GitHubOAuth2Adapter, name, mock.url + path)
        configure(WAGGLE_GITHUB_ID="waggle", WAGGLE_GITHUB_SECRET="hush")
        yield mock


def through(github, client, query=""):
    leaving = client.post(f"/accounts/github/login/{query}")
    return client.get(github.agree(leaving["Refresh"].partition("url=")[2]))


def test_unset_it_is_nowhere(client):
    assert "GitHub" not in client.get("/accounts/login/").text + client.get("/accounts/signup/").text
    client.force_login(person())
    assert "GitHub" not in client.get("/accounts/").text
    for path in ("", "login/", "login/callback/", "login/cancelled/", "signup/"):
        assert client.post(f"/accounts/github/{path}").status_code == 404


def test_a_newcomer_picks_a_name_and_only_that_is_kept(client, github):
    assert "Sign in with GitHub" in client.get("/accounts/login/").text
    assert through(github, client, "?next=/create/").url == SIGN_UP
    assert 'value="octo"' in client.get(SIGN_UP).text
    assert "could be mistaken" in client.post(SIGN_UP, {"username": "waggle"}).text
    assert client.post(SIGN_UP, {"username": "octo"}).url == "/create/"
    assert User.objects.values_list("email", "first_name", "language").get() == ("", "", "en")
    assert SocialAccount.objects.get().extra_data == {"login": "octo"}
    assert not SocialToken.objects.exists()
    assert not EmailAddress.objects.exists()
    through(github, later := Client())
    assert who(client) == who(later) == "octo"


@pytest.mark.parametrize(("address", "codes"), [("octo@example.org", 0), ("other@example.org", 1)])
def test_only_an_address_that_github_verified_needs_no_code(client, github, mail, address, codes):
    assert 'value="octo@example.org"' in client.get(through(github, client).url).text
    client.post(SIGN_UP, {"username": "octo", "email": address})
    assert (len(mail), who(client)) == (codes, None if codes else "octo")
    for message in list(mail):
        enter_code(client, message)
    assert who(client) == "octo"
    assert EmailAddress.objects.values_list("email", "verified").get() == (address, True)


@pytest.mark.parametrize("verified", [True, False])
def test_an_address_never_opens_an_existing_account(client, github, mail, verified):
    person(address="octo@example.org")
    github.addresses[0]["verified"] = verified
    assert through(github, client).url == SIGN_UP
    page = client.post(SIGN_UP, {"username": "octo", "email": "octo@example.org"}, follow=True)
    assert ("already has this address" in page.text) == verified
    assert (who(client), SocialAccount.objects.count(), User.objects.count()) == (None, 0, 1)


def test_someone_connects_github_and_it_still_needs_their_second_factor(client, github):
    person()
    sign_in(client)
    set_up_app(client)
    assert through(github, client, "?process=connect").url == "/accounts/github/"
    assert through(github, tab := Client()).url == "/accounts/2fa/authenticate/"
    assert who(tab) is None
    client.post("/accounts/github/", {"account": SocialAccount.objects.get().pk})
    assert through(github, Client()).url == SIGN_UP


def test_someone_with_only_github_confirms_who_they_are_there(client, github):
    through(github, client)
    client.post(SIGN_UP, {"username": "octo"})
    (stale := Client()).force_login(User.objects.get())
    path, _, query = stale.get("/accounts/tokens/new/").url.partition("?")
    assert path == "/accounts/github/login/"
    assert stale.get(through(github, stale, f"?{query}").url).status_code == 200


def test_closed_sign_up_is_closed_to_github_too(client, github, configure):
    configure(WAGGLE_SIGN_UP="closed")
    assert "by invitation" in through(github, client).text
    assert not User.objects.exists()


def test_a_failure_or_someone_elses_callback_gives_a_sentence(client, github):
    callback = github.agree(Client().post("/accounts/github/login/")["Refresh"].partition("url=")[2])
    assert "GitHub did not sign you in" in client.get(callback).text
    github.is_broken = True
    assert "GitHub did not sign you in" in through(github, client).text
