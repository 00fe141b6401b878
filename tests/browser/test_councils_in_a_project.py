"""An owner asks a council about their plan, by paste, and then asks another through Autopilot."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_memory import hand_in
from tests.llm.service import KEY, Says
from tests.swarm.building import ANSWERS


@pytest.mark.slow
def test_an_owner_applies_a_councils_choice_and_autopilot_fills_another(own_server, window, service):
    own_server.environment["WAGGLE_MODEL_HOSTS"] = service.host
    owner = window(own_server.start().sign_in_link)
    owner.get_by_label("What should your app do?").fill("A private to-do list")
    owner.get_by_role("button", name="Start building").click()
    owner.wait_for_url("**/bee/*/")
    dashboard = owner.url.replace("/bee/", "/p/")
    hand_in(owner, ANSWERS["scout"])
    expect(owner.get_by_text("answer was accepted.")).to_be_visible()
    owner.locator("a.button[href*='/change/']").first.click()
    owner.wait_for_url("**/change/")
    beekeeping = owner.url
    owner.get_by_text("Ask a council to choose between plans").click()
    owner.get_by_label("Other plans").fill("Share the list with the family\nGive each task a due date")
    owner.get_by_role("button", name="Ask with cards").click()
    owner.locator("a[href*='/turns/']").first.click()
    owner.get_by_text("Or take this seat yourself").click()
    owner.get_by_label("Your answer, in a word or two").fill("present-plan")
    owner.get_by_label("Your reason").fill("I asked for a private one.")
    owner.get_by_role("button", name="Say it").click()
    for verb in ("propose", "propose", "commit"):
        owner.get_by_label("Paste its reply").fill(f"!{verb} #present-plan ^1 The goal says private.")
        with owner.expect_navigation():
            owner.get_by_role("button", name="Hand it in").click()
    owner.get_by_role("button", name="Apply the council's choice").click()
    expect(owner.get_by_text("A card for the Architect")).to_be_visible()

    owner.goto(beekeeping)
    owner.get_by_label("What should be different?").fill("Call it Chores")
    owner.get_by_role("button", name="Ask for this change").click()
    hand_in(owner, ANSWERS["scout"])
    expect(owner.get_by_text("answer was accepted.")).to_be_visible()
    owner.goto(dashboard)
    owner.get_by_role("link", name="Councils").click()
    owner.get_by_label("Your question").fill("Merge or revise?")
    owner.get_by_role("radio", name="Autopilot").check()
    owner.get_by_role("button", name="Start the council").click()
    owner.wait_for_url("**/councils/*/")
    council, front = owner.url, beekeeping.partition("projects/")[0]

    def comes_to(url, words):
        for _look in range(100):
            owner.goto(url)
            if words in owner.inner_text("main"):
                return
            owner.wait_for_timeout(300)
        pytest.fail(owner.inner_text("main"))

    comes_to(front, "is not set up")
    service.script += [*[Says("!propose #merge ^1 It is small.")] * 3, Says("!commit #merge ^1")]
    owner.get_by_role("link", name="Autopilot").click()
    for name, typed in {"address": service.url, "key": KEY, "default_model": "small"}.items():
        owner.locator(f"[name={name}]").fill(typed)
    with owner.expect_navigation():
        owner.locator("[name=default_model]").press("Enter")
    owner.goto(front)
    owner.get_by_role("button", name="Go on").click()
    comes_to(council, "It agreed on “merge”.")
    owner.get_by_role("link", name="Every request, answer and cost").click()
    expect(owner.get_by_text("Calls: 4 of 300. Tokens: 4,800")).to_be_visible()
