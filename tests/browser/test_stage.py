"""A council's page follows a run that is answered elsewhere, and replays it."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.services import eventually

LISTEN = """url => {
  window.heard = [];
  window.source = new EventSource(url);
  source.onmessage = ({data}) => heard.push(JSON.parse(data).type);
}"""
KEEP_SOCKET = "WebSocket = class extends WebSocket { constructor(url) { super(url); window.socket = this; } };"
# The socket's beat comes while the first place is being fetched, and the second waits for its turn.
DRAG = """(slider, places) => {
  for (slider.value of places) slider.dispatchEvent(new Event("input"));
  const { mark } = document.getElementById("live").firstElementChild.dataset;
  socket.dispatchEvent(new MessageEvent("message", { data: JSON.stringify({ mark }) }));
}"""


@pytest.mark.slow
def test_the_page_and_the_stream_follow_a_run_and_the_page_replays_it(own_server, window):
    owner = window(own_server.start().sign_in_link, bypass_csp=True)
    owner.get_by_label("What should your app do?").fill("A private to-do list")
    owner.get_by_role("button", name="Start building").click()
    owner.wait_for_url("**/bee/*/")
    owner.goto(owner.url.replace("/bee/", "/p/") + "councils/")
    owner.get_by_label("Your question").fill("Merge or revise?")
    owner.locator("[name=package]").select_option("review-board")
    owner.get_by_role("button", name="Start the council").click()
    owner.wait_for_url("**/councils/*/")
    owner.context.add_init_script(KEEP_SOCKET)
    (watcher := owner.context.new_page()).goto(owner.url)
    watcher.evaluate(LISTEN, owner.url.replace("/p/", "/api/v1/projects/") + "events/")
    expect(watcher.locator(".seat.working")).to_have_count(3)

    def hand_in(text):
        owner.get_by_label("Paste its reply").fill(text)
        with owner.expect_navigation():
            owner.get_by_role("button", name="Hand it in").click()

    owner.locator("a[href*='/turns/']").first.click()
    hand_in("!propose #merge ^1 It is small.")
    expect(watcher.locator(".seat.backing")).to_have_count(1)
    expect(watcher.locator("#count")).to_have_text("3 / 3")

    watcher.get_by_label("One entry back").click()
    expect(watcher.locator(".seat.backing")).to_have_count(0)
    for verb in ("propose", "propose", "commit"):
        hand_in(f"!{verb} #merge ^1 It is small.")
    expect(watcher.get_by_text("It agreed on “merge”.")).to_be_visible()
    expect(watcher.locator(".seat.backing")).to_have_count(0)
    assert watcher.url.endswith("?at=2")

    watcher.get_by_label("Place in the journal").evaluate(DRAG, [1, 3])
    expect(watcher.locator(".seat.backing")).to_have_count(1)
    watcher.get_by_label("Place in the journal").fill("4")
    expect(watcher.locator(".seat.backing")).to_have_count(2)
    # Text that is still fading in has too little contrast.
    is_still = "document.getAnimations().every(a => a.effect.getTiming().iterations === Infinity)"
    eventually(lambda: watcher.evaluate(is_still))
    assert Axe().run(watcher).response["violations"] == []
    watcher.get_by_label("Play the journal").click()
    expect(watcher.get_by_role("button", name="Latest")).to_be_disabled()
    expect(watcher.locator(".seat.backing")).to_have_count(3)
    eventually(lambda: watcher.evaluate("source.readyState === EventSource.CLOSED"))
    heard = watcher.evaluate("heard")
    assert (heard[0], heard.count("TEXT_MESSAGE_END"), heard[-1]) == ("RUN_STARTED", 5, "RUN_FINISHED")
