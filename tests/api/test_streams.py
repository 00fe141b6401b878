"""Streams from a real server."""

import json
import subprocess
import sys
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path

import pytest

from apps.api.streaming import BEAT_SECONDS
from tests.server import ROOT
from tests.services import eventually

pytestmark = pytest.mark.slow

_TOKENS = """
from apps.accounts.models import User
from apps.accounts.owner import site_owner
from apps.accounts.tokens import create_token
print(*(create_token(person, name="tests") for person in (site_owner(), User.objects.create(username="bob"))))
"""
# More than PostgreSQL's pool has connections.
_IDLE = 40


class Remote:
    def __init__(self, server, closing, token=None):
        self.server, self.closing, self.headers = server, closing, {"Authorization": f"Bearer {token}"} if token else {}

    def open(self, address, body=None, **headers):
        """It gives up before a stream would look unprompted, so whatever arrives was announced."""
        connection = HTTPConnection("127.0.0.1", self.server.port, timeout=BEAT_SECONDS - 3)
        self.closing.callback(connection.close)
        headers |= self.headers | {"Content-Type": "application/json"}
        connection.request("GET" if body is None else "POST", f"/api/v1/{address}", json.dumps(body or {}), headers)
        response = connection.getresponse()
        assert response.status < 300, response.read()
        return response

    def call(self, address, body=None):
        return json.load(self.open(address, body))


def messages(response):
    fields = {}
    for line in response:
        if line.strip():
            name, _colon, value = line.decode().partition(":")
            fields[name] = value.strip()
        else:
            if fields.get("event") in ("event", "end"):
                yield fields.get("id"), json.loads(fields["data"])
            fields = {}


def _threads(server):
    return len(list(Path(f"/proc/{server.process.pid}/task").iterdir()))


def test_streams_are_woken_resume_and_end_and_hold_no_thread(own_server):
    server = own_server.start()
    line = [sys.executable, "manage.py", "shell", "-v0", "-c", _TOKENS]
    environment = {"WAGGLE_DATA": str(server.data), "DJANGO_SETTINGS_MODULE": "config.settings"}
    tokens = subprocess.check_output(line, cwd=ROOT, env=server.environment | environment, text=True).split()
    with ExitStack() as closing:
        ann, bob, visitor = (Remote(server, closing, token) for token in (*tokens, None))
        site = messages(visitor.open("events/"))
        project = f"projects/{ann.call('projects/', {'goal': 'A rota', 'is_public': True})['slug']}/"
        assert next(site)[1]["kind"] == "project.created"
        bob.call("invitations/accept/", {"code": ann.call(f"{project}invitations/", {})["code"]})

        threads = _threads(server)
        idle = [messages(visitor.open(f"{project}events/")) for _each in range(_IDLE)]
        eventually(lambda: _threads(server) < threads + _IDLE / 4)
        member = messages(bob.open(f"{project}events/", Accept="text/event-stream"))
        ann.call(f"{project}acts/correct/", {"words": "With weekends"})
        number, event = next(member)
        assert event["sentence"] == "owner asked for a change." and all(next(each)[0] == number for each in idle)

        ann.call(f"{project}acts/remove_member/", {"person": bob.call("me/")["id"]})
        assert [said["code"] for _id, said in member] == ["gone"]
        resumed = messages(ann.open(f"{project}events/", **{"Last-Event-ID": number}))
        assert next(resumed)[1]["kind"] == "member.removed"
        ann.call(f"{project}acts/make_private/", {})
        assert [[said["code"] for _id, said in each] for each in idle] == [["gone"]] * _IDLE
    assert "Traceback" not in server.log.read_text()
