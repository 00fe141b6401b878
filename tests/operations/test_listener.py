import socket
from http.client import HTTPConnection

import pytest

from tests.server import Server


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("site"), WAGGLE_BUDGET_MEGABYTES="1") as running:
        yield running.start()
        assert "Traceback" not in running.log.read_text()


def post(site, body):
    connection = HTTPConnection("127.0.0.1", site.port, timeout=30)
    connection.request("POST", "/create/", body)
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
