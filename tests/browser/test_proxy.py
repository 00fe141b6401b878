"""A public site: HTTPS and sockets through a real Caddy with the Caddyfile that is shipped."""

import json
import re
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from playwright.sync_api import expect

from tests.apps import sample
from tests.conftest import unavailable
from tests.server import Server
from tests.services import Caddy, Missing

TOKEN = "0123456789abcdef"


@pytest.fixture
def site(tmp_path):
    try:
        proxy = Caddy()
    except Missing as reason:
        unavailable(str(reason))
    with proxy, Server(tmp_path, WAGGLE_URL=proxy.url, WAGGLE_METRICS_TOKEN=TOKEN) as server:
        proxy.upstream, server.proxy = f"127.0.0.1:{server.port}", proxy
        server.launch()
        proxy.start()
        server.publish(sample("wall"), "wall")
        yield server.ready()


@pytest.mark.slow
def test_the_operator_signs_in_and_two_people_use_an_app_over_https(site, window):
    address, link = site.proxy.url, site.sign_in_link
    assert link.startswith(f"{address}/")
    owner, sockets = window(link, ignore_https_errors=True), []
    owner.on("websocket", lambda socket: sockets.append(socket.url))
    owner.goto(f"{site.url}/create/?from=hush")
    assert owner.url == f"{address}/create/?from=hush"
    owner.locator("textarea").first.fill("A list of chores for my flat")
    with owner.expect_response(lambda answer: answer.request.method == "POST") as posted:
        owner.locator("main form button").last.click()
    assert posted.value.status == 302
    owner.wait_for_url(re.compile("^(?!.*/create/)"))

    headers = owner.goto(f"{address}/a/wall/").all_headers()
    assert headers["strict-transport-security"] == "max-age=31536000; includeSubDomains"
    assert (headers["referrer-policy"], headers["cross-origin-opener-policy"]) == ("same-origin", "same-origin")
    cookies = {cookie["name"]: cookie["secure"] for cookie in owner.context.cookies()}
    assert {"__Host-waggle_session", "__Host-csrftoken"} <= cookies.keys()
    assert all(cookies.values())

    guest = window(f"{address}/a/wall/", ignore_https_errors=True)
    assert guest.evaluate("fetch('/healthz', {headers: {'X-Forwarded-For': '192.0.2.9'}}).then((answer) => answer.ok)")
    expect(owner.locator("#app")).to_have_attribute("aria-busy", "false")
    app = owner.frame_locator("#app")
    app.get_by_role("textbox", name="Message").fill("Hello over HTTPS")
    app.get_by_role("button", name="Post").click()
    expect(guest.frame_locator("#app").locator("body")).to_contain_text("Hello over HTTPS")
    assert f"{address.replace('https', 'wss')}/a/wall/socket/" in sockets
    may_listen = "document.featurePolicy.allowsFeature('microphone')"
    assert [frame.evaluate(may_listen) for frame in owner.frames] == [True, False]

    probe = Request(f"{site.url}/metrics", headers={"Authorization": f"Bearer {TOKEN}", "Host": "web:8000"})
    with build_opener(ProxyHandler({})).open(probe) as answer:
        assert 'waggle_requests_total{method="GET",route="live",status="200"} 2.0' in answer.read().decode()

    lines = [json.loads(line) for line in site.log.read_text().splitlines() if line.startswith("{")]
    assert {"owner_sign_in", "live", "static", "a/<slug:slug>/socket/"} <= {line["route"] for line in lines}
    assert {(line["level"], line["address"]) for line in lines} == {("INFO", "127.0.0.1")}
    assert not any(secret in json.dumps(lines) for secret in ("hush", link.split("/")[-2], TOKEN))
