"""One person, two devices and a real server: from visitor to account to nobody."""

import json
import zipfile

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.apps import SAMPLES, sample
from tests.swarm.building import SCREEN

pytestmark = pytest.mark.slow

PASSWORD = "a long way from guessable"
SIGN_IN = '<main><a href="#signin">Keep my tasks</a>'


def tasks_in(page):
    expect(page.locator("#app")).to_have_attribute("aria-busy", "false")
    return page.frame_locator("#app").locator("li")


def add(page, title):
    app = page.frame_locator("#app")
    app.get_by_label("New task").fill(title)
    app.get_by_role("button", name="Add").click()
    expect(app.get_by_text(title)).to_be_visible()


def submit(page, **fields):
    for name, value in fields.items():
        page.locator(f"main input[name={name}]").fill(value)
    with page.expect_navigation():
        page.locator(f"main input[name={name}]").press("Enter")


def sign_up(page, name):
    page.locator("main a[href*='/signup/']").first.click()
    page.wait_for_url("**/signup/**")
    submit(page, username=name, password1=PASSWORD)


def require_accessible(page):
    found = Axe().run(page).response["violations"]
    assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []


def test_tasks_follow_a_visitor_into_their_account_and_leave_with_it(server, window):
    files = sample("tasks")
    slug = server.publish(files | {SCREEN: files[SCREEN].replace("<main>", SIGN_IN)})
    url = f"{server.url}/a/{slug}/"

    laptop = window(url)
    add(laptop, "Water the beans")
    other_tab = laptop.context.new_page()
    other_tab.goto(url)
    expect(tasks_in(other_tab)).to_have_count(1)
    laptop.frame_locator("#app").get_by_role("link", name="Keep my tasks").click()
    sign_up(laptop, "gardener")
    expect(laptop).to_have_url(url)
    expect(other_tab.get_by_role("link", name="gardener")).to_be_visible()
    for page in (laptop, other_tab):
        expect(tasks_in(page)).to_contain_text(["Water the beans"])

    phone = window(url)
    add(phone, "Buy twine")
    phone.frame_locator("#app").get_by_role("link", name="Keep my tasks").click()
    submit(phone, login="gardener", password=PASSWORD)
    for page in (phone, other_tab):
        expect(tasks_in(page)).to_contain_text(["Water the beans", "Buy twine"])

    phone.goto(f"{server.url}/accounts/logout/")
    phone.locator("main").get_by_role("button", name="Sign out").click()
    phone.goto(url)
    add(phone, "Someone else's")
    expect(tasks_in(phone)).to_have_count(1)

    laptop.goto(f"{server.url}/accounts/data/")
    require_accessible(laptop)
    laptop.get_by_role("link", name="Get my data").click()
    laptop.wait_for_url("**/export/")
    require_accessible(laptop)
    with laptop.expect_download() as download:
        laptop.get_by_role("button", name="Download the zip file").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        kept = json.loads(archive.read(f"apps/{slug}.json"))["records"]["tasks"]
    assert [each["title"] for each in kept] == ["Water the beans", "Buy twine"]

    laptop.goto(f"{server.url}/accounts/data/delete/")
    require_accessible(laptop)
    submit(laptop, username="gardener")
    expect(laptop.get_by_text("Your account has been deleted.")).to_be_visible()
    expect(other_tab.get_by_role("link", name="Sign in")).to_be_visible()
    expect(tasks_in(other_tab)).to_have_count(0)


def test_a_seat_in_a_chat_whose_id_is_the_visitors_moves_to_the_account(server, window):
    url = f"{server.url}/a/{server.publish(SAMPLES / 'chatroom')}/"
    laptop, phone = window(url), window(url)
    laptop.get_by_role("link", name="Sign in").click()
    sign_up(laptop, "talker")
    here, there = laptop.frame_locator("#app"), phone.frame_locator("#app")
    expect(here.get_by_label("Room")).to_be_visible()

    there.get_by_label("Your name").fill("Ann")
    there.get_by_label("Room").fill("garden")
    there.get_by_role("button", name="Join").click()
    there.get_by_label("Message", exact=True).fill("From the phone")
    there.get_by_role("button", name="Send").click()
    expect(there.get_by_text("From the phone")).to_be_visible()
    phone.get_by_role("link", name="Sign in").click()
    submit(phone, login="talker", password=PASSWORD)

    expect(here.get_by_text("From the phone")).to_be_visible()
    here.get_by_role("button", name="Leave").click()
    expect(there.get_by_role("button", name="Join")).to_be_visible()
