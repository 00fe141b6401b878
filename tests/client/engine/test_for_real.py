"""`waggle bee` as a process, on a real server, with a model that replays a prepared library's recorded answers."""

import os
import re
import signal
import subprocess
import threading
from collections import Counter
from contextlib import ExitStack
from functools import partial

import pytest

from apps.cli.prepared.recordings import Recording
from apps.client import journal, settings
from apps.client.home import Home
from tests.client.engine.lent import Catalogue
from tests.llm.service import KEY, Says
from tests.server import ROOT, Server
from tests.services import eventually

pytestmark = pytest.mark.slow
LIBRARY = "everyday-text"


class Replaying:
    def __init__(self):
        self.recording, self.asked, self.hold = Recording(LIBRARY), Counter(), None

    def send(self, handler):
        wanted = handler.body["messages"][0]["content"].partition("# What to write")[2]
        found = re.search(r"bees/(\w+)/(bee|tests)\.js", wanted)
        label = f"{found[2]} {found[1]}" if found else "design 4"
        tries = self.recording.tries(label)
        self.asked[label] += 1
        Says(tries[min(self.asked[label], len(tries)) - 1], hold=self.hold).send(handler)


class Person:
    def __init__(self, folder, service, *roles):
        self.home, self.log = Home(folder), folder.with_suffix(".log")
        self._options = {"cwd": ROOT, "env": os.environ | {"WAGGLE_HOME": str(folder), "WAGGLE_KEYS": ""}, "text": True}
        settings.save(self.home, settings.Settings(roles=roles, per_day=100))
        words = ["engine", "add", "custom", "--kind", "free", "--address", service.address, "--tier", "frontier"]
        subprocess.run([*Server.program, *words, "--context", "32000"], input=KEY, check=True, **self._options)

    def start(self, stack, server):
        line = [*Server.program, "bee", f"{server.url}/p/{LIBRARY}/", "--yes", "--port", "0"]
        with self.log.open("w") as log:
            self.process = stack.enter_context(subprocess.Popen(line, stdout=log, stderr=log, **self._options))
        stack.callback(self.process.kill)

    def has_said(self, words, times=1):
        assert self.process.poll() is None, self.log.read_text()
        return self.log.read_text().count(words) >= times

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(120) == 0
        assert self.log.read_text().endswith("Stopped.\n")


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def server(tmp_path, stack):
    server = stack.enter_context(Server(tmp_path / "site"))
    assert server.run("launch", LIBRARY).returncode == 0
    return server.start()


@pytest.fixture
def service(stack):
    service = stack.enter_context(Catalogue())
    service.lists("replay")
    service.script = [Replaying()] * 100
    return service


def test_four_bees_design_test_build_and_guard_a_library(tmp_path, stack, server, service):
    for role, times in [("architect", 1), ("tester", 8), ("builder", 8)]:
        person = Person(tmp_path / role, service, role)
        person.start(stack, server)
        for count in range(1, times + 1):
            eventually(partial(person.has_said, "accepted", count))
        person.stop()
    assert service.script[0].asked["bee ShortenBee"] == 2
    guard = Person(tmp_path / "guard", service, "guard")
    guard.start(stack, server)
    eventually(lambda: guard.has_said("was sealed"))
    guard.stop()
    kinds = Counter(entry["kind"] for entry in journal.latest(guard.home, 100))
    assert kinds["verdict"] == kinds["task"] > 0
    server.kill()
    for path in tmp_path.rglob("*"):
        assert not path.is_file() or (KEY.encode() in path.read_bytes()) == (path.name == "engine.json"), path


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_during_a_call_loses_neither_the_card_nor_the_answer(tmp_path, stack, server, service, presses):
    model = service.script[0]
    model.hold = threading.Event()
    person = Person(tmp_path / "home", service, "architect")
    person.start(stack, server)
    eventually(lambda: model.asked)
    person.process.send_signal(signal.SIGINT)
    eventually(lambda: person.has_said("Finishing"))
    if presses == 2:
        person.process.send_signal(signal.SIGINT)
        assert person.process.wait(30) == 0 and "Traceback" not in person.log.read_text()
        model.hold.set()
        person.start(stack, server)
        eventually(lambda: person.has_said("accepted"))
        person.stop()
    model.hold.set()
    assert person.process.wait(120) == 0 and "accepted" in person.log.read_text()
    assert journal.tasks_today(person.home) == 1
