import pytest

from apps.formats.app import App
from apps.formats.compiler import browser_bundle
from apps.sandbox.guest import Guest
from tests.apps import app_files


def draw(view, notes=()):
    guest = Guest(browser_bundle(App.parse(app_files(view=view))))
    request = {"user": {"id": "ann", "name": "", "role": "visitor"}, "feeds": {"notes": notes}, "draw": True}
    state = guest.call("tab", state=None, events=[], **request)["state"]
    return guest.call("tab", state=state, events=[{"kind": "answered", "asked": 1}], **request)


@pytest.mark.parametrize(
    "view",
    [
        *(f"<{tag} />" for tag in ("script", "style", "iframe", "object", "link", "meta", "base", "video", "SCRIPT")),
        *(f"<svg><{tag} /></svg>" for tag in ("foreignObject", "image", "animate", "set")),
        "<input type='password' />",
        "<input type='PassWord' />",
        "<input type='image' />",
        "<p onclick='run()' />",
        "<p onClick=${() => 1} />",
        "<p onClick=${{ send: 'GoHoney' }} />",
        "<p onClick=${send()} />",
        "<p onMouseOver=${set()} />",
        "<p>${{ tag: 'b', props: {}, children: [] }}</p>",
    ],
)
def test_a_screen_with_something_forbidden_is_not_drawn(view):
    reply = draw(view)
    assert "view" not in reply
    assert reply["broken"]


@pytest.mark.parametrize(
    "view",
    [
        "<a href='javascript:run()' />",
        "<a href=' JavaScript:run()' />",
        "<a href='data:text/html,x' ping='https://example.invalid' />",
        "<img src='https://example.invalid/a.png' srcset='https://example.invalid/a.png' ONERROR='run()' />",
        "<form action='https://example.invalid' />",
        "<button formaction='https://example.invalid' />",
        "<input autocomplete='current-password' TYPE='password' />",
        "<p innerHTML='x' dangerouslySetInnerHTML=${{ __html: 'x' }} />",
        "<p style='background: URL( //example.invalid/a.png)' />",
        "<p style=${{ backgroundImage: 'image-set(\"a.png\" 1x)' }} />",
        r"<p style=${'background: u\\72l(a.png)'} />",
        "<rect fill='url(https://example.invalid/a.svg#x)' />",
        "<use href='https://example.invalid/a.svg#x' />",
    ],
)
def test_an_attribute_that_runs_or_loads_something_is_dropped(view):
    assert draw(view)["view"][0]["attrs"] == {}


@pytest.mark.parametrize(
    ("view", "attrs"),
    [
        ("<a href='#signin' aria-current=${false} />", {"href": "#signin", "aria-current": "false"}),
        (
            "<p className='a' style=${{ marginTop: 2, opacity: 1 }} />",
            {"class": "a", "style": "margin-top:2px;opacity:1"},
        ),
        ("<rect fill='url(#sky)' strokeWidth=${2} />", {"fill": "url(#sky)", "stroke-width": "2"}),
        ("<use href='#piece' />", {"href": "#piece"}),
        ("<input required disabled=${''} />", {"required": True, "disabled": False}),
    ],
)
def test_ordinary_attributes_are_kept(view, attrs):
    assert draw(view)["view"][0]["attrs"] == attrs


def test_markup_in_a_record_stays_text():
    assert draw("<p>${feeds.notes[0].text}</p>", [{"text": "<b>x</b>"}])["view"][0]["children"] == ["<b>x</b>"]


def test_an_endless_screen_is_stopped():
    assert "endless loop" in draw("${(() => { for (;;); })()}")["broken"]
