"""The disk fills, or PostgreSQL dies, while people are writing."""

import errno
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from django.db import OperationalError
from websockets.exceptions import ConnectionClosed

from tests.apps import app_files, dance, note
from tests.server import ROOT, Server, Tab
from tests.services import PATIENCE, eventually

NOTES = app_files(dances={"AddDance": dance(note("add", "${input.text}"))})
SCOUT = (ROOT / "apps/cli/recordings/chat/1-scout.txt").read_text("utf-8")


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (OperationalError("gone"), 503, "cannot reach its database"),
        (OSError(errno.ENOSPC, "full"), 503, "its disk is full"),
        (OSError(errno.EACCES, "denied"), 500, "find the cause in its log"),
    ],
)
def test_only_an_outage_is_called_one(client, monkeypatch, error, status, words):
    def fail():
        raise error

    monkeypatch.setattr("apps.projects.models.Project.objects.exists", fail)
    client.raise_request_exception = False
    response = client.get("/healthz")
    assert response.status_code == status
    assert words in response.text


def _lives_through(server, begin, end):
    slug = server.publish(NOTES)
    # A heartbeat that met the outage before the Honey did would hang up first, with nothing to explain.
    server.program = (sys.executable, "-m", "tests.teams.unbeating")
    tab = Tab(server.start(), slug)
    with httpx2.Client(base_url=f"{server.url}/api/v1/", trust_env=False, timeout=PATIENCE) as owner:
        owner.get(server.sign_in_link)
        owner.headers["X-CSRFToken"] = owner.cookies["csrftoken"]
        project = f"projects/{owner.post('projects/', json={'goal': 'A chat room'}).json()['slug']}/"
        card = owner.get(f"{project}card/").json()["id"]
        answer = owner.post(f"{project}answers/", json={"card": card, "text": SCOUT}).json()
        assert answer["status"] == "checking"
        with ThreadPoolExecutor() as threads:
            for text in "12345":
                assert tab.do("GoHoney", text=text) is None
            tab.post("GoHoney", {"text": "6"})
            begin()
            refusing = threads.submit(owner.post, "projects/", json={"goal": "Another"})
            tab.post("GoHoney", {"text": "7"})
            assert "cannot save anything" in tab.until(lambda: tab.heard("notice"))[0]["message"]
            assert (refusing.result().status_code, refusing.result().json()["code"]) == (503, "unavailable")
            assert owner.get(server.url + "/healthz").status_code == 503
        with pytest.raises(ConnectionClosed):
            tab.until(lambda: False)
        end()
        eventually(lambda: owner.get(server.url + "/healthz").is_success)
        tab.connect()
        for number in (6, 7):
            assert tab.reply_to(tab.post("GoHoney", {"text": str(number)}, number))["error"] is None
        assert Tab(server, slug).texts() == list("1234567")
        assert owner.get(f"{project}answers/{answer['id']}/").json()["text"].strip() == SCOUT.strip()
        assert owner.post("projects/", json={"goal": "Another"}).status_code == 201


@pytest.fixture
def resource():
    module = pytest.importorskip("resource")
    return module if hasattr(module, "prlimit") else pytest.skip("Only Linux can limit another process's files.")


@pytest.mark.slow
def test_a_full_disk_is_explained_and_loses_nothing(tmp_path, resource):
    def allow(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    with Server(tmp_path) as server:
        _lives_through(server, lambda: allow(0), lambda: allow(resource.RLIM_INFINITY))


@pytest.mark.slow
def test_a_dead_database_is_explained_and_loses_nothing(tmp_path, own_postgres):
    with Server(tmp_path, DATABASE_URL=own_postgres.url) as server:
        _lives_through(server, own_postgres.kill, own_postgres.start)


@pytest.mark.slow
def test_a_command_on_a_full_disk_says_so(tmp_path, resource):
    result = Server(tmp_path).run(
        "export", "a", tmp_path / "a", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    )
    assert result.returncode == 1
    assert result.stderr.startswith("Error: The database is away, or the disk is full")
