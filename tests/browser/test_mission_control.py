"""A person takes a real `waggle repair` from its approval to its hand-off, on its page alone."""

import re
import shlex
import subprocess
import time
from types import SimpleNamespace

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.client.mcp.stdio import WAGGLE, environment
from tests.repair.control.test_door import PYTEST
from tests.repair.rules.pretend import FILES, GOAL, answer, problems
from tests.server import ROOT


@pytest.fixture
def link(forge, tmp_path):
    env, tests = environment(tmp_path / "home") | {"PYTHONPATH": str(ROOT)}, shlex.join(PYTEST)
    line = [*WAGGLE, "repair", GOAL, "--tests", tests, "--one-test", f"{tests} {{file}}", "--max-calls=7"]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, cwd=forge.clone(files=FILES), env=env, **streams) as run:
        try:
            yield next(found[0] for said in run.stdout if (found := re.search(r"http://127\S+", said)))
        finally:
            run.terminate()


@pytest.mark.slow
def test_a_run_is_approved_steered_and_answered_on_its_page(link, window):
    expect(window(link.partition("#")[0]).get_by_text("This page is locked")).to_be_visible()
    page = window(link, permissions=["clipboard-read", "clipboard-write"])
    page.get_by_label("I allow these commands").check()
    page.get_by_role("button", name="Approve").click()

    page.get_by_text("Steer, pause or stop").click()
    page.get_by_label("Tell the run something").fill("Prices are in pence.")
    expect(page.locator("#open-cards")).to_be_visible()
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#journal")).to_contain_text("Prices are in pence.")
    expect(page.get_by_label("Tell the run something")).to_be_empty()
    assert Axe().run(page).response["violations"] == []

    def redrawn():
        page.evaluate("document.getElementById('live').dispatchEvent(new Event('behind'))")
        page.wait_for_timeout(100)

    questions, deadline = 0, time.monotonic() + 120
    while not page.locator("#handoff").count():
        assert time.monotonic() < deadline, page.locator("#acting").inner_text()
        if (more := page.get_by_role("button", name="Go on")).count():
            more.click()
            expect(more).to_have_count(0)
            questions += 1
        elif (cards := page.locator("#open-cards details")).count():
            card = page.locator(f"#{cards.first.get_attribute('id')}")
            if card.get_attribute("open") is None:
                card.locator("summary").click()
            card.locator("[data-copy]").click()
            role, text = card.locator("strong").inner_text().lower(), page.evaluate("navigator.clipboard.readText()")
            reply = problems("total") if role == "planner" else answer(SimpleNamespace(role=role, text=text))
            card.get_by_label("Paste its reply").fill(reply)
            card.get_by_role("button", name="Hand it in").click()
            expect(card).to_have_count(0)
        redrawn()
    assert questions == 1
    expect(page.locator("#handoff")).to_contain_text("Problems fixed: 1.")
    expect(page.locator("#stopped")).to_be_visible()
    page.get_by_text("Diff", exact=True).click()
    expect(page.locator(".diff .added", has_text="return sum(prices)")).to_be_visible()
    assert Axe().run(page).response["violations"] == []
