import asyncio
import json
import logging.config
from ipaddress import ip_network

import pytest
from django.conf import settings as configured
from prometheus_client import REGISTRY

from apps.operations.budgets import Budgets
from config.logs import Discreet
from tests.operations.calling import Call, connects, fetch, get, scope_of

ANN, BOB, PROXY = "192.0.2.1", "192.0.2.2", "10.0.0.5"


@pytest.mark.parametrize(
    ("peer", "hops", "address", "secure"),
    [
        (PROXY, ANN, ANN, True),
        (PROXY, f"{BOB}, {ANN}", ANN, True),
        (PROXY, f"127.0.0.1, {ANN}, 10.0.0.6", ANN, True),
        (PROXY, f"{ANN}:5000", ANN, True),
        (PROXY, "[2001:db8::1]:5000", "2001:db8::1", True),
        (f"::ffff:{PROXY}", ANN, ANN, True),
        (PROXY, f"{BOB}, \xffunknown", PROXY, True),
        (PROXY, "", PROXY, True),
        (ANN, BOB, ANN, False),
        (ANN, PROXY, ANN, False),
    ],
)
def test_pages_and_sockets_believe_only_a_trusted_proxy(entrance, settings, peer, hops, address, secure):
    settings.TRUSTED_PROXIES = [ip_network("10.0.0.0/24")]
    claims = {"x_forwarded_for": hops, "x_forwarded_proto": "https", "forwarded": f"for={BOB}"}
    seen = json.loads(get(entrance, "/who/", peer, **claims).text)
    assert (seen["address"], seen["secure"], seen["claims"]) == (address, secure, [])

    async def greeting():
        call = Call(entrance, scope_of("/socket/", peer, "websocket", **claims))
        assert await call.is_accepted()
        await call.leave()
        return (await call.next())["text"]

    assert asyncio.run(greeting()) == f"{address} {'wss' if secure else 'ws'}"


def test_a_client_cannot_choose_how_links_begin(entrance):
    scope = scope_of("/who/") | {"root_path": "@elsewhere.example"}
    assert json.loads(asyncio.run(fetch(entrance, scope)).text)["link"] == "/who/"


def test_the_internet_is_turned_away_until_the_site_has_an_address(entrance, settings):
    far = {"x_forwarded_for": "2a00::1"}
    refused = get(entrance, "/who/", **far)
    assert (refused.status, "WAGGLE_URL" in refused.text) == (403, True)
    assert not connects(entrance, **far)
    assert get(entrance, "/who/", "192.168.1.30").status == 200
    settings.PUBLIC_URL = "https://waggle.example"
    assert get(entrance, "/who/", **far).status == 200


@pytest.mark.parametrize(
    ("headers", "accepted"),
    [
        ({}, True),
        ({"origin": "http://localhost:8000", "host": "localhost:8000"}, True),
        ({"origin": "http://localhost:8001", "host": "localhost:8000"}, False),
        ({"origin": "http://elsewhere.example"}, False),
        ({"origin": "http://elsewhere.example", "host": "elsewhere.example"}, False),
        ({"origin": "null"}, False),
        ({"origin": "http://[\xff"}, False),
        ({"origin": "http://localhost", "x_forwarded_proto": "https"}, False),
    ],
)
def test_a_socket_must_come_from_this_site(entrance, headers, accepted):
    assert connects(entrance, **headers) == accepted


def test_a_public_site_takes_sockets_only_over_https(entrance, settings):
    settings.PUBLIC_URL, settings.SECURE_SSL_REDIRECT = "https://waggle.example", True
    assert connects(entrance, origin="https://waggle.example", x_forwarded_proto="https")
    assert not connects(entrance, origin="https://waggle.example")
    assert not connects(entrance, origin="https://evil.waggle.example", x_forwarded_proto="https")


def test_an_unknown_socket_is_refused_quietly(entrance):
    assert not connects(entrance, "/nothing/here/")


def refusals(reason):
    return REGISTRY.get_sample_value("waggle_refusals_total", {"reason": reason})


def test_an_address_that_has_spent_its_budget_is_told_when_to_return_and_others_are_served(entrance, settings):
    settings.BUDGET_REQUESTS, before = 2, refusals("requests")
    assert [get(entrance, "/who/", ANN).status for _each in range(4)] == [200, 200, 200, 429]
    refused = get(entrance, "/api/v1/", ANN)
    assert 0 < int(refused.headers["retry-after"]) <= 30
    assert "Try again" in json.loads(refused.text)["message"]
    assert not connects(entrance, peer=ANN)
    assert get(entrance, "/who/", ANN, x_forwarded_for=BOB).status == 429
    assert refusals("requests") - before == 4
    assert get(entrance, "/who/", BOB).status == 200


