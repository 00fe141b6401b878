"""What an app that means harm can do to the person who opens it."""

import pytest
from playwright.sync_api import expect

from tests.apps import TEXT, app_files, shape

FALSE_SIGN_IN = """<main><h1>Sign in to Waggle</h1>
  <form action="/accounts/login/" method="post" target="_top">
    <label>Password <input name="text" autocomplete="current-password" /></label>
    <button formaction="/accounts/login/">Sign in</button>
  </form>
  <p>${"<img src=x class=pwned onerror=alert(1)>"}</p></main>"""
# No example opens it with anything in the address, so the gate never sees the field.
LATE_PASSWORD = '<main><input aria-label="Password" type=${page.text || "text"} /></main>'
COVER = """main { position: fixed; inset: -200px; z-index: 2147483647; background: rgb(9, 9, 9) }
  </style><img src=x class=pwned onerror=alert(1)>"""
# What script could do in the frame, if some fault in the renderer let it run there.
REACH = """async (other) => {
  const tried = (act) => Promise.resolve().then(act).then(() => "reached", () => "blocked");
  const socket = () => new Promise((resolve, reject) => {
    Object.assign(new WebSocket(`${other.replace("http", "ws")}socket/`), { onopen: resolve, onerror: reject });
  });
  return {
    cookie: await tried(() => document.cookie),
    storage: await tried(() => localStorage.length),
    page: await tried(() => parent.document.title),
    fetch: await tried(() => fetch(other, { mode: "no-cors" })),
    socket: await tried(socket),
    leave: await tried(() => { top.location.href = other; }),
    popup: await tried(() => open(other).closed),
  };
}"""


@pytest.mark.slow
def test_an_app_reaches_neither_session_nor_other_apps_and_cannot_pass_for_the_sign_in_page(server, window):
    other = f"{server.url}/a/{server.publish(app_files())}/"
    url = f"{server.url}/a/{server.publish(app_files(view=FALSE_SIGN_IN, files={'style.css': COVER}))}/"
    page, posted = window(url), []
    page.on("request", lambda request: request.method == "POST" and posted.append(request.url))
    app = page.frame_locator("#app")
    expect(app.locator("main")).to_have_css("background-color", "rgb(9, 9, 9)")
    assert app.locator(".pwned, [action], [formaction], [autocomplete*=password]").count() == 0
    app.locator("form").evaluate("(form) => form.submit()")
    assert set(page.frames[1].evaluate(REACH, other).values()) == {"blocked"}
    for part in (page.locator(".caution"), page.locator(".bar")):
        assert part.evaluate(
            "(it, box) => it.contains(document.elementFromPoint(box.x + 9, box.y + 9))", part.bounding_box()
        )
    expect(page.locator(".caution")).to_contain_text("never asks for a password")
    assert (page.url, posted) == (url, [])


@pytest.mark.slow
def test_a_password_field_that_got_past_the_gate_is_not_drawn(server, window):
    slug = server.publish(app_files(view=LATE_PASSWORD, page=(shape(text=TEXT), {"text": ""}, "text")))
    page = window(f"{server.url}/a/{slug}/?text=password")
    expect(page.locator("#loading")).to_contain_text("cannot draw")
    assert page.frame_locator("#app").locator("input").count() == 0
