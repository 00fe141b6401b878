"""Opens every page of a site on which everything that people and models could write is hostile."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings

from tests.site.world import served_world

HOSTILE = "</textarea></title></svg>'\"><img src=x onerror=alert(1) class=pwned>%s"
SHOWN = "goal name summary action assumption example model reason review label token report record objection"
PHONE = {"width": 360, "height": 740}


def serious_faults(page, **options):
    """Frames are left out: what is in them is an app's, and tests/browser/test_look.py covers its theme."""
    found = Axe().run(page, options={"resultTypes": ["violations"], "iframes": False} | options).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [f"{each['id']} at {each['nodes'][0]['target']}" for each in serious]


def faults_of(page):
    page.wait_for_load_state()
    if page.locator(".pwned").count():
        yield "text became markup"
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        yield "it scrolls sideways on a phone"
    page.evaluate("document.querySelectorAll('main details').forEach((each) => { each.open = true; })")
    yield from serious_faults(page)
    page.emulate_media(color_scheme="dark")
    yield from (f"in the dark, {each}" for each in serious_faults(page, runOnly=["color-contrast"]))
    page.emulate_media(color_scheme="light")


@pytest.mark.slow
def test_hostile_words_stay_text_and_axe_finds_no_serious_fault(own_server, window):
    world = served_world(own_server, HOSTILE, is_public=True, is_busy=True)
    faults, texts, opened, tabs = [], [], set(), {}

    def note_blocked(message):
        if "Content Security Policy" in message.text:
            faults.append(f"{message.page.url}: {message.text}")

    for person in ("anonymous", "owner", "operator"):
        tabs[person] = window(viewport=PHONE, reduced_motion="reduce")
        tabs[person].on("console", note_blocked)
        if session := world["sessions"].get(person):
            cookie = {"name": settings.SESSION_COOKIE_NAME, "value": session, "url": own_server.url}
            tabs[person].context.add_cookies([cookie])
    for person, url in [*world["pages"], ("anonymous", f"/invite/#{world['code']}")]:
        page = tabs[person]
        fetched = page.request.get(own_server.url + url)
        is_page = fetched.headers["content-type"].startswith("text/html") and "<main" in fetched.text()
        if not is_page or ((person, fetched.url) in opened and "#" not in url):
            continue
        opened.add((person, fetched.url))
        page.goto(own_server.url + url)
        if "#" in url:
            page.wait_for_url("**/accept/")
        faults += [f"{person} at {url}: {fault}" for fault in faults_of(page)]
        texts.append(page.locator("body").text_content())
    assert not faults, "\n".join(faults)
    assert [each for each in SHOWN.split() if HOSTILE % each not in "".join(texts)] == []
    page.evaluate("document.querySelector('main').insertAdjacentHTML('beforeend', '<button class=pwned></button>')")
    assert [fault.split()[0] for fault in faults_of(page)] == ["text", "button-name"]
