"""The demo's scripts, with Django's test client in place of the network and a clock of their own."""

import time

import pytest

from apps.accounts.models import User
from apps.accounts.owner import site_owner
from apps.cells.models import Answer, Cell
from apps.cli.opening import open_library
from apps.cli.prepared.recordings import Recording
from apps.cli.scripted import replays
from apps.cli.scripted.running import UNWATCHED_SECONDS, Troupe
from apps.cli.scripted.scripts import TRADES
from apps.dispatch.claims import claim
from apps.goals.models import Feature
from apps.guards import sweeping
from apps.guards.models import Result, Seat
from apps.projects.models import Project
from apps.swarm.answers import submit_answer
from apps.swarm.verdicts import inspect_all
from tests.cli.test_launch import rows
from tests.identity.signing import TRANSPORT, URL

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def own_folder(settings, tmp_path, monkeypatch):
    monkeypatch.setattr("apps.cli.scripted.scripts.settings", type("Settings", (), {"DATA_DIR": tmp_path}))


def play(until, most=2000):
    troupe, began = Troupe(URL, transport=TRANSPORT), time.monotonic()
    for turn in range(most):
        assert not turn or rows(replays.replays()[-1].project, Cell, status="open", held_until=None)
        if until():
            return
        troupe.act(began + turn * 0.4)
        inspect_all()
        if turn % 5 == 0:
            sweeping.sweep()
    pytest.fail("The scripts did not get there")


def visit(replay, role):
    visitor = User.objects.create(username=f"visitor{User.objects.count()}")
    return visitor, claim(by=visitor, network="203.0.113.5", project=replay.project, roles=[role])


def test_old_libraries_are_deleted_unless_a_visitor_has_work_in_hand(monkeypatch):
    monkeypatch.setattr(replays, "KEPT", 1)
    monkeypatch.setattr(replays, "_is_time_for_another", lambda *_replays: True)
    real, _is_new = open_library(Recording("everyday-text").library(), "replay-2")
    (first,) = replays.tend()
    visit(first, "builder")
    assert [replay.number for replay in replays.tend()] == [1, 3]
    assert [replay.number for replay in replays.tend()] == [1, 4]
    assert set(Project.objects.values_list("slug", flat=True)) == {"replay-1", real.slug, "replay-4"}


def test_a_visitors_split_waits_for_the_real_owner():
    (replay,) = replays.tend()
    visitor, card = visit(replay, "scout")
    text = Recording("app-parts").tries("split 4")[0].replace("Fixtures", "Games")
    submit_answer(card=card, by=visitor, text=text, model="")
    inspect_all()
    replays.tend()
    assert [feature.path for feature in rows(replay.project, Feature, state="proposed")] == ["4"]


def test_with_nobody_watching_they_open_nothing():
    troupe = Troupe(URL, transport=TRANSPORT)
    troupe.act(time.monotonic())
    Project.objects.update(listing="public", is_replay=False)
    troupe.act(time.monotonic() + UNWATCHED_SECONDS + 1)
    assert Project.objects.count() == 1
    troupe.act(time.monotonic() + 10)
    assert Project.objects.count() == 2


@pytest.mark.slow
def test_they_build_guard_and_publish_a_library_across_a_restart_and_touch_no_other():
    real, _is_new = open_library(Recording("app-parts").library(), "real")
    project = replays.tend()[0].project
    play(lambda: rows(project, Seat, state="sealed"))
    play(
        lambda: (
            Project.objects.get(id=project.id).published
            and len(rows(project, Result, standing="verified")) >= 5
            and rows(project, Seat, mark="caught")
        )
    )
    names = User.objects.exclude(pk=site_owner().pk).values_list("username", flat=True)
    assert len(names) == len(TRADES) and all(name.startswith("script-") for name in names)
    assert len(rows(project, Answer, status="rejected")) == 3
    assert not rows(project, Answer, signature=None)
    assert not rows(project, Seat, mark__in=["missed", "overturned", "silent"])
    assert not rows(real, Answer) and not rows(real, Cell, worker__isnull=False)
    assert len(replays.replays()) > 1
