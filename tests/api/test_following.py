"""What a stream would send at each look. test_streams.py holds real ones open."""

import asyncio
import re

import pytest
from asgiref.sync import async_to_sync

from apps.accounts.tokens import revoke_every_token
from apps.api import following, streaming
from apps.api.resources import events
from apps.projects.changes import changing, record
from apps.projects.models import Project
from apps.registry.models import Entry
from tests.api.calling import Caller


@pytest.fixture
def follow(monkeypatch):
    followers = []
    monkeypatch.setattr(events, "event_stream", lambda follower: followers.append(follower))

    def start(caller, address, **headers):
        url = "/api/v1/" + address.replace("{}", f"projects/{caller.slug}/")
        assert caller.client.get(url, headers=headers).status_code == 204
        return followers[-1]

    return start


def kinds(follower):
    return re.findall(r'"(?:kind|code)": "(.*?)"', follower.look())


def note(project, *happenings):
    with changing(project):
        for kind in happenings:
            record(project, kind)


def test_each_reader_hears_what_their_role_allows_once_and_resumes_where_they_were(ann, follow):
    readers = [ann.make_public(), ann.joined_by("bob", "observer"), Caller(slug=ann.slug)]
    followers = [follow(each, "{}events/") for each in readers]
    happenings = ["plan.approved", "member.left", "invitation.made"]
    note(ann.project, *happenings)
    assert [kinds(each) for each in followers] == [happenings, happenings[:2], happenings[:1]]
    assert [each.look() for each in followers] == [""] * 3
    assert kinds(follow(ann, "{}events/?after=0", **{"Last-Event-ID": "3"})) == happenings[1:]
    assert ann.call("GET", "{}events/", status=400, headers={"Last-Event-ID": "x"})["fields"]["Last-Event-ID"]

    ann.call("PUT", "{}lease/", {"card": ann.get("{}card/")["id"]})
    assert followers[2].look().startswith("event: changed\n")


def test_a_stream_ends_with_the_right_to_it_and_says_nothing_more(ann, follow):
    bob, cat, browser = (
        ann.make_public().joined_by("bob", "member"),
        ann.joined_by("cat", "member"),
        Caller(slug=ann.slug),
    )
    browser.client.force_login(ann.person)
    removed, revoked, signed_out, visitor = (
        follow(each, "{}events/") for each in (bob, cat, browser, Caller(slug=ann.slug))
    )
    assert [kinds(each) for each in (removed, revoked, signed_out, visitor)] == [[]] * 4
    ann.act("remove_member", person=bob.person.pk)
    revoke_every_token(cat.person)
    browser.client.logout()
    assert [kinds(each) for each in (removed, revoked, signed_out)] == [["gone"], ["signed_out"], ["signed_out"]]
    for closing in ({"is_taken_down": True}, {"is_taken_down": False, "listing": "private"}):
        Project.objects.update(**closing)
        assert kinds(visitor) == ["gone"]


def test_the_site_stream_hears_only_public_projects_and_an_entry_that_commits_late(ann, follow, monkeypatch):
    monkeypatch.setattr(following, "BATCH", 2)
    private, follower = Caller("bob").start().project, follow(Caller(), "events/")
    note(private, "plan.approved")
    note(ann.make_public().project, "release.undone", "cell.checked", "release.created", "release.published")
    late = Entry.objects.get(kind="release.undone").id
    Entry.objects.filter(id=late).update(kind="not.yet")

    def everything():
        return kinds(follower) + (everything() if follower.has_more else [])

    assert everything() == ["cell.checked", "release.created", "release.published"]
    Entry.objects.filter(id=late).update(kind="release.undone")
    monkeypatch.setattr(following, "LATE_SECONDS", 0)
    assert (everything(), everything()) == (["release.undone"], [])


def test_the_feed_is_paged_without_a_gap(ann, monkeypatch):
    monkeypatch.setattr(events, "_A_PAGE", 2)
    note(ann.make_public().project, "cell.checked", "cell.checked")
    for address in ("{}feed/", "feed/"):
        first = ann.get(address)
        second = ann.get(first["next"].removeprefix("http://testserver"))
        assert ([each["number"] for each in first["results"] + second["results"]], second["next"]) == ([4, 3, 1], None)


def test_with_no_announcement_a_stream_still_looks_and_shows_that_it_is_alive(monkeypatch):
    class Unannounced:
        group, pause, has_more, has_ended = "nobody", 0, False, False

        def look(self):
            return looks.pop(0) if looks else ""

    async def listen():
        async with asyncio.timeout(20):
            messages = streaming._messages(Unannounced(), "")
            heard = [await anext(messages) for _each in range(3)]
            await messages.aclose()
            return heard

    looks = ["", "news"]
    monkeypatch.setattr(streaming, "BEAT_SECONDS", 0.01)
    assert set(async_to_sync(listen)()[1:]) == {"news", ": still here\n\n"}
