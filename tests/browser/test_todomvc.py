"""The behaviour in the TodoMVC specification, in an app that a model built from a sentence."""

import re

import pytest
from playwright.sync_api import expect

from tests.apps import recorded

pytestmark = pytest.mark.slow
TEA, JAM, FIGS = "Brew tea", "Make jam", "Dry figs"
TITLES = re.compile(r"^\s*(Brew|Make|Dry) \w+\s*$")


class Todos:
    def __init__(self, page):
        self.page, self.keys, self.app = page, page.keyboard, page.frame_locator("#app")
        self.fields = self.app.get_by_role("textbox")
        self.entry = self.fields.first
        self.editor = self.fields.nth(1)
        self.toggle_all = self.app.get_by_role("checkbox", name=re.compile(r"\ball\b", re.I))
        self.clear = self.app.get_by_role("button", name=re.compile("clear completed", re.I))

    def add(self, *titles):
        for title in titles:
            self.entry.fill(title)
            self.entry.press("Enter")
            expect(self.title(title.strip())).to_be_visible()
            expect(self.entry).to_have_value("")

    def title(self, title):
        return self.app.get_by_text(title, exact=True)

    def row(self, title):
        return self.title(title).locator("xpath=ancestor::*[.//input[@type='checkbox']][1]")

    def box(self, title):
        return self.row(title).get_by_role("checkbox")

    def filter(self, name):
        return self.app.get_by_role("button", name=name, exact=True).or_(
            self.app.get_by_role("link", name=name, exact=True)
        )

    def edit(self, title):
        self.title(title).dblclick()
        expect(self.editor).to_be_focused()
        expect(self.editor).to_have_value(title)

    def shows(self, *titles):
        expect(self.fields).to_have_count(1)
        expect(self.app.get_by_text(TITLES).filter(visible=True)).to_have_text(list(titles))

    def counts(self, words):
        expect(self.app.locator("body")).to_contain_text(re.compile(rf"(?<!\d){words}"), use_inner_text=True)


@pytest.fixture(scope="module")
def slug(server):
    return server.publish(recorded("todomvc"))


@pytest.fixture
def todos(server, slug, window):
    return Todos(window(f"{server.url}/a/{slug}/"))


def test_todos_are_added_trimmed_counted_and_deleted(todos):
    expect(todos.entry).to_be_focused()
    expect(todos.toggle_all.or_(todos.filter("Active"))).to_have_count(0)
    todos.add(f"  {TEA} ")
    todos.counts("1 item left")
    todos.entry.fill("   ")
    todos.entry.press("Enter")
    todos.add(JAM)
    todos.shows(TEA, JAM)
    todos.counts("2 items left")
    todos.row(TEA).hover()
    todos.row(TEA).get_by_role("button", name=re.compile("delete|remove|destroy|[×✕]", re.I)).click()
    todos.shows(JAM)
    todos.add(FIGS)
    todos.title(FIGS).dblclick()
    todos.editor.fill("")
    todos.keys.press("Enter")
    todos.shows(JAM)


def test_toggle_all_leads_and_follows_and_completed_todos_are_cleared(todos):
    todos.add(TEA, JAM)
    expect(todos.clear).to_be_hidden()
    todos.toggle_all.click()
    todos.counts("0 items left")
    expect(todos.box(JAM)).to_be_checked()
    todos.box(TEA).click()
    expect(todos.toggle_all).not_to_be_checked()
    todos.box(TEA).click()
    expect(todos.toggle_all).to_be_checked()
    todos.toggle_all.click()
    todos.counts("2 items left")
    todos.box(JAM).click()
    todos.clear.click()
    todos.shows(TEA)
    expect(todos.clear).to_be_hidden()
    expect(todos.toggle_all).not_to_be_checked()


def test_a_double_click_edits_enter_and_leaving_save_and_escape_does_not(todos):
    todos.add(TEA, JAM)
    todos.edit(TEA)
    expect(todos.app.get_by_role("checkbox")).to_have_count(2)
    todos.keys.type("s \n")
    todos.shows("Brew teas", JAM)
    todos.edit(JAM)
    todos.editor.fill(FIGS)
    todos.keys.press("Escape")
    todos.shows("Brew teas", JAM)
    todos.edit(JAM)
    todos.editor.fill("Make bread")
    todos.entry.click()
    todos.shows("Brew teas", "Make bread")
    todos.edit("Make bread")
    todos.page.reload()
    todos.shows("Brew teas", "Make bread")


def test_filters_live_in_the_address_and_everything_outlasts_a_reload(todos):
    todos.add(TEA, JAM, FIGS)
    todos.box(TEA).click()
    todos.counts("2 items left")
    home = todos.page.url
    todos.filter("Active").click()
    todos.shows(JAM, FIGS)
    expect(todos.page).not_to_have_url(home)
    todos.box(JAM).click()
    todos.shows(FIGS)
    todos.filter("Completed").click()
    todos.shows(TEA, JAM)
    todos.page.reload()
    todos.shows(TEA, JAM)
    todos.page.evaluate("history.back()")
    todos.shows(FIGS)
    todos.page.goto(home)
    todos.shows(TEA, JAM, FIGS)
    expect(todos.box(TEA)).to_be_checked()
