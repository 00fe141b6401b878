"""Ann and Bob exist only on a preview, and only within the real person's own role: over HTTP and through the socket."""

import json
import re
import secrets
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from websockets.exceptions import InvalidStatus

from tests.hives.previewed import found_project, inside, sign_out_and_read_takes
from tests.server import Tab


class Window(Tab):
    """Someone who is signed in as `who`, or nobody, and has opened nothing yet."""

    def __init__(self, app, who):
        self.server, self.slug, self.page, self.headers = app.server, app.slug, {}, {}
        self.cookies = [SimpleNamespace(name="waggle_session", value=app.sessions.get(who, ""))]
        self.id, self.feeds, self.messages, self.sent = secrets.token_hex(6), {}, [], 0

    def get(self, path):
        headers = {"Cookie": f"waggle_session={self.cookies[0].value}"}
        try:
            request = Request(self.server.url + path.format(slug=self.slug), headers=headers)
            with build_opener(ProxyHandler({})).open(request) as response:
                self.text, self.policy = response.read().decode(), response.headers["Content-Security-Policy"]
        except HTTPError as error:
            return error.code
        self.setup = json.loads(re.search(r'id="setup"[^>]*>(.*?)</script>', self.text)[1])
        self.user, self.since = self.setup["user"], self.setup["version"]
        return 200

    def open(self, path):
        assert self.get(path) == 200
        self.connect()
        return self

    def is_let_in(self, socket):
        self.setup = {"socket": socket.format(slug=self.slug)}
        try:
            with self.dial():
                return True
        except InvalidStatus:
            return False


@pytest.fixture(scope="module")
def app(server):
    return SimpleNamespace(server=server, **inside(server, found_project))


@pytest.mark.parametrize(
    ("who", "roles"),
    [
        ("anonymous", []),
        ("stranger", []),
        ("member", ["visitor", "signedIn", "member"]),
        ("owner", ["visitor", "signedIn", "member", "owner"]),
    ],
)
def test_a_persona_needs_the_preview_and_never_outranks_the_real_person(app, who, roles):
    window, asked = Window(app, who), ["visitor", "signedIn", "member", "owner", "king", ""]
    pages = [window.get(f"/preview/{{slug}}/as/Ann/{role}/") for role in asked]
    assert pages == [200 if role in roles else 404 for role in asked]
    assert [role for role in asked if window.is_let_in(f"/preview/{{slug}}/socket/?name=Ann&role={role}")] == roles


def test_there_are_no_other_personas(app):
    owner = Window(app, "owner")
    assert owner.get("/preview/{slug}/as/Cy/visitor/") == 404
    assert not owner.is_let_in("/preview/{slug}/socket/?name=Cy&role=visitor")


def test_no_persona_reaches_the_live_app(app):
    owner = Window(app, "owner")
    assert owner.get("/a/{slug}/as/Ann/visitor/") == 404
    assert owner.get("/a/{slug}/?name=Ann&role=visitor") == 200
    assert owner.user["role"] == "owner" and "frame-ancestors 'none'" in owner.policy
    assert owner.is_let_in("/a/{slug}/socket/")
    assert not owner.is_let_in("/a/{slug}/socket/?name=Ann&role=visitor")


def test_personas_are_distinct_and_stable_and_each_persons_own(app):
    def user(who, path):
        window = Window(app, who)
        window.get(f"/preview/{{slug}}/{path}")
        return window.user

    ann = user("owner", "as/Ann/member/")
    assert (ann["name"], ann["role"]) == ("Ann", "member")
    assert user("owner", "as/Ann/visitor/") == {"id": ann["id"], "name": "", "role": "visitor"}
    others = [user("owner", "as/Bob/member/"), user("owner", ""), user("member", "as/Ann/member/")]
    assert len({each["id"] for each in (ann, *others)}) == 4


def test_what_a_persona_does_is_recorded_and_it_lasts_as_long_as_the_real_persons_sign_in(app):
    ann = Window(app, "owner").open("/preview/{slug}/as/Ann/visitor/")
    bob = Window(app, "leaving").open("/preview/{slug}/as/Bob/owner/")
    assert ann.do("TitleHoney", title="Buy milk") is None
    [task] = ann.until(lambda: ann.feeds["tasks"])
    assert "could not be found" in bob.do("RemoveTaskHoney", id=task["id"])
    assert Window(app, "owner").open("/a/{slug}/").feeds["tasks"] == []

    takes = inside(app.server, sign_out_and_read_takes, app.slug, app.sessions["leaving"])
    assert [take["user"] for take in takes if take.get("fromBrowser")] == [ann.user, bob.user]
    bob.until(lambda: bob.heard("reload"))
    assert ann.do("TitleHoney", title="Still here") is None and not ann.heard("reload")


def test_only_the_owner_in_person_is_offered_to_ask_for_a_change(app):
    def is_offered(who, path):
        window = Window(app, who)
        assert window.get(path) == 200
        return "Ask for a change" in window.text

    for path in ("/a/{slug}/", "/preview/{slug}/"):
        assert is_offered("owner", path) and not is_offered("member", path)
    assert not is_offered("anonymous", "/a/{slug}/")
    assert not is_offered("owner", "/preview/{slug}/as/Ann/owner/")
