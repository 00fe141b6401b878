import re

import pytest
from django.core.exceptions import ValidationError
from django.test import Client

from apps.accounts.rescue import remove_second_factors, reset_password
from apps.accounts.tokens import create_token, person_for
from tests.accounts.people import person, set_up_app, sign_in, sign_up, who

pytestmark = pytest.mark.django_db

NEW = "another passphrase"


def reset_by_mail(mail):
    tab = Client()
    tab.post("/accounts/password/reset/", {"email": "Ann@example.org"})
    link = re.search(r"http\S+", mail[-1].body)[0]
    tab.post(tab.get(link).url, {"password1": NEW, "password2": NEW})
    return link


@pytest.mark.parametrize("by", ["mail", "operator"])
def test_a_reset_ends_the_old_password_its_sessions_and_its_tokens(client, mail, by):
    ann = person(address="ann@example.org")
    hers, his = create_token(ann, name="hers"), create_token(bob := person("bob"), name="his")
    sign_in(client)
    reset_by_mail(mail) if by == "mail" else reset_password(ann, NEW)
    assert (who(client), person_for(hers), person_for(his)) == (None, None, bob)
    sign_in(tab := Client())
    assert who(tab) is None
    sign_in(tab, password=NEW)
    assert who(tab) == "ann"


def test_a_reset_link_works_once_and_leaves_the_second_factor(client, mail):
    person(address="ann@example.org")
    sign_in(client)
    set_up_app(client)
    link = reset_by_mail(mail)
    assert "This link no longer works" in Client().get(link).text
    assert sign_in(Client(), password=NEW).url == "/accounts/2fa/authenticate/"


def test_a_reset_link_names_the_public_address(client, mail, settings):
    settings.PUBLIC_URL = "https://waggle.example.org"
    person(address="ann@example.org")
    client.post("/accounts/password/reset/", {"email": "ann@example.org"}, headers={"Host": "localhost"})
    assert "https://waggle.example.org/accounts/password/reset/key/" in mail[0].body
    assert "localhost" not in mail[0].body


def test_an_unverified_address_gets_no_reset_link(client, mail):
    sign_up(Client())
    client.post("/accounts/password/reset/", {"email": "ann@example.org"})
    assert "/accounts/signup/" in mail[-1].body
    assert "/reset/key/" not in mail[-1].body


def test_the_operator_cannot_set_a_weak_password():
    with pytest.raises(ValidationError):
        reset_password(person(), "password")


def test_the_operator_removes_one_persons_second_factors():
    ann = person()
    for name in (ann.username, person("bob").username):
        sign_in(tab := Client(), name)
        set_up_app(tab)
    assert [remove_second_factors(ann), remove_second_factors(ann)] == [True, False]
    assert sign_in(Client()).url == "/"
    assert sign_in(Client(), "bob").url == "/accounts/2fa/authenticate/"
