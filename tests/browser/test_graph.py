"""A visitor walks the graph by keyboard, on a wide screen and on a phone."""

import pytest
from django.conf import settings
from playwright.sync_api import expect

from apps.cli.startup import migrate
from apps.swarm import verdicts
from tests.browser.test_every_page import faults_of
from tests.catalogue.hub import published
from tests.hives.previewed import inside
from tests.memory.lessons import with_a_cured_bee
from tests.swarm.building import Build, gate_in_process


def populate():
    migrate()
    verdicts.run_gate = gate_in_process
    settings.ALLOWED_HOSTS.append("testserver")
    published(with_a_cured_bee(Build()))


def tab_to(page, name):
    page.wait_for_load_state()
    link = page.get_by_role("group", name="Its connections").get_by_role("link", name=name).first
    for _press in range(20):
        page.keyboard.press("Tab")
        if link.evaluate("link => link === document.activeElement"):
            with page.expect_navigation():
                return page.keyboard.press("Enter")
    raise AssertionError(f"Tab never reaches {name}")


@pytest.mark.slow
def test_the_graph_is_walked_by_keyboard(own_server, window):
    inside(own_server, populate)
    own_server.start()
    for width in (1200, 360):
        page = window(f"{own_server.url}/beehub/", viewport={"width": width, "height": 800})
        page.get_by_role("link", name="See how they are connected").click()
        page.get_by_role("navigation", name="Places to start").get_by_role("link", name="AddTaskDance").click()
        for name in ("CleanTitleBee", "A wrong result"):
            tab_to(page, name)
            expect(page.get_by_role("heading", name=name)).to_be_visible()
            assert not [*faults_of(page)]
        expect(page.get_by_role("group", name="Happened to").get_by_role("link")).to_contain_text("CleanTitleBee")
