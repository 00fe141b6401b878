"""Both doors of /bee/, on a phone, against a real server."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.goals.growing import code
from tests.hives.previewed import inside
from tests.lending import site
from tests.swarm.building import reply

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 360, "height": 740}, "reduced_motion": "reduce"}
NAME = "Sums <img class=pwned src=x>"
PASSPHRASE = "four quite unrelated words"


def faults_of(page):
    found = ["text became markup"] * page.locator(".pwned").count()
    found += ["it scrolls sideways"] * page.evaluate("document.documentElement.scrollWidth > innerWidth")
    for scheme, options in (("dark", {"runOnly": ["color-contrast"]}), ("light", {})):
        page.emulate_media(color_scheme=scheme)
        violations = Axe().run(page, options={"resultTypes": ["violations"]} | options).response["violations"]
        found += [f"{scheme}: {each['id']} at {each['nodes'][0]['target']}" for each in violations]
    return found


def shows(page, words):
    expect(page.get_by_text(words).filter(visible=True).first).to_be_visible()
    page.wait_for_load_state()


def press(page, name):
    (button := page.get_by_role("button", name=name)).wait_for()
    page.wait_for_load_state()
    button.press("Enter")


def paste(page, files):
    page.get_by_label("Paste the AI's reply").fill(reply(files))
    press(page, "Check the reply")


def number_on(page):
    shows(page, "A card for the Builder")
    return int(re.search(r"Add(\d+)Bee", page.locator("#card").input_value())[1])


def as_guest(window, server, cookies):
    page = window(**PHONE)
    page.context.add_cookies([{"name": name, "value": value, "url": server.url} for name, value in cookies.items()])
    page.on("dialog", lambda leaving: leaving.accept())
    page.goto(f"{server.url}/lend/browser/")
    shows(page, "Paused.")
    return page


def test_a_visitor_corrects_a_reply_in_the_browser_earns_nectar_and_keeps_it(own_server, window):
    inside(own_server.start(), site.with_cards, NAME, 1)
    page = window(own_server.url, permissions=["clipboard-read", "clipboard-write"], **PHONE)
    page.get_by_role("link", name="Or lend a hand").click()
    shows(page, "You need no account")
    assert not faults_of(page)
    press(page, "Get a card")
    shows(page, "Kept for you: 30 min left")
    shows(page, "This browser signs your answer")
    press(page, "Copy the card")
    shows(page, "Copied")
    assert "bees/Add1Bee/bee.js" in page.evaluate("navigator.clipboard.readText()")
    assert not faults_of(page)

    answer = page.get_by_label("Paste the AI's reply")
    answer.fill("Sorry, I cannot help with that.")
    press(page, "Check the reply")
    shows(page, "See that you copied the AI's whole reply")
    paste(page, code(1, "0"))
    shows(page, "This browser found a mistake")
    expect(page.locator(".errorlist, #advice")).to_have_count(0)
    answer.fill("Half of a reply")
    page.reload()
    expect(answer).to_have_value("Half of a reply")

    for wrong, told in (
        ("payload.n + 2", "The test “From 0” fails"),
        ("(", "has a bracket"),
        ("+", "cannot be loaded"),
    ):
        paste(page, code(1, wrong))
        expect(page.get_by_label("The correction", exact=True)).to_have_value(re.compile(told))
    expect(page.get_by_role("heading", name="Send the AI this correction")).to_be_focused()
    page.reload()
    shows(page, "it does not count against you")
    assert not faults_of(page)
    assert inside(own_server, site.facts)["answers"] == []

    # Only the hidden test has this input.
    paste(page, code(1, "payload.n === 111 * 7 ? 0 : payload.n + 1"))
    shows(page, "That answer did not pass the checks")
    assert not faults_of(page)
    paste(page, code(1))
    shows(page, "You earned 6 g of nectar")
    shows(page, "Your nectar: 5.4 g")
    assert not faults_of(page)
    facts = inside(own_server, site.facts)
    assert (facts["answers"], facts["signed"], facts["struck"]) == (["rejected", "accepted"], 2, 0)
    press(page, "Get the next card")
    shows(page, "You already had another role")
    assert not faults_of(page)
    press(page, "Guard in the meantime")
    shows(page, "Nothing to guard just now")

    page.get_by_role("link", name="Keep your work").click()
    for label in ("Passphrase (12", "The passphrase again"):
        page.get_by_label(label).fill(PASSPHRASE)
    with page.expect_download() as download:
        press(page, "Download a backup")
    assert not faults_of(page)
    other = window(f"{own_server.url}/guest/", **PHONE)
    other.get_by_label("The backup file").set_input_files(download.value.path())
    other.locator("#opening").fill(PASSPHRASE)
    press(other, "Use the backup")
    other.get_by_role("link", name="Keep what I have earned").click()
    other.locator("[name=username]").fill("vic")
    other.locator("[name=password1]").fill(PASSPHRASE)
    other.locator("[name=password1]").press("Enter")
    shows(other, "now belongs to your account")
    other.goto(f"{own_server.url}/lend/browser/#on")
    shows(other, "Nothing to guard just now")
    expect(other.locator("#nectar")).to_have_text("5.4 g")


def test_a_card_can_be_given_back_run_out_or_be_answered_by_a_browser_that_cannot_check(own_server, window):
    slug = inside(own_server.start(), site.with_cards, NAME, 1, 2)
    page = window(f"{own_server.url}/p/{slug}/", **PHONE)
    page.clock.install()
    page.get_by_role("link", name="Help to build it").click()
    shows(page, "You need no account")
    assert not faults_of(page)
    press(page, "Get a card")
    press(page, "Give it back")
    shows(page, "You gave the card back")
    press(page, "Get a card")
    number = number_on(page)
    shows(page, "This browser signs your answer")
    page.clock.fast_forward("31:00")
    shows(page, "The time is up")
    expect(page.get_by_role("button", name="Give it back")).to_be_hidden()
    page.context.route("**/engine/*/*", lambda route: route.abort())
    paste(page, code(number))
    shows(page, "This browser could not check the reply")
    assert not faults_of(page)
    press(page, "Hand it in unchecked")
    shows(page, "answer was accepted")
    assert page.url.endswith(f"?project={slug}")


def test_one_tap_lends_a_browser_which_backs_off_pauses_and_shares_its_post(own_server, window):
    page, asked = window(f"{own_server.start().url}/bee/", **PHONE), []
    shows(page, "This site has no public project yet")
    assert not faults_of(page)
    inside(own_server, site.with_cards, NAME, 1)
    page.clock.install()
    page.on("request", lambda request: request.url.endswith("/work/") and asked.append(request))
    page.reload()
    press(page, "Start guarding")
    shows(page, "The only work that is free is cards")
    shows(page, "Asking again in")
    assert not faults_of(page)
    assert len(asked) == 1
    with page.expect_response("**/work/"):
        page.clock.fast_forward("00:40")

    second = page.context.new_page()
    second.goto(page.url)
    shows(second, "Another tab is guarding")
    press(page, "Pause")
    shows(second, "Nothing to guard just now")
    page.clock.fast_forward("10:00")
    page.reload()
    shows(page, "Paused.")
    assert len(asked) == 2


def test_a_guard_catches_a_trap_and_reveals_after_a_lost_connection_and_a_reload(own_server, window):
    (cookies,) = inside(own_server, site.with_bees, NAME, 2, [1])
    page = as_guest(window, own_server.start(), cookies)
    page.route("**/seats/*/", lambda route: route.abort())
    press(page, "Start guarding")
    shows(page, "Waggle cannot be reached")
    shows(page, "Sealed verdicts still to reveal: 1")
    assert not faults_of(page)
    assert inside(own_server, site.facts)["seats"] == ["held"]

    # This time the site hears the commitment, and its reply is lost.
    post = page.url
    page.goto("about:blank")
    page.route("**/seats/*/", lambda route: (route.fetch(), route.abort()), times=1)
    with page.expect_event("requestfailed", lambda request: "/seats/" in request.url):
        page.goto(post)
    page.unroute("**/seats/*/")
    page.reload()
    shows(page, "Sealed verdicts still to reveal: 2")
    press(page, "Pause")
    expect(page.locator(".verdicts .sealed")).to_have_count(2)
    inside(own_server, site.pass_a_minute)
    shows(page, "That was a trap with a planted mistake, and you caught it")
    shows(page, "Your approval is counted")
    expect(page.locator("#checked, #traps, #found")).to_have_text(["2", "1", "0"])
    expect(page.locator("#sealed")).to_be_hidden()
    assert not faults_of(page)
    assert inside(own_server, site.facts)["struck"] == 0


def test_a_verdict_that_was_sealed_in_a_closed_tab_is_revealed_on_the_next_visit(own_server, window):
    (cookies,) = inside(own_server, site.with_bees, NAME, 1, [1])
    page = as_guest(window, own_server.start(), cookies)
    press(page, "Start guarding")
    expect(page.locator(".verdicts .sealed")).to_have_count(1)
    page.close()
    inside(own_server, site.pass_a_minute)
    assert inside(own_server, site.facts)["seats"] == ["sealed"]
    later = page.context.new_page()
    with later.expect_response("**/reveals/"):
        later.goto(f"{own_server.url}/bee/")
    assert inside(own_server, site.facts)["seats"] == ["caught"]


def test_two_proven_browsers_verify_a_bee_and_earn_though_one_has_left_the_page(own_server, window):
    guards = inside(own_server, site.with_bees, NAME, 1, [0, 0], True)
    own_server.start()
    first, second = (as_guest(window, own_server, cookies) for cookies in guards)
    press(first, "Start guarding")
    expect(first.locator(".verdicts .sealed")).to_have_count(1)
    first.goto(f"{own_server.url}/bee/")
    press(second, "Start guarding")
    expect(second.locator("#nectar")).not_to_have_text("0 g", timeout=60_000)
    assert inside(own_server, site.facts)["results"] == ["verified"]


def test_a_browser_that_fails_takes_no_seat_or_gives_it_back_and_never_guesses(own_server, window):
    (cookies,) = inside(own_server, site.with_bees, NAME, 1, [0])
    page = as_guest(window, own_server.start(), cookies)
    page.context.route("**/engine/*/*", lambda route: route.abort())
    press(page, "Start guarding")
    shows(page, "so it took no work")
    assert inside(own_server, site.facts)["seats"] == []

    def spoil(route):
        work = route.fetch().json()
        route.fulfill(json=work | {"seat": work["seat"] | {"job": {}}})

    page.context.unroute("**/engine/*/*")
    page.route("**/work/", spoil)
    press(page, "Start guarding")
    shows(page, "it gave the work back and did not guess")
    assert not faults_of(page)
    assert inside(own_server, site.facts)["seats"] == ["dropped"]
