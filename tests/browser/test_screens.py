"""What the shell and the renderer promise, beyond what examples can say."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.apps import NUMBER, SAMPLES, TEXT, app_files, bee, dance, note, shape, step, store
from tests.server import Tab

ADD = {"AddDance": dance(note("add", "${input.text}"))}
FORM = '<form onSubmit=${send("GoHoney")}><label>Note <input name="text" /></label><button>Add</button></form>'
NOTES = "<ul>${feeds.notes.map((each) => html`<li key=${each.id}>${each.text}</li>`)}</ul>"


@pytest.fixture
def visit(server, window):
    def open_app(slug, query=""):
        page = window(f"{server.url}/a/{slug}/{query}")
        return page, page.frame_locator("#app")

    return open_app


def add(app, text):
    app.get_by_label("Note").fill(text)
    app.get_by_role("button", name="Add").click()


def test_typing_and_focus_survive_a_redraw_that_moves_the_field(server, visit):
    view = "<main>${feeds.notes.map((each) => html`<div><p>${each.text}</p></div>`)}<div>" + FORM + "</div></main>"
    slug = server.publish(app_files(dances=ADD, view=view))
    (ann_page, ann), (_page, bob) = visit(slug), visit(slug)
    ann.get_by_label("Note").press_sequentially("Half a tho")
    add(bob, "Interruption")
    expect(ann.get_by_text("Interruption")).to_be_visible()
    ann_page.keyboard.type("ught")
    expect(ann.get_by_label("Note")).to_have_value("Half a thought")
    expect(bob.get_by_label("Note")).to_have_value("")


def test_typing_on_before_the_reply_starts_a_new_entry_and_a_refusal_loses_nothing(server, visit):
    honey = {"GoHoney": shape(text={"type": "string", "maxLength": 5})}
    page, app = visit(server.publish(app_files(dances=ADD, honey=honey, view=f"<main>{FORM}{NOTES}</main>")))
    app.get_by_label("Note").click()
    page.keyboard.type("one\ntwo\ntwo\nthree\n")
    expect(app.get_by_role("listitem")).to_have_text(["one", "two", "two", "three"])
    expect(app.get_by_label("Note")).to_have_value("")
    page.keyboard.type("too long\n!")
    expect(app.get_by_role("alert")).to_contain_text("too long")
    expect(app.get_by_label("Note")).to_have_value("too long!")


def test_editing_in_place_keeps_a_draft_from_others_and_the_click_that_ends_it(server, visit):
    rename = dance(store("save", "update", {"id": "a", "set": {"text": "${input.text}"}}))
    view = """<main>${page.rank ? html`<input aria-label="Name" name="text" value=${feeds.notes[0].text}
      onBlur=${set({ rank: 0 })} />` : html`<button onClick=${set({ rank: 1 })}>Edit</button>`}
      <button onClick=${send("GoHoney", { text: `by ${user.id}` })}>Claim</button>
      <p>${feeds.notes[0].text}</p></main>"""
    parts = {"page": (shape(rank=NUMBER), {"rank": 0}), "files": {"seed/notes.json": [{"id": "a", "text": "Butter"}]}}
    slug = server.publish(app_files(dances={"RenameDance": rename}, view=view, **parts))
    (_page, ann), (_page, bob) = visit(slug), visit(slug)
    ann.get_by_text("Edit").click()
    ann.get_by_label("Name").fill("My long draft")
    bob.get_by_text("Claim").click()
    expect(ann.locator("main p")).to_contain_text("by ")
    expect(ann.get_by_label("Name")).to_have_value("My long draft")
    bobs = ann.locator("main p").inner_text()
    ann.get_by_text("Claim").click(delay=200)
    expect(bob.locator("main p")).not_to_have_text(bobs)


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Los_Angeles"])
def test_a_chosen_day_is_that_day_both_locally_and_in_utc(server, window, zone):
    view = """<main><input aria-label="Day" type="date" name="rank" onChange=${set()} />
      <p>${new Date(page.rank).toISOString().slice(0, 10)} ${new Date(page.rank).toLocaleDateString()}</p></main>"""
    slug = server.publish(app_files(view=view, page=(shape(rank=NUMBER), {"rank": 0})))
    app = window(f"{server.url}/a/{slug}/", timezone_id=zone).frame_locator("#app")
    app.get_by_label("Day").fill("2030-01-07")
    expect(app.locator("main p")).to_have_text("2030-01-07 1/7/2030")


def test_page_state_follows_fast_typing_keys_the_address_and_the_back_button(server, visit):
    view = """<main><label>Find <input name="text" value=${page.text} onInput=${set()}
      onKey=${{ Escape: set({ text: "" }) }} /></label>
      <button onClick=${set({ room: "red" })}>Red</button><p>Seeking ${page.text}. Room ${page.room}.</p></main>"""
    state = (shape("text", "room", text=TEXT, room=TEXT), {"text": "", "room": "none"}, "room")
    page, app = visit(server.publish(app_files(view=view, page=state)), "?room=blue")
    app.get_by_label("Find").press_sequentially("the quick brown fox")
    expect(app.get_by_text("Seeking the quick brown fox. Room blue.")).to_be_visible()
    app.get_by_label("Find").press("Escape")
    expect(app.get_by_label("Find")).to_have_value("")
    app.get_by_role("button", name="Red").click()
    page.wait_for_url("**/?room=red")
    page.evaluate("history.back()")
    expect(app.get_by_text("Room blue.")).to_be_visible()


def test_an_endless_loop_in_the_browser_fails_its_step_and_the_page_goes_on(server, visit):
    spin = dance(step("spin", "SpinBee"), input="NextHoney", runsOn="browser", startedBy=None)
    files = bee("SpinBee", "while (payload.rank) {} return {};", takes="NextHoney")
    view = '<main><button onClick=${send("NextHoney", { rank: 1 })}>Spin</button>' + FORM + NOTES + "</main>"
    _page, app = visit(server.publish(app_files(dances=ADD | {"SpinDance": spin}, view=view, files=files)))
    app.get_by_role("button", name="Spin").click()
    expect(app.get_by_role("alert")).to_contain_text("Something went wrong")
    add(app, "Still here")
    expect(app.get_by_role("listitem")).to_have_text("Still here")


def test_a_browser_reports_its_own_faults_but_neither_bad_typing_nor_what_was_typed(server, window):
    trip = dance(step("trip", "TripBee"), input="NextHoney", runsOn="browser", startedBy=None)
    files = bee("TripBee", "if (payload.rank) throw new RangeError('secret'); return {};", takes="NextHoney")
    view = """<main><button onClick=${send("NextHoney", { rank: 1 })}>Trip</button>
      <button onClick=${send("GoHoney", { text: 5 })}>Mistype</button>
      <input aria-label="Find" name="text" onInput=${set()} />${page.text && page[page.text].length}</main>"""
    parts = {"dances": ADD | {"TripDance": trip}, "page": (shape(text=TEXT), {"text": ""})}
    slug = server.publish(app_files(view=view, files=files, **parts))
    page, sent = window(), []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(json.loads(frame))))
    page.goto(f"{server.url}/a/{slug}/")
    app = page.frame_locator("#app")
    app.get_by_role("button", name="Mistype").click()
    expect(app.get_by_role("alert")).to_contain_text("must be text")
    app.get_by_role("button", name="Trip").click()
    app.get_by_label("Find").fill("secret")
    expect(page.locator("#loading")).to_be_visible()
    with page.expect_websocket():
        page.reload()
    reports = [(each["place"], each["error"]) for each in sent if each["type"] == "fault"]
    assert reports == [("action", "RangeError:"), ("screen", "TypeError:")]


def test_an_app_reaches_no_network_and_leaves_only_when_the_person_agrees(server, visit):
    requests = []

    class Elsewhere(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    # Chromium may open a spare connection and say nothing on it.
    with ThreadingHTTPServer(("127.0.0.1", 0), Elsewhere) as elsewhere:
        threading.Thread(target=elsewhere.serve_forever, daemon=True).start()
        there = f"http://127.0.0.1:{elsewhere.server_port}"
        style = f'@import "{there}/import"; main {{ background: url("{there}/image"); color: rgb(1, 2, 3) }}'
        view = f'<main><img src="{there}/img" alt="" /><a href="{there}/link">Away</a></main>'
        page, app = visit(server.publish(app_files(view=view, files={"style.css": style})))
        expect(app.locator("main")).to_have_css("color", "rgb(1, 2, 3)")
        assert page.frames[1].evaluate("origin") == "null"
        app.get_by_text("Away").click()
        expect(page.get_by_role("dialog")).to_contain_text(f"{there}/link")
        assert requests == []
        with page.expect_popup() as opened:
            page.get_by_text("Open the link").click()
        opened.value.wait_for_load_state()
        elsewhere.shutdown()
    assert requests[0] == "/link"


@pytest.mark.slow
def test_a_notification_waits_for_a_closed_page_and_is_announced_once(server, visit):
    remind = dance(step("tell", "notify", {"to": "${input.text}", "message": "Tea"}))
    slug = server.publish(app_files(dances={"RemindDance": remind}, view=FORM))
    page, app = visit(slug)
    expect(app.get_by_label("Note")).to_be_visible()
    person = json.loads(page.locator("#setup").text_content())["user"]["id"]
    page.goto("about:blank")
    assert Tab(server, slug).do("GoHoney", text=person) is None
    page.goto(f"{server.url}/a/{slug}/")
    expect(app.get_by_role("alert")).to_have_text("Tea")
    page.reload()
    expect(page.locator("#notification-count")).to_have_text("1")
    expect(page.locator("#app")).to_have_attribute("aria-busy", "false")
    expect(app.get_by_role("alert")).to_be_empty()


def test_a_browser_dance_forks_waits_and_joins_in_the_browsers_own_language(server, window):
    race = dance(
        step("start", fork=["slow"], onSuccess="meet"),
        step("slow", "clock.wait", {"ms": 200}),
        step("meet", "page.set", {"text": "met"}, join=True),
        runsOn="browser",
        startedBy=None,
    )
    view = '<main><button onClick=${send("GoHoney")}>Go</button><p>${this.tools.t("state", page)}</p></main>'
    packs = {"languages/en-US.json": {"state": "State: {{text}}"}, "languages/de.json": {"state": "Stand: {{text}}"}}
    files = app_files(dances={"RaceDance": race}, view=view, page=(shape(text=TEXT), {"text": "apart"}), files=packs)
    app = window(f"{server.url}/a/{server.publish(files)}/", locale="de-AT").frame_locator("#app")
    expect(app.get_by_text("Stand: apart")).to_be_visible()
    app.get_by_role("button", name="Go").click()
    expect(app.get_by_text("Stand: met")).to_be_visible()


@pytest.mark.slow
def test_a_page_rides_out_a_restart_and_sends_what_was_pressed_meanwhile_once(own_server, window):
    url = f"{own_server.url}/a/{own_server.publish(SAMPLES / 'wall')}/"
    own_server.start()
    pages = [window(url), window(url)]
    ann, bob = (page.frame_locator("#app") for page in pages)
    expect(ann.get_by_text("Nothing here yet")).to_be_visible()
    expect(bob.get_by_text("Nothing here yet")).to_be_visible()
    own_server.kill()
    expect(pages[0].locator("#status")).to_have_text("Reconnecting…")
    ann.get_by_label("Message").fill("Anyone there?")
    ann.get_by_role("button", name="Post").click()
    ann.get_by_role("button", name="Post").click()
    own_server.start()
    expect(ann.get_by_label("Message")).to_have_value("")
    expect(bob.get_by_role("listitem")).to_have_text(["Anyone there?"])
    expect(pages[0].locator("#status")).to_be_empty()
