"""What takes a seat away in a live app, besides its own Dances."""

import json

import pytest

from apps.accounts.models import User
from apps.formats.capabilities.voice import ARRIVE
from apps.hives import presence
from apps.hives.drain import drain
from apps.hives.inbox import post
from apps.hives.models import Hive
from apps.hives.storage import DatabaseStorage
from apps.projects.scope import in_projects
from apps.runtime.calls.voice import seat_of
from apps.runtime.envelope import Envelope
from apps.runtime.storage import to_tab
from apps.swarm.founding import import_app
from tests.apps import app_files, dance, step
from tests.gate.written import check_as_written
from tests.hives.conftest import clock
from tests.runtime.server import person

__all__ = ["clock"]
pytestmark = pytest.mark.slow

MEMBER = person("ann", "member")
_FILES = app_files(dances={"JoinDance": dance(step("join", "rtc.join", {"room": "hall"}), startedBy="member")})
FOR_MEMBERS = _FILES | {"plan.json": json.dumps(json.loads(_FILES["plan.json"]) | {"permissions": ["voice"]})}


def publish(files):
    owner = User.objects.get_or_create(username="owner")[0]
    return import_app(files=files, checks=check_as_written(files), slug="hall", by=owner).project


def live():
    return Hive.objects.get(kind=Hive.Kind.LIVE)


def seat():
    drain(live().project_id, live().id)
    return seat_of(DatabaseStorage(live()), "ann")


@pytest.fixture
def seated(clock):
    with in_projects(publish(FOR_MEMBERS).id):
        for number, honey in enumerate(("GoHoney", ARRIVE)):
            post(live(), Envelope({"type": honey, "payload": {}}, MEMBER, to_tab("ann", "tab"), number))
            assert seat()
        assert seat()["state"] == "present"
        yield


@pytest.mark.parametrize(("role", "stays"), [("member", True), ("owner", True), ("visitor", False)])
def test_someone_removed_from_the_project_cannot_come_back_to_their_seat(seated, role, stays):
    presence.arrive(live(), person("ann", role), "tab")
    assert bool(seat()) == stays


def test_a_release_without_voice_empties_the_rooms(seated):
    publish(app_files())
    assert seat() is None