def test_only_this_computer_without_a_proxy_has_no_budget(entrance, settings):
    settings.BUDGET_REQUESTS = 1
    assert {get(entrance, "/who/").status for _each in range(3)} == {200}
    assert [get(entrance, "/who/", x_forwarded_for="127.0.0.1").status for _each in range(3)][-1] == 429


def test_one_ipv6_customer_has_one_budget(entrance, settings):
    settings.BUDGET_REQUESTS = 1
    assert [get(entrance, "/who/", f"2001:db8::{each}").status for each in (1, 2, 3)] == [200, 200, 429]


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse")
def test_static_files_cost_little(entrance, settings):
    settings.BUDGET_REQUESTS = 2
    assert {get(entrance, "/static/site/logo.svg", ANN).status for _each in range(10)} == {200}
    assert [get(entrance, "/who/", ANN).status for _each in range(3)] == [200, 200, 429]


def test_sockets_and_event_streams_share_a_limit_and_free_their_place(entrance, settings):
    settings.BUDGET_OPEN = 2

    async def story():
        before = REGISTRY.get_sample_value("waggle_open_sockets")
        socket, stream = (
            Call(entrance, scope_of("/socket/", ANN, "websocket")),
            Call(entrance, scope_of("/events/", ANN)),
        )
        assert await socket.is_accepted()
        assert (await stream.next())["status"] == 200
        assert REGISTRY.get_sample_value("waggle_open_sockets") == before + 1
        assert not await Call(entrance, scope_of("/socket/", ANN, "websocket")).is_accepted()
        assert (await fetch(entrance, scope_of("/who/", ANN))).status == 429
        assert (await fetch(entrance, scope_of("/who/", BOB))).status == 200
        await socket.leave()
        await stream.leave()
        again = [Call(entrance, scope_of("/socket/", ANN, "websocket")) for _each in range(2)]
        for call in again:
            assert await call.is_accepted()
        for call in again:
            await call.leave()
        assert REGISTRY.get_sample_value("waggle_open_sockets") == before

    asyncio.run(story())


def test_a_budget_returns_with_time_and_only_idle_addresses_are_forgotten(settings):
    settings.BUDGET_REQUESTS, budgets = 60, Budgets(most_networks=3)
    assert budgets.spend("idle", 70, now=0) is budgets.spend(ANN, 70, now=0) is None
    for other in range(10):
        budgets.spend(str(other), 1, now=0)
        assert budgets.spend(ANN, 1, now=0).retry_after == 10
    assert budgets.spend("idle", 1, now=0) is None
    assert budgets.spend(ANN, 1, now=10) is None


@pytest.fixture
def json_log(caplog):
    formatter = logging.config.DictConfigurator({}).configure_formatter(dict(configured.LOGGING["formatters"]["json"]))
    discreet, usual = Discreet(), caplog.handler.formatter
    caplog.set_level(logging.INFO, "apps")
    caplog.handler.setFormatter(formatter)
    caplog.handler.addFilter(discreet)
    yield caplog
    caplog.handler.removeFilter(discreet)
    caplog.handler.setFormatter(usual)


def test_a_failure_is_logged_with_its_route_and_id_and_without_its_path(entrance, json_log):
    answer = get(entrance, "/reset/hush/?code=hush", ANN, cookie="session=hush", authorization="Bearer hush")
    failure, line = map(json.loads, json_log.text.splitlines())
    assert "hush" not in json_log.text
    assert "ZeroDivisionError" in failure["traceback"]
    assert failure["request_id"] == line["request_id"] == answer.headers["x-request-id"]
    assert line.items() >= {"level": "INFO", "method": "GET", "route": "reset", "status": 500, "address": ANN}.items()
    assert {"time", "ms"} <= line.keys()


def test_what_daphne_says_of_a_slow_request_leaves_its_path_out(json_log):
    said = "Application instance %r for connection %s took too long to shut down and was killed."
    logging.getLogger("daphne.server").warning(said, None, "<WebRequest uri=/reset/hush/>")
    assert "stopped" in json_log.text
    assert "hush" not in json_log.text


def test_no_request_can_invent_a_label(entrance):
    labels = {"route": "none", "method": "OTHER", "status": "404"}
    before = REGISTRY.get_sample_value("waggle_requests_total", labels) or 0
    for each in "AB":
        asyncio.run(fetch(entrance, scope_of(f"/{each}/") | {"method": each}))
    assert REGISTRY.get_sample_value("waggle_requests_total", labels) == before + 2
