"""A photo board that a model built from a sentence."""

import re

import pytest
from playwright.sync_api import expect

from tests.apps import recorded
from tests.capabilities.photos import phone_photo

pytestmark = pytest.mark.slow


class Board:
    def __init__(self, page):
        self.page, self.app = page, page.frame_locator("#app")
        self.chooser = self.app.locator("input[type=file]").first
        self.form = self.app.locator("form:has(input[type=file])").first
        self.pictures = self.app.locator("img[data-file]")
        self.remove = self.app.get_by_role("button", name=re.compile("remove|delete|take down", re.I))
        expect(self.chooser).to_be_attached()

    def post(self, name, content, words):
        self.chooser.set_input_files({"name": name, "mimeType": "image/jpeg", "buffer": content})
        for field in self.form.get_by_role("textbox").all():
            field.fill(words)
        self.form.locator("button:not([type=button], [type=reset])").last.click()

    def shows(self, width, height):
        expect(self.pictures.first).to_have_js_property("naturalWidth", width)
        expect(self.pictures.first).to_have_js_property("naturalHeight", height)


@pytest.fixture
def url(server):
    return f"{server.url}/a/{server.publish(recorded('photos'))}/"


def test_a_photo_reaches_everyone_upright_and_without_its_location_until_it_is_removed(url, window):
    ann, bob = Board(window(url)), Board(window(url))
    with bob.page.expect_response(re.compile(r"/files/\w+")) as fetched:
        ann.post("IMG_0042.JPG", phone_photo(320, 240), "Low tide")
    bob.shows(240, 320)
    expect(bob.app.get_by_text("Low tide").first).to_be_visible()
    expect(ann.chooser).to_have_value("")
    served = bob.page.request.get(fetched.value.url).body()
    assert served.startswith(b"\xff\xd8")
    assert b"Exif" not in served
    ann.page.reload()
    ann.shows(240, 320)
    expect(bob.remove).to_have_count(0)
    ann.remove.first.click()
    ann.app.get_by_role("button", name="Yes, remove").click()
    expect(bob.pictures).to_have_count(0)
    assert bob.page.request.get(fetched.value.url).status == 404


def test_what_is_not_a_picture_is_refused_and_nothing_typed_is_lost(url, window):
    ann = Board(window(url))
    ann.post("cat.jpg", b"<script>alert(1)</script>", "Asleep")
    expect(ann.app.get_by_text("“cat.jpg” is damaged, or is not a picture.")).to_be_visible()
    expect(ann.pictures).to_have_count(0)
    for field in ann.form.get_by_role("textbox").all():
        expect(field).to_have_value("Asleep")
    ann.post("cat.jpg", phone_photo(40, 30), "Asleep")
    ann.shows(30, 40)
