"""What tests/capabilities/test_games.py plays in the gate, with a real keyboard, pointer and display."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.capabilities.playground import playground
from tests.services import eventually

pytestmark = pytest.mark.slow
COUNT_TONES = """window.tones = 0;
const { start } = OscillatorNode.prototype;
OscillatorNode.prototype.start = function (at) { tones += 1; start.call(this, at); };"""


@pytest.fixture(scope="module")
def url(server):
    return f"{server.url}/a/{server.publish(playground())}/"


def shows(page, text):
    expect(page.frame_locator("#app").locator("main")).to_contain_text(text)


def test_keys_the_pointer_and_ticks_reach_the_page(url, window):
    page = window(url)
    app = page.frame_locator("#app")
    shows(page, "Last: nothing")
    page.keyboard.press("ArrowLeft")
    shows(page, "Last: left")
    page.keyboard.down("w")
    shows(page, "Last: down")
    page.keyboard.up("w")
    shows(page, "Last: up")

    field = app.get_by_label("Field").bounding_box()
    page.mouse.move(field["x"] + 0.3 * field["width"], field["y"] + 0.8 * field["height"])
    page.mouse.down()
    shows(page, "At 3 8")
    page.mouse.move(field["x"] + field["width"], field["y"] + 0.8 * field["height"], steps=4)
    page.mouse.up()
    shows(page, "Last: swipe")
    app.get_by_text("Card").drag_to(app.get_by_text("Bin"), steps=4)
    shows(page, "Last: drop")

    app.get_by_label("Name").press_sequentially("w w")
    expect(app.get_by_label("Name")).to_have_value("w w")
    shows(page, re.compile(r"Last: drop.*Ticks: 0", re.S))
    app.get_by_text("Best").click()
    page.keyboard.press("Space")
    shows(page, re.compile(r"Ticks: ([3-9]|\d\d)"))


def test_tones_can_be_muted_and_kept_fields_last(url, window):
    page = window()
    page.add_init_script(COUNT_TONES)
    page.goto(url)
    other_tab = page.context.new_page()
    other_tab.goto(url)
    shows(other_tab, "Best: none")
    page.frame_locator("#app").get_by_text("Win").click()
    eventually(lambda: page.evaluate("tones === 1"))
    shows(other_tab, "Best: gold")

    page.get_by_role("button", name="Mute").click()
    page.evaluate("key => localStorage.setItem(key, JSON.stringify({ best: 7, earlier: 1 }))", _kept_key(page))
    page.reload()
    expect(page.frame_locator("#app").locator("body")).to_contain_text("does not fit this version")
    page.frame_locator("#app").get_by_text("Win").click()
    shows(page, "Best: gold")
    assert page.evaluate("tones") == 0
    assert page.evaluate("key => JSON.parse(localStorage.getItem(key)).earlier", _kept_key(page)) == 1
    page.reload()
    shows(page, "Best: gold")
    shows(window(url), "Best: none")


def _kept_key(page):
    setup = json.loads(page.locator("#setup").text_content())
    return f"waggle-kept-{setup['hive']}-{setup['user']['id']}"
