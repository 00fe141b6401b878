"""The real consumer, galleries and channel layer, on the test's own connection to the database."""

import asyncio
import re
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from channels.routing import URLRouter
from channels.testing import WebsocketCommunicator
from django.contrib.auth import get_user
from django.test import Client, RequestFactory
from django.utils import timezone

from apps.accounts.models import User
from apps.accounts.owner import site_owner
from apps.cells.models import Cell
from apps.dashboard import consumers, galleries
from apps.dashboard.galleries import SHOWN_OUT
from apps.dashboard.standings import take_stock
from apps.dashboard.urls import sockets
from apps.moderation.listings import make_private, take_down
from apps.projects.changes import delete_project, touch
from apps.projects.scope import in_projects
from apps.swarm.cards import take_card
from apps.teams.members import remove_member, set_role
from tests.services import PATIENCE
from tests.swarm.building import client_of


class Scene:
    def __init__(self, build, capture):
        self.path, self._capture, self._sockets = f"/p/{build.project.slug}/socket/", capture, []

    async def do(self, work, *given, announced=True, **options):
        def committed():
            with self._capture(execute=announced):
                return work(*given, **options)

        return await sync_to_async(committed)()

    async def watch(self, client, path=None):
        """Returns the socket with its first `mark`, or nothing if it is refused."""
        request = RequestFactory().get("/")
        request.session = await self.do(lambda: client.session)
        socket = WebsocketCommunicator(URLRouter(sockets), path or self.path)
        socket.scope |= {"user": await self.do(get_user, request), "session": request.session}
        self._sockets.append(socket)
        if not (await socket.connect(PATIENCE))[0]:
            return None
        socket.mark = (await socket.receive_json_from(PATIENCE))["mark"]
        return socket

    def play(self, story):
        async def whole():
            await story()
            for socket in self._sockets:
                await socket.disconnect(timeout=PATIENCE)
            async with asyncio.timeout(PATIENCE):
                while galleries._galleries:
                    await asyncio.sleep(0.01)

        async_to_sync(whole)()


async def news(socket):
    """A new mark, or the code with which the socket closed."""
    frame = await socket.receive_output(PATIENCE)
    return frame.get("code") or re.search(r'"(\w{16})"', frame["text"])[1]


@pytest.fixture
def scene(build, monkeypatch, django_capture_on_commit_callbacks):
    """With a beat so slow that only an announcement can explain what is heard."""
    for module in (consumers, galleries):
        monkeypatch.setattr(module, "in_database", lambda work, *given: sync_to_async(work)(*given))
        monkeypatch.setattr(module, "BEAT_SECONDS", 3600)
    monkeypatch.setattr(galleries, "_galleries", {})
    monkeypatch.setattr(galleries, "_LEAST_PAUSE_SECONDS", 0)
    return Scene(build, django_capture_on_commit_callbacks)


def test_only_those_who_may_see_a_project_may_watch_it(build, scene):
    readers = [Client(), client_of("stranger"), build.add("vic", "volunteer"), build.add("olga", "observer")]

    async def story():
        assert [bool(await scene.watch(reader)) for reader in readers] == [False, False, False, True]
        assert await scene.watch(build.client, "/p/missing/socket/") is None
        await scene.do(build.make_public)
        assert all([await scene.watch(reader) for reader in readers])

    scene.play(story)


def test_a_change_brings_the_mark_of_the_new_fragment(build, scene):
    card = build.card

    async def story():
        for path in (scene.path, "/hive/socket/"):
            socket = await scene.watch(build.client, path)
            await scene.do(lambda: (take_card(card=card, by=build.owner), take_stock(build.project)))
            fragment = await scene.do(build.client.get, path.replace("socket", "now"))
            assert f'data-mark="{await news(socket)}"' in fragment.text and socket.mark not in fragment.text

    scene.play(story)


@pytest.mark.parametrize(
    ("act", "shown_out"),
    [
        (lambda project, ann, max: remove_member(project=project, by=ann, person=max), {"member"}),
        (lambda project, ann, max: set_role(project=project, by=ann, person=max, role="observer"), {"member"}),
        (lambda project, ann, max: make_private(project=project, by=ann), {"visitor", "volunteer"}),
        (lambda project, ann, max: take_down(project=project, by=site_owner(), reason="No"), {"visitor", "volunteer"}),
        (
            lambda project, ann, max: delete_project(project=project, by=ann),
            {"visitor", "volunteer", "member", "owner"},
        ),
    ],
    ids=["removal", "another role", "going private", "take-down", "deletion"],
)
def test_whoever_loses_their_part_or_the_right_to_look_is_shown_out_at_once(build, scene, act, shown_out):
    readers = {"visitor": Client(), "volunteer": build.add("vic", "volunteer"), "member": build.add("max")}
    readers["owner"], member = build.make_public().client, User.objects.get(username="max").pk

    async def story():
        watching = {name: await scene.watch(reader) for name, reader in readers.items()}
        await scene.do(act, build.project, build.owner, member)
        assert {name for name, socket in watching.items() if await news(socket) == SHOWN_OUT} == shown_out

    scene.play(story)


def test_the_beat_notices_a_lost_announcement_a_lease_running_out_and_signing_out(build, scene, monkeypatch):
    monkeypatch.setattr(galleries, "BEAT_SECONDS", 0.02)
    take_card(card=build.card, by=build.owner)

    def run_out():
        with in_projects(build.project.id):
            Cell.objects.update(held_until=timezone.now() - timedelta(seconds=1))

    async def story():
        socket, heard = await scene.watch(build.client), []
        for change in (lambda: touch(build.project.id), run_out, build.client.logout):
            await scene.do(change, announced=False)
            heard.append(await news(socket))
        assert len({socket.mark, *heard}) == 4 and heard[-1] == SHOWN_OUT

    scene.play(story)


def test_a_page_has_nothing_to_say(build, scene):
    async def story():
        socket = await scene.watch(Client(), "/hive/socket/")
        await socket.send_to("hello")
        assert await news(socket) == 4400

    scene.play(story)


def test_looking_takes_the_same_queries_for_any_crowd(build, django_assert_num_queries):
    tickets = {galleries.Ticket(build.add(f"m{number}").session.session_key, "member") for number in range(8)}
    for crowd in ({min(tickets)}, tickets):
        with django_assert_num_queries(6):
            assert galleries.look(build.project.id, crowd)[1] == crowd
