import httpx2
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.identity import nonces, requests
from apps.identity.devices import revoke_key
from apps.identity.models import Nonce
from apps.signing import client
from apps.signing.statements import Credentials
from tests.api.calling import schema
from tests.identity.signing import URL, Device, deliver
from tests.site.table import FOR_KEYS

ME = "/api/v1/me/"
HOUR = 3_600_000


def code_of(request):
    response = deliver(request)
    return response.json().get("code", response.status_code)


def shift(monkeypatch, module, clock, by):
    real = getattr(module, clock)
    monkeypatch.setattr(module, clock, lambda: real() + by)


def test_a_request_works_once_and_in_any_order(device):
    sent = [device.signed("GET", ME) for _each in range(3)]
    assert [code_of(each) for each in sent[::-1] + sent] == [200] * 3 + ["replayed"] * 3


def test_it_costs_one_read_and_one_write(device):
    device.call("GET", "me/")
    with CaptureQueriesContext(connection) as queries:
        assert device.call("GET", "me/")["name"] == "ann"
    assert [each["sql"].split()[0] for each in queries] == ["SELECT", "INSERT"]


def test_spending_a_nonce_leaves_later_commits_as_durable_as_they_were(transactional_db):
    def durability():
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA synchronous" if connection.vendor == "sqlite" else "SHOW synchronous_commit")
            return cursor.fetchone()

    before, sent = durability(), Credentials("key", nonces.now_ms(), "nonce", b"")
    assert [nonces.spend(sent), nonces.spend(sent), durability()] == [True, False, before]


def test_the_signature_covers_all_of_the_request(device):
    path = "/api/v1/projects/one/lease/?a=%E2%82%AC+b"
    honest = device.signed("PUT", path, {"card": 1})
    header = honest.headers["Authorization"]
    parts = {"method": "PUT", "url": URL + path, "content": honest.content, "headers": {"Authorization": header}}
    changes = [
        {"method": "DELETE"},
        {"url": URL + path.replace("one", "two")},
        {"url": URL + path + "c"},
        {"url": "http://localhost" + path},
        {"content": honest.content + b" "},
        {"headers": {"Authorization": header.replace("time=1", "time=2")}},
        {"headers": {"Authorization": header.replace(header.split("nonce=")[1][:32], "0" * 32)}},
    ]
    assert {code_of(httpx2.Request(**parts | change)) for change in changes} == {"bad_signature"}
    assert not Nonce.objects.exists()
    assert code_of(httpx2.Request(**parts)) == "not_found"


def test_a_public_site_has_one_name_whatever_the_host_header_says(device, settings):
    settings.PUBLIC_URL = "https://waggle.example"
    assert "waggle.example" in device.send("GET", ME).json()["message"]
    proxied = device.signed("GET", ME, url=settings.PUBLIC_URL)
    proxied.headers["Host"] = "localhost"
    assert code_of(proxied) == 200


@pytest.mark.parametrize("header", ["", "key=1", "key=\0", f"key={'a' * 64}, time={'9' * 5000}, nonce=, signature="])
def test_a_malformed_header_is_an_error_even_where_none_is_needed(client, db, header):
    response = client.get("/api/v1/directory/", headers={"Authorization": f"Waggle-Key {header}"})
    assert (response.status_code, response.json()["code"]) == (401, "bad_signature")


def test_a_body_that_is_too_large_is_refused_as_any_other(device, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100
    assert code_of(device.signed("POST", "/api/v1/invitations/accept/", {"code": "x" * 100})) == "too_large"


def test_only_an_active_key_of_an_active_person_works(ann, device):
    other = Device(ann)
    assert code_of(Device().signed("GET", ME)) == "unknown_key"
    revoke_key(ann, device.key.id)
    assert (code_of(device.signed("GET", ME)), code_of(other.signed("GET", ME))) == ("revoked_key", 200)
    type(ann).objects.update(is_active=False)
    assert code_of(other.signed("GET", ME)) == "revoked_key"


@pytest.mark.parametrize("by", [HOUR, -HOUR])
def test_a_wrong_clock_is_named_and_the_client_corrects_it_once(device, monkeypatch, by):
    shift(monkeypatch, client, "_now", by)
    response = device.send("GET", ME)
    assert response.json()["code"] == "wrong_clock" and "+00:00" in response.json()["message"]
    assert response["WWW-Authenticate"].startswith("Waggle-Key time=")
    assert device.call("GET", "me/")["name"] == "ann"
    before = Nonce.objects.count()
    device.call("GET", "me/")
    assert Nonce.objects.count() == before + 1


def test_a_request_from_the_future_does_not_become_good_when_its_time_comes(device, monkeypatch):
    shift(monkeypatch, client, "_now", HOUR)
    monkeypatch.setattr(requests, "MOST_EARLY_REQUESTS", 2)
    early = [device.signed("GET", ME) for _each in range(3)]
    assert [code_of(each) for each in early] == ["wrong_clock"] * 3
    assert Nonce.objects.count() == 2
    shift(monkeypatch, nonces, "now_ms", HOUR)
    nonces.forget_old_nonces()
    assert code_of(early[0]) == "replayed"


def test_a_nonce_is_forgotten_only_after_its_request_is_too_old(device, monkeypatch):
    assert code_of(sent := device.signed("GET", ME)) == 200
    for by, kept in ((nonces.LEEWAY_MS + 1000, 1), (nonces.KEPT_MS, 0)):
        shift(monkeypatch, nonces, "now_ms", by)
        nonces.forget_old_nonces()
        assert (Nonce.objects.count(), code_of(sent)) == (kept, "wrong_clock")


@pytest.mark.slow
def test_the_schema_offers_a_key_only_where_it_works():
    described = [each for methods in schema()["paths"].values() for each in methods.values()]
    assert sum({"key": []} in each["security"] for each in described) == len(FOR_KEYS)
