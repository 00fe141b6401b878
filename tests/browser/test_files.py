"""File fields, downloads and printing in Chromium. test_photo_board.py has the way of one picture."""

import pytest
from playwright.sync_api import expect

from tests.apps import SAMPLES, app_files, shape
from tests.browser.test_photo_board import Board
from tests.capabilities.photos import FILE, phone_photo, with_files
from tests.hives.previewed import found_project, inside

pytestmark = pytest.mark.slow
VIEW = """<form onSubmit=${send("GoHoney")}><label>Text <input name="text" /></label>
    <label>Files <input type="file" name="more" multiple /></label><button>Add</button></form>
  <label>Try <input type="file" name="file" onChange=${set()} /></label>
  ${page.file && html`<img src=${page.file} alt="Tried" />`}
  ${feeds.notes.map(({ text, more }) => html`<p>${text}: ${
    more.map((file) => html`<a href=${file}>${file.name}</a>`)}</p>`)}"""


def chosen(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def saved_by(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_a_board_is_saved_and_printed(server, window):
    board = Board(page := window(f"{server.url}/a/{server.publish(SAMPLES / 'photos')}/"))
    board.post("海边.jpg", phone_photo(), "=1+1")
    board.shows(48, 64)
    name, content = saved_by(page, board.app.get_by_text("Download"))
    assert (name, content[:2]) == ("海边.jpg", b"\xff\xd8")
    name, content = saved_by(page, board.app.get_by_text("Save the list"))
    assert (name, content.decode("utf-8-sig")) == ("photos.csv", 'caption,photo\r\n"\'=1+1",海边.jpg\r\n')
    body = board.app.locator("body")
    body.evaluate("(body) => addEventListener('beforeprint', () => { body.dataset.printed = 'yes'; })")
    board.app.get_by_text("Print").click()
    expect(body).to_have_attribute("data-printed", "yes")
    page.emulate_media(media="print")
    expect(board.form).to_be_hidden()
    expect(board.pictures).to_be_visible()


def test_a_field_gives_several_files_or_none_and_a_failed_upload_loses_nothing(server, window):
    files = with_files({"kinds": ["any"], "megabytes": 1}, view=VIEW, page=(shape(file=FILE), {}))
    page = window(f"{server.url}/a/{server.publish(files)}/")
    app = page.frame_locator("#app")
    text, field, add = app.get_by_label("Text"), app.get_by_label("Files"), app.get_by_text("Add")
    text.fill("Bare")
    add.click()
    expect(app.get_by_text("Bare:")).to_be_visible()

    text.fill("Papers")
    field.set_input_files([chosen("big.zip", bytes(1_000_001))])
    add.click()
    expect(app.get_by_text("“big.zip” is too large: the limit is 1 MB.")).to_be_visible()
    held = []
    page.route("**/files/?*", lambda route: held.append(route), times=1)
    field.set_input_files([chosen('a "b".txt', b"first"), chosen("c.html", b"<b>second")])
    add.click()
    expect(app.get_by_role("progressbar")).to_be_visible()
    while not held:
        page.wait_for_timeout(20)
    held[0].abort()
    expect(app.get_by_text("could not be uploaded. Check your connection")).to_be_visible()
    add.dblclick()
    expect(app.locator("p", has_text="Papers:").get_by_role("link")).to_have_text(["a _b_.txt", "c.html"])
    expect(app.get_by_role("progressbar")).to_have_count(0)
    assert saved_by(page, app.get_by_text("c.html")) == ("c.html", b"<b>second")

    app.get_by_label("Try").set_input_files(chosen("me.jpg", phone_photo()))
    expect(app.get_by_alt_text("Tried")).to_have_js_property("naturalWidth", 48)


def test_the_frame_of_an_app_without_the_permission_gets_nothing_from_the_page_around_it(server, window):
    page = window(f"{server.url}/a/{server.publish(app_files(view='<a href=#signin>Sign in</a>'))}/")
    asked, link = [], page.frame_locator("#app").get_by_text("Sign in")
    page.on("request", lambda request: asked.append(request.url))
    printed = link.evaluate("""() => {
      for (const type of ["picture", "save"]) parent.postMessage({ type, id: "0", name: "a.txt" }, "*");
      parent.postMessage({ type: "upload", event: { fields: [{ type: "file", value: [new File(["a"], "a")] }] } }, "*");
      let printed = false;
      addEventListener("beforeprint", () => { printed = true; });
      print();
      return printed;
    }""")
    link.click()
    page.wait_for_url("**/login/**")
    assert not printed
    assert [each for each in asked if "/files/" in each] == []


def test_an_owner_sees_files_in_an_example_and_tries_them_as_two_people(server, window):
    project, owner = inside(server, found_project, "photos"), window(base_url=server.url)
    owner.context.add_cookies([{"name": "waggle_session", "value": project["sessions"]["owner"], "url": server.url}])
    owner.goto(f"/beekeeping/projects/project/{project['id']}/examples/pin/")
    press, result = (owner.locator("app-screen").nth(at).frame_locator("iframe") for at in (0, 1))
    expect(press.get_by_label("Photo")).to_have_value(r"C:\fakepath\IMG_0042.JPG")
    expect(result.get_by_alt_text("Low tide")).to_have_js_property("naturalWidth", 400)
    expect(press.get_by_label("Photo")).to_have_css("outline-style", "solid")
    expect(owner.locator("app-screen").nth(2).frame_locator("iframe").locator("img")).to_have_css(
        "outline-style", "solid"
    )
    owner.goto(f"/beekeeping/projects/project/{project['id']}/together/")
    ann, bob = (Board(owner.frame_locator(f"iframe[title={name}]")) for name in ("Ann", "Bob"))
    ann.post("cat.jpg", phone_photo(), "Asleep")
    bob.shows(48, 64)
