"""An owner looks at an example, tries the preview as two people, and asks for a change, on a phone."""

import pytest
from playwright.sync_api import expect

from tests.hives.previewed import found_project, inside


@pytest.fixture(scope="module")
def app(server):
    return inside(server, found_project)


@pytest.fixture
def owner(server, app, window):
    page = window(viewport={"width": 375, "height": 700}, base_url=server.url)
    page.context.add_cookies([{"name": "waggle_session", "value": app["sessions"]["owner"], "url": server.url}])
    return page


def test_an_example_is_drawn_in_frames_that_have_no_origin_and_cannot_be_used(app, owner):
    owner.goto(f"/beekeeping/projects/project/{app['id']}/examples/private/")
    press, result = (owner.locator("app-screen").nth(at).frame_locator("iframe") for at in (0, 1))
    expect(press.locator("input[name=title]")).to_have_value("Buy milk")
    expect(press.locator("form button")).to_have_css("outline-style", "solid")
    expect(result.locator("li")).to_contain_text("Buy milk")
    assert result.locator("body").evaluate("(body) => [origin, body.inert]") == ["null", True]
    assert owner.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_two_people_have_a_pane_each(app, owner):
    owner.goto(f"/beekeeping/projects/project/{app['id']}/together/")
    ann, bob = (owner.frame_locator(f"iframe[title={name}]") for name in ("Ann", "Bob"))
    ann.frame_locator("#app").get_by_label("New task").fill("Buy milk")
    ann.frame_locator("#app").get_by_role("button", name="Add").click()
    expect(ann.frame_locator("#app").get_by_role("listitem")).to_contain_text("Buy milk")
    owner.get_by_role("radio", name="Bob").check()
    bob.get_by_role("link", name="Owner").click()
    expect(bob.get_by_role("link", name="Owner")).to_have_attribute("aria-current", "true")
    expect(bob.frame_locator("#app").get_by_label("New task")).to_be_visible()
    expect(bob.frame_locator("#app").get_by_role("listitem")).to_have_count(0)


def test_a_request_for_a_change_keeps_its_words_until_it_is_taken(app, owner):
    owner.goto(f"/a/{app['slug']}/")
    opener, words, error = owner.locator("#ask-open"), owner.locator("#ask-words"), owner.locator("#ask-error")
    send = owner.get_by_role("button", name="Ask for this change")
    opener.click()
    words.fill("x" * 5000)
    send.click()
    expect(error).to_contain_text("longer than")
    expect(words).to_have_value("x" * 5000)

    words.fill("Add due dates")
    owner.route("**/change/", lambda route: route.abort(), times=1)
    send.click()
    expect(error).to_contain_text("did not reach Waggle")
    owner.reload()
    opener.click()
    expect(words).to_have_value("Add due dates")
    send.click()
    owner.get_by_role("link", name="Go to the next step").click()
    expect(owner.locator("textarea[readonly]")).to_contain_text("Add due dates")
