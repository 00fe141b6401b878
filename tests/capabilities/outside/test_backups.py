"""An installation that is restored from a backup still has its owners' keys."""

import json
import re
import time

import httpx2
import pytest

from tests.capabilities.outside.connected import KEY, SECRET, files_of
from tests.capabilities.outside.mock import Mock, as_stripe_signs
from tests.server import Server, Tab
from tests.services import PATIENCE

pytestmark = pytest.mark.slow


def deliver(server, slug, text):
    body = json.dumps({"id": text, "text": text}).encode()
    headers = as_stripe_signs(SECRET, body, int(time.time()))
    address = f"{server.url}/a/{slug}/hooks/news/"
    return httpx2.post(address, content=body, headers=headers, trust_env=False, timeout=PATIENCE).status_code


def enter_keys(server, slug):
    with httpx2.Client(base_url=server.url, follow_redirects=True, trust_env=False, timeout=PATIENCE) as owner:
        owner.get(server.sign_in_link)
        address = f"/api/v1/projects/{slug}/connections/"
        for each in owner.get(address).json()["results"]:
            key, headers = KEY if each["kind"] == "service" else SECRET, {"X-CSRFToken": csrf(owner)}
            assert owner.put(f"{address}{each['id']}/key/", json={"key": key}, headers=headers).status_code == 204


def csrf(owner):
    return re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', owner.get("/create").text)[1]


def test_after_a_restore_the_keys_work_and_a_message_is_still_taken_once(own_server, tmp_path, fence):
    with Mock() as service:
        allowed = {"WAGGLE_SERVICE_HOSTS": (host := f"127.0.0.1:{service.server_port}")}
        slug = own_server.publish(files_of(f"http://{host}"))
        enter_keys(own_server.start(), slug)
        assert deliver(own_server, slug, "Before") == 200
        backup = own_server.run("backup", "-", text=False).stdout
        own_server.kill()
        (tmp_path / "restored").mkdir()
        with Server(tmp_path / "restored", **allowed) as restored:
            assert restored.run("restore", "-", text=False, input=backup).returncode == 0
            tab = Tab(restored.start(), slug)
            assert [deliver(restored, slug, each) for each in ("Before", "After")] == [200, 200]
            tab.post("GoHoney", {"id": "1"})
            assert "waggle resume" in restored.log.read_text()
            assert not service.requests
            assert restored.run("resume").returncode == 0
            tab.until(lambda: "Hello" in tab.texts())
            assert sorted(tab.texts()) == ["After", "Before", "Hello"]
    assert [each.headers["Authorization"] for each in service.requests] == [f"Bearer {KEY}"]
