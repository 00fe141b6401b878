import socket
from http.client import HTTPConnection

import pytest

from tests.server import Server


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("site"), WAGGLE_BUDGET_MEGABYTES="1", WAGGLE_BUDGET_REQUESTS="5") as running:
        yield running.start()
        assert "Traceback" not in running.log.read_text()


def post(site, body, headers=()):
    connection = HTTPConnection("127.0.0.1", site.port, timeout=30)
    connection.request("POST", "/create/", body, dict(headers))
    with connection.getresponse() as answer:
        status = answer.status
    connection.close()
    return status


@pytest.mark.slow
def test_a_body_that_is_too_large_is_refused_before_any_of_it_is_sent(site):
    with socket.create_connection(("127.0.0.1", site.port), 30) as client:
        client.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 1000001\r\n\r\n")
        assert client.recv(1000).startswith(b"HTTP/1.1 413 ")


@pytest.mark.slow
def test_a_client_that_keeps_sending_still_hears_why(site):
    assert post(site, b"x" * 8_000_000) == 413
    assert post(site, (b"x" * 100_000 for _chunk in range(80))) == 413
    # Django's own answer, since there is no CSRF token.
    assert post(site, b"x" * 1_000_000) == post(site, iter([b"x" * 1_000_000])) == 403


@pytest.mark.slow
def test_an_address_that_has_sent_its_share_is_refused_further_large_bodies(site):
    ann, bob = ({"X-Forwarded-For": each} for each in ("192.0.2.1", "192.0.2.2"))
    assert [post(site, b"x" * size, ann) for size in (1_000_000, 1_000_000, 1000)] == [403, 429, 403]
    assert post(site, (b"x" * 1000 for _chunk in range(1000)), bob) == 429
