"""The whole story, on a phone: from the printed link and one sentence to two people chatting."""

import json

import pytest
from playwright.sync_api import expect

from apps.cli.demo import RECORDINGS
from tests.apps import SAMPLES

PHONE = {"viewport": {"width": 375, "height": 700}}
CHAT = RECORDINGS / "chat"


def fits_the_phone(page):
    page.wait_for_load_state()
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def carry_card(page, role):
    """Copies the card, and pastes back the answer that a model once gave to it."""
    expect(page.get_by_role("heading", level=1)).to_have_text(f"A card for the {role}")
    page.wait_for_load_state()
    page.get_by_role("button", name="Copy the card").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert f"You are the {role}." in page.evaluate("navigator.clipboard.readText()")
    assert fits_the_phone(page)
    page.get_by_label("Paste the AI's reply").fill(next(CHAT.glob(f"*-{role.lower()}.txt")).read_text("utf-8"))
    page.get_by_role("button", name="Check the reply").click()
    expect(page.get_by_text(f"The {role}'s answer was accepted.")).to_be_visible()


def enter(page, name):
    app = page.frame_locator("#app")
    app.get_by_label("Your name").fill(name)
    app.get_by_role("button", name="Save name").click()
    expect(page.locator("#app")).to_have_attribute("aria-busy", "false")
    return app


def say(app, words):
    app.get_by_label("Message", exact=True).fill(words)
    app.get_by_role("button", name="Send", exact=True).click()
    expect(app.get_by_role("listitem").filter(has_text=words)).to_be_visible()


@pytest.mark.slow
def test_from_a_sentence_to_two_people_chatting(own_server, window):
    owner = window(own_server.start().sign_in_link, permissions=["clipboard-read", "clipboard-write"], **PHONE)
    owner.get_by_label("What should your app do?").fill(json.loads((CHAT / "recording.json").read_text())["goal"])
    owner.get_by_role("button", name="Start building").click()
    carry_card(owner, "Scout")

    owner.get_by_role("link", name="Read the plan").click()
    assert "/beekeeping/" in owner.url
    for sentence in ("A person creates a room", "the club's chat rooms", "Ann presses “Send”."):
        expect(owner.get_by_text(sentence).first).to_be_visible()
    assert fits_the_phone(owner)
    owner.get_by_role("button", name="Approve the plan").click()
    # The screen and its two Bees are too much for one card. The recording answers all three.
    for role in ("Architect", "Tester", "Builder", "Builder", "Reviewer"):
        carry_card(owner, role)

    owner.get_by_role("link", name="Try it and publish").click()
    owner.get_by_role("link", name="Try the preview").click()
    say(enter(owner, "Tester"), "Only in the preview")
    owner.get_by_role("link", name="Publish it").click()
    owner.get_by_role("button", name="Publish", exact=True).click()
    link = owner.get_by_label("The link to share").input_value()
    assert fits_the_phone(owner)

    owner.goto(link)
    ann, bob = enter(owner, "Ann"), enter(window(link), "Bob")
    say(ann, "Who is coming on Friday?")
    expect(bob.get_by_text("Who is coming on Friday?")).to_be_visible()
    say(bob, "Count me in")
    expect(ann.get_by_text("Count me in")).to_be_visible()
    expect(bob.get_by_text("Only in the preview")).to_have_count(0)


def test_a_paste_survives_having_to_sign_in_again(server, window):
    page = window(f"{server.url}/accounts/signup/")

    def give_name_and_password(button):
        page.get_by_label("Username").fill("forgetful")
        page.get_by_label("Password").fill("a long walk in the hills")
        page.get_by_role("button", name=button).click()

    give_name_and_password("Sign Up")
    page.get_by_label("What should your app do?").fill("A quiz")
    page.get_by_role("button", name="Start building").click()
    page.wait_for_load_state()
    page.get_by_label("Paste the AI's reply").fill("A reply that took ages")
    page.context.clear_cookies(name="waggle_session")
    page.get_by_role("button", name="Check the reply").click()
    give_name_and_password("Sign In")
    expect(page.get_by_label("Paste the AI's reply")).to_have_value("A reply that took ages")


@pytest.mark.slow
def test_an_open_app_stops_serving_someone_who_signs_out_or_is_no_longer_allowed(own_server, window):
    url = f"{own_server.url}/a/{own_server.publish(SAMPLES / 'tasks', 'tasks')}/"
    owner, visitor = window(own_server.start().sign_in_link), window(url)
    tab = owner.context.new_page()
    tab.goto(url)
    for page in (tab, visitor):
        expect(page.frame_locator("#app").get_by_label("New task")).to_be_visible()
    owner.goto(f"{own_server.url}/p/tasks/")
    owner.get_by_role("link", name="Read the plan").click()
    owner.get_by_label("Only members of this project").check()
    owner.get_by_role("button", name="Save").click()
    expect(visitor.get_by_text("There is nothing here for you")).to_be_visible()
    expect(tab.frame_locator("#app").get_by_label("New task")).to_be_visible()
    owner.goto(f"{own_server.url}/accounts/logout/")
    owner.get_by_role("button", name="Sign out").click()
    expect(tab.get_by_text("There is nothing here for you")).to_be_visible()
