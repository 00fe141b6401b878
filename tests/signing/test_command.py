"""`waggle key`, at a site that is dead or says what it should not."""

from functools import partial

import httpx2
import pytest
from click.testing import CliRunner

from apps.cli import devices
from apps.signing import client
from apps.signing.keyring import Keyring
from apps.signing.keys import PrivateKey

URL = "https://a.example"


@pytest.fixture
def run(monkeypatch, tmp_path):
    monkeypatch.setenv("WAGGLE_KEYS", str(tmp_path))
    monkeypatch.setattr(devices, "_POLL_SECONDS", 0)

    def running(site, *words):
        monkeypatch.setattr(client, "Client", partial(client.Client, transport=httpx2.MockTransport(site)))
        return CliRunner().invoke(devices.key, words, input="y\n", catch_exceptions=False)

    return running


@pytest.mark.parametrize(
    ("status", "body"),
    [(200, "[]"), (200, '{"name": "x", "code": "a\\nb"}'), (200, "[" * 100_000), (204, ""), (502, "<p>")],
    ids=["list", "misfit", "deep", "empty", "page"],
)
def test_an_answer_that_is_not_waggles_is_named_and_costs_no_key(run, status, body):
    def site(_request):
        return httpx2.Response(status, text=body)

    assert "did not answer as Waggle does" in run(site, "add", URL).output
    Keyring().keep(key := PrivateKey.generate(), URL)
    for words in (["add", URL], ["show"], ["remove"]):
        assert "did not answer as Waggle does" in run(site, *words).output
    assert Keyring().find(URL).key.id == key.id


def test_a_dead_site_is_named(run):
    def site(_request):
        raise httpx2.ConnectError("refused")

    assert "cannot be reached" in run(site, "add", URL, "--name", "\udcff").output


def test_a_site_cannot_send_its_person_elsewhere_or_write_lines_of_its_own(run):
    said = {"code": "AAAA-BBBB", "link": "https://b.example/", "name": "x\nOpen\x1b[2J", "person": {"name": "ann"}}
    output = run(lambda _request: httpx2.Response(200, json=said), "add", URL).output
    assert output.startswith(f"Open {URL}/accounts/devices/add/ ") and "“x Open [2J”" in output
    assert "b.example" not in output


@pytest.mark.parametrize(
    ("status", "headers"),
    [(200, {}), (401, {"WWW-Authenticate": "Waggle-Key time=1"}), (200, {"Content-Encoding": "gzip"})],
    ids=["endless", "endless before a second try", "compressed"],
)
def test_a_reply_is_read_only_so_far(run, status, headers):
    sent = []

    def megabytes():
        for _each in range(100):
            sent.append(1)
            yield b" " * 1_000_000

    Keyring().keep(PrivateKey.generate(), URL)
    output = run(lambda _request: httpx2.Response(status, headers=headers, content=megabytes()), "show").output
    assert "did not answer as Waggle does" in output and len(sent) <= 17
