"""An owner leaves a preference, mends a Scout's mistake, finds it remembered and has it forgotten."""

import pytest
from playwright.sync_api import expect

from tests.swarm.building import ANSWERS, edited, reply


def hand_in(owner, files):
    owner.get_by_label("Paste the AI's reply").fill(reply(files))
    owner.get_by_role("button", name="Check the reply").click()


@pytest.mark.slow
def test_an_owner_sees_what_is_remembered_and_has_it_forgotten(own_server, window):
    owner = window(own_server.start().sign_in_link)
    owner.get_by_label("What should your app do?").fill("A private to-do list")
    owner.get_by_role("button", name="Start building").click()
    owner.wait_for_url("**/bee/*/")
    work = owner.url
    owner.goto(work.replace("/bee/", "/p/"))
    owner.get_by_role("link", name="Memory").click()
    expect(owner.get_by_text("Nothing is remembered yet")).to_be_visible()
    memory = owner.url
    owner.get_by_role("link", name="Say what you want of all your apps").click()
    owner.get_by_label("Something that you want of every app").fill("Use large, plain lettering")
    owner.get_by_role("button", name="Remember this").click()
    expect(owner.get_by_text("It is kept")).to_be_visible()

    owner.goto(work)
    assert "Use large, plain lettering" in owner.content()
    hand_in(owner, ANSWERS["scout"] | edited("plan.json", permissions=["telepathy"]))
    expect(owner.get_by_text("Send the AI this correction")).to_be_visible()
    hand_in(owner, ANSWERS["scout"])
    expect(owner.get_by_text("answer was accepted.")).to_be_visible()

    owner.goto(memory)
    owner.get_by_role("searchbox").fill("permission")
    owner.get_by_role("button", name="Search").click()
    owner.get_by_role("article").get_by_text("What put it right").click()
    expect(owner.get_by_text("plan.json now has: permissions = []")).to_be_visible()
    owner.get_by_role("button", name="Forget this").click()
    expect(owner.get_by_text("That is forgotten")).to_be_visible()
    expect(owner.get_by_text("Nothing is remembered yet")).to_be_visible()
