"""Exported files, opened from the disk with the network off."""

import json
import subprocess
import sys

import pytest
from playwright.sync_api import Error, expect

from tests.apps import SAMPLES
from tests.browser.test_todomvc import JAM, TEA, Todos
from tests.offline.test_exporting import ALONE, HOSTILE
from tests.server import ROOT, write_app

pytestmark = pytest.mark.slow


@pytest.fixture
def offline(window, tmp_path):
    """Exports a folder and opens the file. It must ask for nothing but itself, and meet no error."""
    asked, errors, file = [], [], tmp_path / "my app.html"

    def open_export(folder, **options):
        words = [sys.executable, "-m", "apps.cli", "export", folder, file]
        subprocess.run(words, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
        page = window(offline=True, **options)
        page.context.on("request", lambda request: asked.append(request.url))
        page.on("websocket", lambda socket: asked.append(socket.url))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text[:300]))
        page.goto(file.as_uri())
        return page, page.frame_locator("#app")

    yield open_export
    assert {url.partition("?")[0] for url in asked if not url.startswith("data:")} == {file.as_uri()}
    # Chromium says this of a live app too, whose renderer then gives the focus itself.
    assert [each for each in errors if "Blocked autofocusing" not in each] == []


def test_dances_feeds_and_the_address_work_inside_a_sandbox(offline, tmp_path):
    page, app = offline(write_app(tmp_path / "alone", ALONE))
    expect(app.get_by_role("listitem")).to_have_text(HOSTILE)
    expect(page).to_have_title(HOSTILE[:60])
    app.get_by_role("link", name="Sign in").click()
    app.get_by_label("Words").fill("Hello")
    app.get_by_role("button", name="Show").click()
    expect(app.get_by_role("heading")).to_have_text("Hello")
    page.wait_for_url("**/*.html?text=Hello")
    page.reload()
    expect(app.get_by_role("heading")).to_have_text("Hello")
    with page.expect_download() as saved:
        app.get_by_role("button", name="Save").click()
    assert json.loads(saved.value.path().read_text())[0]["text"] == HOSTILE
    with pytest.raises(Error, match="SecurityError"):
        page.frames[1].evaluate("parent.localStorage")


def test_todos_and_their_filter_outlast_a_reload(offline):
    page, _app = offline(SAMPLES / "todomvc")
    todos = Todos(page)
    todos.add(TEA, JAM)
    todos.box(TEA).check()
    todos.filter("Active").click()
    todos.shows(JAM)
    page.wait_for_url("**/*.html?*")
    page.reload()
    todos.shows(JAM)
    page.go_back()
    todos.shows(TEA, JAM)
    expect(todos.box(TEA)).to_be_checked()


def test_the_snake_is_played_and_its_best_score_kept(offline):
    page, app = offline(SAMPLES / "snake", viewport={"width": 390, "height": 800})
    expect(app.get_by_text("Best: 0")).to_be_visible()
    page.keyboard.press("Space")
    # Its first food lies between it and the wall.
    expect(app.get_by_text("Game over")).to_be_visible()
    best = app.get_by_text("Best:").inner_text()
    assert best != "Best: 0"
    page.reload()
    expect(app.get_by_text("Score: 0")).to_be_visible()
    expect(app.get_by_text("Best:")).to_have_text(best)
