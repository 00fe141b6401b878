"""A published app in the test's own database, whose worker and clock move only when the test says."""

from functools import cache

from apps.accounts.models import User
from apps.hives.drain import drain
from apps.hives.inbox import post
from apps.hives.models import Announcement, Hive
from apps.hives.storage import DatabaseStorage
from apps.projects.scope import in_projects
from apps.runtime.hive import Envelope
from apps.swarm.founding import import_app
from tests.apps import TEXT, app_files, dance, note, shape, step, store
from tests.gate.written import check_as_written
from tests.runtime.server import ANN
from tests.swarm.building import Page, client_of

FILES = app_files(
    dances={
        "AddDance": dance(note("add", "${input.text}")),
        "DropDance": dance(store("drop", "remove", {"id": "${input.id}"}), input="DropHoney"),
        "NapDance": dance(step("nap", "clock.wait", {"ms": 1000}), note("up", "${input.text}"), input="NapHoney"),
        "LoopDance": dance(
            step("nap", "clock.wait", {"ms": 0}), note("lap", "lap", onSuccess="nap"), input="LoopHoney"
        ),
    },
    honey={name: shape(id=TEXT, text=TEXT) for name in ("DropHoney", "NapHoney", "LoopHoney")},
)


@cache
def _checks():
    return check_as_written(FILES)


class Driven:
    def __init__(self, slug="notes"):
        self.client, self.sent = client_of("ann"), 0
        self.project = import_app(files=FILES, checks=_checks(), slug=slug, by=User.objects.get(username="ann")).project

    def scope(self):
        return in_projects(self.project.id)

    @property
    def hive(self):
        with self.scope():
            return Hive.objects.get(kind=Hive.Kind.LIVE)

    def envelope(self, honey="GoHoney", **payload):
        self.sent += 1
        return Envelope({"type": honey, "payload": payload}, ANN, "tab:ann:1", self.sent)

    def post(self, honey="GoHoney", **payload):
        with self.scope():
            post(self.hive, self.envelope(honey, **payload))
        return self.sent

    def drain(self, turns=10):
        with self.scope():
            for _turn in range(turns):
                drain(self.project.id, self.hive.id)

    def do(self, honey="GoHoney", **payload):
        """Returns the error, if it was refused."""
        number = self.post(honey, **payload)
        self.drain(2)
        [error] = self.replies(number)
        return error

    def replies(self, number):
        with self.scope():
            told = [body for each in Announcement.objects.order_by("version") for _to, body in each.messages]
        return [body["error"] for body in told if body["kind"] == "reply" and body["id"] == number]

    @property
    def notes(self):
        with self.scope():
            return [row.data for row in DatabaseStorage(self.hive).scan("notes", None, newest_first=False)]

    @property
    def texts(self):
        return [each["text"] for each in self.notes]

    @property
    def activity(self):
        return Page(self.client.get(f"/beekeeping/projects/project/{self.project.id}/activity/")).text
