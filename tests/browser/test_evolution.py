"""A reused Bee crashes in a live app. Its writer publishes a better one, and the app's owner takes it."""

import pytest
from django.conf import settings
from playwright.sync_api import expect

from apps.cli.startup import migrate
from apps.scores.tasks import rank
from apps.swarm import verdicts
from tests.browser.test_every_page import PHONE, faults_of
from tests.catalogue.hub import published, reusing
from tests.hives.previewed import inside
from tests.scores.lives import BRITTLE, SECRET, SOUND
from tests.swarm.building import Build, gate_in_process, reply

_SWEEP_AND_GATE_MS = 90_000


def populate():
    migrate()
    verdicts.run_gate = gate_in_process
    settings.ALLOWED_HOSTS.append("testserver")
    source = published(Build().until("live", builder=BRITTLE))
    return [
        {"slug": each.project.slug, "admin": each.admin_url, "session": each.client.session.session_key}
        for each in (source, published(reusing(source)))
    ]


def rank_now():
    """Its own turn comes only once a minute."""
    rank()


def reload_until(page, locator):
    for _try in range(_SWEEP_AND_GATE_MS // 1000):
        if locator.count():
            return locator.first
        page.wait_for_timeout(1000)
        page.reload()
    raise AssertionError(page.inner_text("main"))


@pytest.mark.slow
def test_a_fault_in_one_app_brings_a_better_bee_from_another(own_server, window):
    source, user = inside(own_server, populate)
    url = own_server.start().url
    ann, bob = window(viewport=PHONE), window()
    for page, who in ((ann, source), (bob, user)):
        page.context.add_cookies([{"name": settings.SESSION_COOKIE_NAME, "value": who["session"], "url": url}])

    def add_task():
        bob.goto(f"{url}/a/{user['slug']}/")
        app = bob.frame_locator("#app")
        app.get_by_label("New task").fill(SECRET)
        app.get_by_role("button", name="Add").click()
        return app

    expect(add_task().get_by_role("alert")).to_contain_text("Something went wrong")
    bob.goto(url + user["admin"])
    reload_until(bob, bob.get_by_role("button", name="Leave it")).click()
    bob.goto(url + user["admin"])
    bob.get_by_role("button", name="Partly").click()
    expect(bob.get_by_role("button", name="Partly")).to_have_attribute("aria-pressed", "true")
    inside(own_server, rank_now)

    ann.goto(f"{url}/beehub/{source['slug']}/bee/CleanTitleBee/")
    expect(ann.get_by_role("meter", name="Runs without a fault")).to_have_attribute("value", "25")
    assert not list(faults_of(ann))
    ann.goto(url + source["admin"])
    expect(ann.get_by_text("has gone wrong in another app")).to_be_visible()
    assert not list(faults_of(ann))
    ann.get_by_role("button", name="Ask for a better version").click()
    ann.get_by_role("link", name="Get the card").click()
    ann.wait_for_load_state()
    assert "Write a better version" in ann.content() and SECRET not in ann.content()
    ann.get_by_label("Paste the AI's reply").fill(reply(SOUND))
    ann.get_by_role("button", name="Check the reply").click()
    ann.goto(url + source["admin"])
    reload_until(ann, ann.get_by_role("button", name="Publish", exact=True)).click()

    bob.goto(f"{url}/beekeeping/")
    reload_until(bob, bob.get_by_text("one of its parts has a newer version"))
    bob.get_by_role("link", name="Have a look").click()
    assert not list(faults_of(bob))
    bob.get_by_role("button", name="Try the newer version").click()
    bob.goto(url + user["admin"])
    reload_until(bob, bob.get_by_role("button", name="Publish", exact=True)).click()
    expect(add_task().get_by_role("listitem")).to_contain_text(SECRET)
