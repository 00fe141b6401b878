import time
from datetime import timedelta

import pytest
from django.utils import timezone

from apps.accounts.models import ApiToken, User
from apps.accounts.tokens import MOST_TOKENS, TooManyTokens, create_token, person_for, revoke_token
from tests.accounts.people import PASSWORD, code_in, person, sign_in
from tests.swarm.building import Page, client_of

pytestmark = pytest.mark.django_db

NEW = "/accounts/tokens/new/"


@pytest.fixture
def ann():
    return User.objects.create_user("ann")


def test_a_token_acts_for_its_person_and_is_not_stored(ann):
    secret = create_token(ann, name="laptop")
    assert secret.startswith("waggle_")
    assert person_for(secret) == ann
    assert secret[7:-4] not in str(list(ApiToken.objects.values()))
    assert person_for(ApiToken.objects.get().digest) is None


@pytest.mark.parametrize("secret", ["", "waggle_", "waggle_" + "0" * 64, "\0", "\ud800", "é" * 9000], ids=range(6))
def test_a_made_up_secret_acts_for_nobody(ann, secret):
    create_token(ann, name="laptop")
    assert person_for(secret) is None


def test_only_its_person_can_revoke_a_token(ann):
    secret, token = create_token(ann, name="laptop"), ApiToken.objects.get()
    assert not revoke_token(User.objects.create_user("bob"), token.pk)
    assert person_for(secret) == ann
    assert revoke_token(ann, token.pk)
    assert person_for(secret) is None


def test_an_expired_token_and_a_switched_off_account_are_refused(ann):
    assert person_for(create_token(ann, name="old", lifetime=timedelta(0))) is None
    secret = create_token(ann, name="new", lifetime=timedelta(days=1))
    assert person_for(secret) == ann
    User.objects.update(is_active=False)
    assert person_for(secret) is None


def test_use_is_written_once_a_minute(ann, django_assert_num_queries):
    secret = create_token(ann, name="laptop")
    person_for(secret)
    with django_assert_num_queries(1):
        person_for(secret)
    ApiToken.objects.update(last_used=(before := timezone.now() - timedelta(seconds=61)))
    person_for(secret)
    assert ApiToken.objects.get().last_used > before


def test_a_person_has_only_so_many_tokens(ann):
    for number in range(MOST_TOKENS):
        create_token(ann, name=str(number))
    with pytest.raises(TooManyTokens):
        create_token(ann, name="more")
    assert create_token(User.objects.create_user("bob"), name="first")


def test_the_page_shows_a_secret_once_and_revokes_it(client):
    ann = person()
    sign_in(client)
    made = client.post(NEW, {"name": "<b>laptop", "lifetime": "30"})
    secret, token = Page(made).boxes["secret"], ApiToken.objects.get()
    assert (person_for(secret), round((token.expires - token.created) / timedelta(days=1))) == (ann, 30)
    assert "no-store" in made["Cache-Control"]
    assert "already have a token" in client.post(NEW, {"name": "<b>laptop", "lifetime": "30"}).text
    listed = client.get("/accounts/tokens/")
    assert "<b>laptop" in Page(listed).text
    assert secret not in listed.text + str(dict(client.session))
    revoke = f"/accounts/tokens/{token.pk}/revoke/"
    assert client_of("bob").post(revoke).status_code == 404
    assert client.get(revoke).status_code == 405
    assert "is revoked" in client.post(revoke, follow=True).text
    assert person_for(secret) is None


def test_an_old_session_must_give_the_password_before_it_makes_a_token(client, settings, monkeypatch):
    ann = person()
    sign_in(client)
    later = time.time() + settings.ACCOUNT_REAUTHENTICATION_TIMEOUT + 1
    monkeypatch.setattr(time, "time", lambda: later)
    ask = client.post(NEW, {"name": "laptop", "lifetime": "0"}).url
    assert ask.startswith("/accounts/reauthenticate/")
    client.post(ask, {"password": "wrong"})
    assert not ApiToken.objects.exists()
    assert person_for(Page(client.post(ask, {"password": PASSWORD})).boxes["secret"]) == ann
    assert ApiToken.objects.get().expires is None


@pytest.mark.parametrize("sent", [{"name": ""}, {"name": "a\0"}, {"name": "a" * 61}, {"lifetime": "9" * 99}])
def test_a_bad_form_makes_no_token(client, sent):
    person()
    sign_in(client)
    assert "errorlist" in client.post(NEW, {"name": "laptop", "lifetime": "30"} | sent).text
    assert not ApiToken.objects.exists()


def test_someone_with_no_password_confirms_with_a_mailed_code(client, mail):
    (ann := person(address="ann@example.org")).set_unusable_password()
    ann.save()
    client.force_login(ann)
    ask = client.get(NEW).url
    confirm = client.post(ask, Page(client.get(ask)).press_for(recipient="ann@example.org")).url
    assert client.get(NEW).status_code == 302
    assert client.post(confirm, {"code": code_in(mail[0].body)}).url == NEW
    assert client.get(NEW).status_code == 200
