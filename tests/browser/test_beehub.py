"""A visitor finds a Bee, and tries it in the browser's own sandbox."""

import json

import pytest
from django.conf import settings
from playwright.sync_api import expect

from apps.catalogue.models import Version
from apps.cli.startup import migrate
from apps.swarm import verdicts
from tests.browser.test_every_page import PHONE, faults_of
from tests.catalogue.hub import TITLE, bee_of, published
from tests.hives.previewed import inside
from tests.swarm.building import BEE, CONTRACT, TESTS, Build, gate_in_process

FIELDS = {
    "total": {"type": "integer", "minimum": 0},
    "people": {"type": "array", "items": {"type": "string"}},
    "rounded": {"type": "boolean"},
    "title": {"type": "string"},
}
UNRULY = {
    TITLE: {"description": "A bill", "schema": {"type": "object", "required": ["total"], "properties": FIELDS}},
    CONTRACT: {"description": "Shares a bill", "input": "TitleHoney", "output": "TitleHoney"},
    TESTS: {"examples": [{"description": "Two", "input": {"total": 9, "people": ["Al", "Bo"]}, "now": 5, "like": {}}]},
    BEE: """export default class { async execute({ payload }) {
      while (payload.rounded) {}
      const title = `<img class=pwned src=x> ${typeof fetch} ${typeof postMessage} at ${Date.now()}`;
      return { resultHoney: { type: "TitleHoney", payload: { ...payload, title } } };
    } }""",
}


def populate():
    """No gate would pass the second version, so it is stored directly."""
    migrate()
    verdicts.run_gate = gate_in_process
    settings.ALLOWED_HOSTS.append("testserver")
    version = Version.objects.get(id=bee_of(published(Build())).current_id)
    version.pk, version.number, version.hidden = None, 2, []
    version.files = {path: each if isinstance(each, str) else json.dumps(each) for path, each in UNRULY.items()}
    version.save()


@pytest.mark.slow
def test_a_bee_is_found_and_tried(own_server, window):
    inside(own_server, populate)
    own_server.start()
    page = window(f"{own_server.url}/beehub/", viewport=PHONE)
    assert not list(faults_of(page))
    page.get_by_label("Search BeeHub").fill("tidy a title")
    page.get_by_role("button", name="Search").click()
    page.get_by_role("link", name="CleanTitleBee").click()

    def run(said, **typed):
        for label, text in typed.items():
            page.get_by_role("textbox", name=label.capitalize()).first.fill(text)
        page.get_by_role("button", name="Run it").click()
        expect(page.locator("#outcome > :visible")).to_contain_text(said)

    page.get_by_label("Start from a test").select_option("Spaces in front go")
    run("“Buy milk”")
    sent = []
    page.on("request", lambda request: sent.append(request.url))
    run("It refuses: Write a title first.", title="  ")
    run("“title” is too long", title="x" * 201)
    assert sent == [] and not list(faults_of(page))

    page.get_by_role("link", name="Version 2").click()
    run("<img class=pwned src=x> undefined undefined at 5")
    assert not page.locator(".pwned").count()
    run("People: That cannot be read", people="[Al")
    run("“total” must be a whole number", people="", total="1.5")
    page.get_by_label("Rounded").select_option("Yes")
    run("It broke down. It ran past the limit", total="3")
    page.get_by_label("Rounded").select_option("No")
    run("It gives:")
