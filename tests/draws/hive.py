"""A public project that draws, a clock that stands still, and a relay on loopback that has recorded rounds."""

import json
import threading
from contextlib import suppress
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from apps.accounts.owner import site_owner
from apps.chance import beacon
from apps.draws import steering
from apps.draws.branches import note_outcome
from apps.draws.drawing import draw
from apps.draws.tasks import listen
from apps.draws.urns import urn_of
from apps.governance.decisions import turn_of
from apps.projects.changes import changing, create_project, record
from apps.projects.scope import in_projects
from apps.registry.models import Entry
from tests.audit.exporting import audit, export
from tests.chance.rounds import ROUNDS

OFFERS = {"builder": {"1": 1000, "2": 1000}, "tester": {"1": 1000}}
FIRST, SECOND = 32285085, 33343387


class Clock:
    def __init__(self):
        self.to_call(FIRST)

    def to_call(self, number):
        """The time at which a commitment is tied to this round."""
        self.now = beacon.time_of(number - 1) - beacon.LEAD

    def wait(self, **span):
        self.now += timedelta(**span)


class Relay(ThreadingHTTPServer):
    """With a `reply`, a status and a body, it gives that. While `stalls`, it gives nothing."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.asked, self.reply = f"http://127.0.0.1:{self.server_port}", [], None
        self.stalls, self.closing = False, threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        super().__exit__(*error)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        relay, number = self.server, int(self.path.removeprefix(f"/{beacon.CHAIN}/public/"))
        relay.asked.append(number)
        if relay.stalls:
            relay.closing.wait()
        status, body = relay.reply or (200, json.dumps({"round": number, "signature": ROUNDS[number]}))
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Location", self.path)
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_said):
        pass


class Hive:
    def __init__(self, clock):
        self.clock, self.owner = clock, site_owner()
        self.project = create_project(goal="Dates", by=self.owner, is_public=True)

    def draw(self, times=1):
        with changing(self.project):
            return [draw(self.project, self.owner.pk, OFFERS) for _each in range(times)]

    def check(self, branch, *, is_won):
        with changing(self.project):
            outcome = {"status": "done", "authors": []} if is_won else {"status": "open"}
            record(self.project, "cell.checked", cell="tests WeekBee", branch=branch, **outcome)
            note_outcome(self.project, branch, is_won=is_won)

    def _steer(self, service, **given):
        service(project=self.project, by=self.owner, turn=turn_of(self.project), reason="A reason", **given)

    def pause(self, paused=True):
        self._steer(steering.set_paused, paused=paused)

    def boost(self, branch, factor):
        self._steer(steering.boost, branch=branch, title="Weeks", factor=factor)

    def use_beacon(self, on=True):
        self._steer(steering.set_beacon, on=on)

    def hear(self):
        self.clock.wait(seconds=61)
        listen()

    @property
    def urn(self):
        with in_projects(self.project.id):
            return urn_of(self.project.id)

    def entries(self, kind):
        return list(Entry.objects.filter(chain=self.project.id, kind=kind).order_by("number"))

    def bodies(self, kind):
        return [json.loads(entry.body.text) for entry in self.entries(kind)]

    def audit(self):
        """As a stranger, of an export that the site seals afresh."""
        (part,) = (report := audit(export(self.project))).chains
        assert not report.whole.findings and "draws" in part.replayed
        return part

    @property
    def notes(self):
        """Of an audit that holds."""
        part = self.audit()
        assert not part.findings, part.findings
        return " ".join(part.notes)
