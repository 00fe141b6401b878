"""A server's Hive in memory, with no browsers."""

from apps.formats.app import App
from apps.formats.compiler import server_bundle
from apps.gate.stages import check_format
from apps.runtime.hive import Envelope, Hive
from apps.runtime.program import Program
from apps.runtime.storage import Allowance, MemoryStorage, to_tab
from tests.apps import app_files


def person(name, role="visitor"):
    return {"id": name, "name": name.title(), "role": role}


ANN, BOB = person("ann"), person("bob")


def bundle_of(**parts):
    app = App.parse(app_files(**parts))
    assert check_format(app) == []
    return server_bundle(app)


class Server:
    def __init__(self, main=None, *, notes=(), seats=(), dances=(), files=(), **parts):
        seeds = {"seed/notes.json": list(notes), "seed/seats.json": list(seats)}
        dances = ({"MainDance": main} if main else {}) | dict(dances)
        self.program = Program(bundle_of(dances=dances, files=seeds | dict(files), **parts))
        self.allowance = Allowance()
        self.storage, self.now, self.messages, self.traces = MemoryStorage(), 0, [], []
        self.work(lambda hive: hive.start_afresh(self.now))

    def work(self, act):
        hive = Hive(self.program, self.storage, counter=self.storage.counter, allowance=self.allowance)
        act(hive)
        commit = hive.commit()
        self.storage.save(commit)
        self.messages += commit.messages
        self.traces += commit.traces
        return commit

    def send(self, honey="GoHoney", by=ANN, **payload):
        """Send as a browser does. Returns the message of a refusal, or None."""
        envelope = Envelope({"type": honey, "payload": payload}, by, to_tab(by["id"], "tab"), 1)
        self.work(lambda hive: hive.deliver(envelope, self.now))
        return self.sent("reply")[-1][1]["error"]

    def announce(self, honey, by=ANN, **payload):
        """Send as the Hive itself does."""
        return self.work(lambda hive: hive.deliver(Envelope({"type": honey, "payload": payload}, by), self.now))

    def outcome(self, by=ANN, **payload):
        """The code with which the main Dance fails, else its status."""
        self.send(by=by, **payload)
        return self.traces[-1].get("code", self.traces[-1]["status"])

    def wait(self, ms):
        end = self.now + ms
        while due := self.storage.runs_due(end, 1):
            self.now = due[0].due
            self.work(lambda hive: hive.wake(self.now, 100))
        self.now = end

    def sent(self, kind):
        return [message for message in self.messages if message.body["kind"] == kind]

    @property
    def notes(self):
        return [row.data for row in self.storage.scan("notes", None, newest_first=False)]

    @property
    def texts(self):
        return [each.get("text") for each in self.notes]
