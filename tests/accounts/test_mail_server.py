import ipaddress

import pytest
from cryptography import x509

from apps.accounts.models import User
from tests.accounts.outside import MailServer
from tests.accounts.people import MAIL, PASSWORD, code_in, person, sign_in, sign_up, who
from tests.certificates import self_signed
from tests.swarm.building import Page

pytestmark = [pytest.mark.django_db, pytest.mark.slow]


@pytest.fixture
def certificate(tmp_path):
    return self_signed(tmp_path, x509.IPAddress(ipaddress.ip_address("127.0.0.1")))


@pytest.mark.parametrize("scheme", ["smtp", "smtp+tls", "smtps"])
def test_a_sign_up_goes_through_a_real_mail_server(client, configure, certificate, monkeypatch, scheme):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate[0]))
    with MailServer(certificate[1], at_once=scheme == "smtps") as server:
        configure(**MAIL | {"WAGGLE_EMAIL_URL": f"{scheme}://me%40here:p%2Fw@127.0.0.1:{server.port}"})
        sign_up(client)
    assert server.logins == [("me@here", "p/w", scheme != "smtp")]
    client.post("/accounts/confirm-email/", {"code": code_in(server.messages[0].get_content())})
    assert who(client) == "ann"


def test_a_server_with_an_unknown_certificate_is_not_given_the_password(client, configure, certificate):
    with MailServer(certificate[1]) as server:
        configure(**MAIL | {"WAGGLE_EMAIL_URL": f"smtp+tls://me:pw@127.0.0.1:{server.port}"})
        assert "The email was not sent" in sign_up(client).text
    assert server.logins == []


def test_a_failing_server_gives_a_sentence_and_the_same_sign_up_works_later(client, configure, caplog):
    with MailServer() as server:
        configure(**MAIL | {"WAGGLE_EMAIL_URL": f"smtp://me:hunter2@127.0.0.1:{server.port}"})
        server.refuses = True
        page = Page(sign_up(client, next="/create/"))
        assert (page.status, "The email was not sent" in page.text) == (503, True)
        assert "/accounts/signup/?next=%2Fcreate%2F" in page.links
        assert "Check WAGGLE_EMAIL_URL" in caplog.text
        assert "hunter2" not in caplog.text
        server.refuses = False
        sign_up(client)
    client.post("/accounts/confirm-email/", {"code": code_in(server.messages[0].get_content())})
    assert who(client) == "ann"


def test_a_dead_server_stops_neither_signing_in_nor_changing_a_password(
    client, configure, caplog, django_capture_on_commit_callbacks
):
    person(address="ann@example.org")
    with MailServer() as server:
        configure(**MAIL | {"WAGGLE_EMAIL_URL": f"smtp://127.0.0.1:{server.port}"})
    for address in ("ann@example.org", "nobody@example.org"):
        assert "The email was not sent" in client.post("/accounts/password/reset/", {"email": address}).text
    sign_in(client)
    caplog.clear()
    with django_capture_on_commit_callbacks(execute=True):
        new = {"oldpassword": PASSWORD, "password1": "another passphrase", "password2": "another passphrase"}
        assert client.post("/accounts/password/change/", new).status_code == 302
    assert "Mail was not sent" in caplog.text
    assert User.objects.get().check_password("another passphrase")
