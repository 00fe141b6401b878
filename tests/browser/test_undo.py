"""An owner undoes a release on a phone, while a visitor has the app open."""

import pytest
from playwright.sync_api import expect

from tests.releases.versions import RENAME, RENAMED, TESTS, version
from tests.server import Tab

PHONE = {"viewport": {"width": 390, "height": 844}}


def showing(field):
    return f"<ul>${{feeds.notes.map((note) => html`<li key=${{note.id}}>{field}: ${{note.{field}}}</li>`)}}</ul>"


@pytest.mark.slow
def test_an_open_page_follows_a_migration_its_undo_and_the_way_forward(own_server, window):
    slug = own_server.publish(version(view=showing("text")))
    Tab(own_server.start(), slug).do("GoHoney", id="a", text="milk")
    notes = window(f"{own_server.url}/a/{slug}/").frame_locator("#app").get_by_role("listitem")
    expect(notes).to_have_text(["text: milk"])
    own_server.publish(version(RENAMED, migration=RENAME, files=TESTS, view=showing("title")), slug)
    expect(notes).to_have_text(["title: MILK"])
    Tab(own_server, slug).do("GoHoney", id="b", title="Eggs")

    owner = window(own_server.sign_in_link, **PHONE)
    owner.goto(f"{own_server.url}/beekeeping/projects/project/")
    owner.get_by_role("link", name="Notes").click()
    address = owner.url
    owner.get_by_role("link", name="Undo this release").click()
    expect(owner.get_by_text("so it is set aside")).to_be_visible()
    owner.get_by_role("button", name="Undo").click()
    expect(notes).to_have_text(["text: milk"])

    owner.goto(address)
    owner.get_by_role("link", name="Go forward again").click()
    owner.get_by_role("button", name="Go forward").click()
    expect(notes).to_have_text(["title: MILK", "title: Eggs"])


@pytest.mark.slow
def test_an_open_page_follows_an_import_and_its_undo_which_spares_a_later_edit(own_server, window):
    slug = own_server.publish(version(view=showing("text")))
    visitor = Tab(own_server.start(), slug)
    for name, text in (("a", "milk"), ("b", "eggs")):
        visitor.do("GoHoney", id=name, text=text)
    notes = window(f"{own_server.url}/a/{slug}/").frame_locator("#app").get_by_role("listitem")
    owner = window(own_server.sign_in_link, **PHONE)
    owner.goto(f"{own_server.url}/beekeeping/projects/project/")
    owner.get_by_role("link", name="Notes").click()
    owner.goto(owner.url.replace("change/", "data/notes/import/"))
    sheet = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"id,text\na,oops\nb,oops\nc,oops\n"}
    owner.locator("[type=file]").set_input_files(sheet)
    owner.get_by_role("button", name="Show what would change").click()
    owner.get_by_role("button", name="Import these records").click()
    expect(notes).to_have_text(["text: oops"] * 3)
    visitor.do("GoHoney", id="b", text="bread")
    owner.get_by_role("link", name="Undo…").click()
    expect(owner.get_by_text("are left as they are: 1")).to_be_visible()
    owner.get_by_role("button", name="Undo this change").click()
    expect(notes).to_have_text(["text: milk", "text: bread"])
    owner.get_by_role("link", name="Your recent changes").click()
    expect(owner.get_by_role("link", name="Undo…")).to_have_count(2)
