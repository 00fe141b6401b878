"""The local engine's page, against a real site."""

import pytest
from playwright.sync_api import expect

from apps.client import journal, projects, settings
from apps.client.engine.sources import Model
from tests.browser.test_every_page import HOSTILE, PHONE, faults_of
from tests.client.web.running import Engine
from tests.site.world import served_world


@pytest.fixture
def engine(tmp_path):
    with Engine(tmp_path / "home") as running:
        yield running


def test_the_terminals_link_unlocks_every_tab_and_the_page_keeps_up(engine, window):
    waiting = window(engine.address)
    expect(waiting.locator("h1")).to_have_text("This page is locked")
    page = waiting.context.new_page()
    page.goto(engine.passes.link)
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("status")).to_have_text("Paused")
    assert settings.load(engine.home).is_paused
    assert "#" not in page.url
    expect(page.get_by_text(engine.key)).to_be_hidden()
    page.get_by_text("Show the key").click()
    page.get_by_label("Join by").fill("half typed")
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("status")).to_have_text("Waiting for a project")
    journal.note(engine.home, "task", sentence="A card was taken.")
    expect(page.locator("#tasks")).to_contain_text("A card was taken.")
    expect(page.get_by_text(engine.key)).to_be_visible()
    expect(page.get_by_label("Join by")).to_have_value("half typed")
    expect(waiting.locator("h1")).to_have_text("Your engine")
    engine.close()
    expect(page.get_by_role("alert")).to_contain_text("The engine is not answering")


@pytest.mark.slow
def test_one_click_join_keeps_hostile_words_text_and_axe_finds_no_serious_fault(engine, own_server, window):
    served_world(own_server, HOSTILE, is_public=True, is_busy=True)
    page = window(engine.address, viewport=PHONE)

    def check(words):
        expect(page.locator("main")).to_contain_text(words)
        assert list(faults_of(page)) == []

    check("This page is locked")
    page.goto(engine.passes.link)
    check("Nothing is lent yet")
    page.goto(f"{own_server.url}/directory/")
    page.goto(own_server.url + page.locator("main a[href^='/p/']").first.get_attribute("href").replace("/p/", "/join/"))
    link = page.get_by_role("link", name="My engine is running").get_attribute("href")
    assert link.startswith("http://127.0.0.1:7790/join?")
    # Another site than the engine's, so that the link arrives without the cookie.
    page.goto(f"http://localhost:{own_server.port}/healthz")
    page.evaluate("(to) => { location.href = to; }", link.replace("http://127.0.0.1:7790", engine.address, 1))
    check("strangers")
    assert not engine.home.keyring.find(own_server.url)
    page.get_by_label("I trust this project").check()
    page.get_by_role("button", name="Join").click()
    expect(page.locator("#nectar")).to_contain_text("0 g")
    expect(page.locator("#nectar .badge")).to_have_count(0)
    assert [each.site for each in projects.chosen(engine.home)] == [own_server.url]
    engine.lend("router", models=tuple(Model(HOSTILE % number, 32_000) for number in range(5)), per_day=50)
    engine.doing.append(HOSTILE % "doing")
    journal.note(engine.home, "answer", sentence=HOSTILE % "sentence", status=HOSTILE, model=HOSTILE % "model")
    check(HOSTILE % "sentence")
    check(HOSTILE % "doing")
