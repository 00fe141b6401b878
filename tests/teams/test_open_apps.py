"""What an owner's decisions do to an app that people have open on a real server."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.cookiejar import Cookie, CookieJar

import pytest
from django.conf import settings
from websockets.exceptions import ConnectionClosed

from apps.accounts.models import User
from apps.accounts.tokens import create_token
from apps.projects.models import Project
from tests.api.test_streams import Remote
from tests.hives.previewed import found_project, inside
from tests.server import Tab

pytestmark = pytest.mark.slow


def found_team():
    found = found_project()
    Project.objects.filter(id=found["id"]).update(audience="member")
    owner, member = (User.objects.get(username=f"{role}-{found['slug']}") for role in ("owner", "member"))
    return found | {"token": create_token(owner, name="tests"), "member": member.id}


class Team:
    def __init__(self, server, closing):
        self.server, self.found = server, inside(server, found_team)
        self.slug, self.owner = self.found["slug"], Remote(server, closing, self.found["token"])

    def act(self, name, **given):
        return self.owner.call(f"projects/{self.slug}/acts/{name}/", given)

    def tab_of(self, role):
        cookies, unset = CookieJar(), dict.fromkeys(["port", "expires", "comment", "comment_url"])
        flags = dict.fromkeys(["port_specified", "domain_specified", "domain_initial_dot", "secure", "discard"], False)
        session = {"name": settings.SESSION_COOKIE_NAME, "value": self.found["sessions"][role], "domain": "127.0.0.1"}
        cookies.set_cookie(Cookie(0, path="/", path_specified=True, rest={}, **session, **unset, **flags))
        return Tab(self.server, self.slug, cookies)


@pytest.fixture
def team(own_server):
    own_server.program = (sys.executable, "-m", "tests.teams.unbeating")
    with ExitStack() as closing:
        yield Team(own_server.start(), closing)


def test_removing_a_member_closes_their_app_socket_at_once_and_nobody_elses(team):
    owner, member = team.tab_of("owner"), team.tab_of("member")
    assert member.do("TitleHoney", title="Before") is None
    with member.dial() as silent:
        team.act("remove_member", person=team.found["member"])
        with pytest.raises(ConnectionClosed):
            member.until(lambda: False)
        # One that was accepted before, and speaks only now.
        member.socket, member.messages = silent, []
        member.send(type="open", tab=member.id, since=0, release=member.setup["release"], user=member.user["id"])
        with pytest.raises(ConnectionClosed):
            member.until(lambda: False)
    assert member.messages == [{"kind": "reload"}]
    assert owner.do("TitleHoney", title="After") is None
    assert "Traceback" not in team.server.log.read_text()


def test_a_project_can_be_deleted_while_its_app_is_busy(team):
    def keep_adding(tab):
        with suppress(ConnectionClosed):
            while not tab.heard("reload"):
                tab.post("TitleHoney", {"title": "More"})
                tab.receive()
                is_busy.set()

    is_busy, tabs = threading.Event(), [team.tab_of("member") for _each in range(4)]
    with ThreadPoolExecutor(len(tabs)) as threads:
        adding = threads.map(keep_adding, tabs)
        is_busy.wait()
        assert team.act("delete", confirm=team.slug)["message"] == "The project is deleted."
        list(adding)
    assert " ERROR " not in (log := team.server.log.read_text())
    assert "deadlock" not in log
