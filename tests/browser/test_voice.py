"""Real WebRTC between Chromium windows, on loopback, with Chromium's fake microphones."""

from itertools import permutations

import pytest
from playwright.sync_api import expect

from tests.apps import SAMPLES, recorded
from tests.browser.voices import CHROMIUM_FLAGS, Speaker
from tests.services import eventually

pytestmark = pytest.mark.slow


def join_the_lounge(speaker):
    speaker.fill("Your name", speaker.name)
    speaker.fill("Room", "Lounge")
    speaker.press("Join")


@pytest.fixture(scope="module")
def browser(browser, chromium_path):
    running = browser.browser_type.launch(executable_path=chromium_path, args=CHROMIUM_FLAGS)
    yield running
    running.close()


@pytest.fixture
def speakers(window):
    return lambda url, *names: [Speaker(window(permissions=["microphone"]), url, name) for name in names]


def all_hear_each_other(people):
    for hearer, speaker in permutations(people, 2):
        hearer.hears(speaker)


def test_three_people_talk_in_a_room(own_server, window, speakers):
    url = f"{own_server.start().url}/a/{own_server.publish(recorded('voice'))}/"
    ann, bob, cy = people = speakers(url, "Ann", "Bob", "Cy")
    for each in people:
        each.fill("Your name", each.name)
        each.press("Join")
        expect(each.page.locator("#voice-question")).to_be_visible()
        assert not each.holds_microphone()
        assert not each.connections()
        each.answer()
        expect(each.bar).to_contain_text("Your microphone is on.")
    all_hear_each_other(people)

    ann.press("Mute")
    expect(ann.bar).to_contain_text("You are muted.")
    bob.hears_only_silence_from(ann)
    cy.hears_only_silence_from(ann)
    ann.hears(bob)
    ann.press("Unmute")
    bob.hears(ann)

    cy.disconnect()
    eventually(lambda: ann.connections() == bob.connections() == 1)
    cy.reconnect()
    all_hear_each_other(people)

    bob.page.reload()
    all_hear_each_other(people)

    cy.press("Leave")
    eventually(lambda: not cy.holds_microphone() and not cy.connections() and ann.connections() == 1)
    expect(cy.bar).to_be_hidden()

    owner = window(own_server.sign_in_link)
    owner.goto(f"{own_server.url}/beekeeping/projects/project/")
    project = owner.locator("a[href*='/project/'][href$='/change/']").first.get_attribute("href")
    owner.goto(own_server.url + project.replace("change/", "activity/"))
    runs = owner.locator("main")
    expect(runs).to_contain_text("Two pages in a voice room arrange their connection")
    assert runs.get_by_text("A page connects to its voice room").count() >= len(people) + 2
    runs.get_by_role("link", name="A page drops out of its voice room").first.click()
    expect(runs).to_contain_text("Finished")
    assert "Traceback" not in own_server.log.read_text()


def test_a_call_rings_connects_and_ends(server, speakers):
    ann, bob = people = speakers(f"{server.url}/a/{server.publish(recorded('call'))}/", "Ann", "Bob")
    for each in people:
        each.fill("Your name", each.name)
        each.press("Go online")
    ann.press("Ring")
    ann.answer("Not now")
    ann.press("Ring")
    ann.answer()
    eventually(ann.holds_microphone)
    bob.press("Accept")
    bob.answer()
    all_hear_each_other(people)
    bob.bar.get_by_role("button", name="Leave the room").click()
    ann.sees(r"Bob\s+Ring")
    eventually(lambda: not any(each.holds_microphone() or each.connections() for each in people))


def test_a_page_that_stays_cut_off_closes_its_microphone(server, speakers):
    [ann] = speakers(f"{server.url}/a/{server.publish(SAMPLES / 'voice')}/", "Ann")
    join_the_lounge(ann)
    ann.answer()
    eventually(ann.holds_microphone)
    ann.disconnect()
    ann.sees("reconnecting")
    assert ann.holds_microphone()
    ann.page.evaluate("() => { const now = Date.now; Date.now = () => now() + 30000; }")
    eventually(lambda: not ann.holds_microphone())


def test_someone_without_a_microphone_listens_and_may_speak_later(server, window, speakers):
    url = f"{server.url}/a/{server.publish(SAMPLES / 'voice')}/"
    [ann], bob = speakers(url, "Ann"), Speaker(window(permissions=[]), url, "Bob")
    for each in (ann, bob):
        join_the_lounge(each)
        each.answer()
    bob.sees("You can only listen")
    expect(bob.bar).to_contain_text("The microphone is not allowed.")
    ann.sees(r"Bob\s+connected\s+Muted")
    bob.hears(ann)
    bob.sees(r"Ann\s+connected\s+Speaking")
    bob.page.context.grant_permissions(["microphone"])
    bob.press("Unmute")
    ann.hears(bob)

    second = Speaker(bob.page.context.new_page(), url, "Bob")
    second.bar.get_by_role("button", name="Continue here").click()
    second.answer("Only listen")
    second.hears(ann)
    expect(bob.bar).to_contain_text("on another page")
    assert not bob.holds_microphone()
    assert not second.holds_microphone()


def test_an_app_cannot_turn_a_microphone_back_on_unasked(server, speakers):
    [ann] = speakers(f"{server.url}/a/{server.publish(SAMPLES / 'voice')}/", "Ann")
    question = ann.page.locator("#voice-question")
    join_the_lounge(ann)
    ann.answer()
    eventually(ann.holds_microphone)
    ann.press("Mute")
    expect(ann.bar).to_contain_text("You are muted.")
    # To the page, this is a Dance that unmutes long after the last press.
    ann.page.evaluate("Object.defineProperty(navigator, 'userActivation', { value: {}, configurable: true })")
    ann.press("Unmute")
    expect(question).to_be_visible()
    assert not ann.holds_microphone()
    ann.answer()
    expect(ann.bar).to_contain_text("Your microphone is on.")

    ann.page.evaluate("delete navigator.userActivation")
    ann.bar.get_by_role("button", name="Turn my microphone off").click()
    assert not ann.holds_microphone()
    ann.press("Unmute")
    ann.answer("Not now")
    ann.sees("Muted")
    assert not ann.holds_microphone()
