"""An observer watches a private hive while its owner works, until they are removed."""

import json

import pytest
from playwright.sync_api import expect

from apps.cli.demo import RECORDINGS

CHAT = RECORDINGS / "chat"


def hand_in(owner, number):
    owner.get_by_label("Paste the AI's reply").fill(next(CHAT.glob(f"{number}-*.txt")).read_text("utf-8"))
    owner.get_by_role("button", name="Check the reply").click()
    expect(owner.get_by_text("answer was accepted.")).to_be_visible()


@pytest.mark.slow
def test_a_dashboard_follows_the_work_keeps_the_readers_place_and_closes_on_removal(own_server, window):
    owner = window(own_server.start().sign_in_link, permissions=["clipboard-write"])
    owner.get_by_label("What should your app do?").fill(json.loads((CHAT / "recording.json").read_text())["goal"])
    owner.get_by_role("button", name="Start building").click()
    hand_in(owner, 1)
    people = owner.context.new_page()
    people.goto(address := owner.url.replace("/bee/", "/p/"))
    people.get_by_role("link", name="People and invitations").click()
    people.get_by_role("radio", name="As an observer").check()
    people.get_by_role("button", name="Make an invitation").click()
    code = people.locator(".secret").inner_text()

    watcher = window(f"{own_server.url}/accounts/signup/?next=/invite/")
    watcher.get_by_label("Username").fill("watcher")
    watcher.get_by_label("Password").fill("a long walk in the hills")
    watcher.get_by_role("button", name="Sign Up").click()
    watcher.get_by_role("textbox").fill(code)
    watcher.get_by_role("textbox").press("Enter")
    watcher.get_by_role("button", name="Join").click()
    expect(watcher).to_have_url(address)
    expect(watcher.get_by_text("Live", exact=True)).to_be_visible()
    expect(watcher.get_by_text("The plan waits for the owner")).to_be_visible()

    owner.get_by_role("link", name="Read the plan").click()
    owner.get_by_role("button", name="Approve the plan").click()
    owner.wait_for_load_state()
    owner.get_by_role("button", name="Copy the card").click()
    expect(watcher.locator("#workers")).to_contain_text("Architect")
    hand_in(owner, 2)
    expect(watcher.locator(".comb .cell")).to_have_count(8)

    watcher.get_by_text("List the cells").click()
    watcher.locator("#estimate label").nth(2).click()
    watcher.evaluate("getSelection().selectAllChildren(document.querySelector('#events li p'))")
    place = "[scrollY, String(getSelection()), document.activeElement.id, document.getElementById('roll').open]"
    before = watcher.evaluate(place)
    assert before[0] and before[1:] == ["The design: checked and done.", "crowd-3", True]
    hand_in(owner, 3)
    expect(watcher.get_by_text("4 of 8 cells done")).to_be_visible()
    expect(watcher.get_by_text("with 3 contributors")).to_be_visible()
    assert watcher.evaluate(place)[0] and watcher.evaluate(place)[1:] == before[1:]

    watcher.context.set_offline(True)
    expect(watcher.get_by_text("Offline. Reconnecting…")).to_be_visible()
    owner.get_by_role("button", name="Copy the card").click()
    watcher.context.set_offline(False)
    expect(watcher.locator("#workers")).to_contain_text("Builder")
    expect(watcher.get_by_text("Live", exact=True)).to_be_visible()

    people.goto(address)
    people.get_by_role("link", name="People and invitations").click()
    people.get_by_text("watcher").click()
    people.get_by_role("button", name="Remove them").click()
    expect(watcher.get_by_text("There is nothing here for you")).to_be_visible()
    assert "Traceback" not in own_server.log.read_text()
