"""A home and its desks, with Django's test client in place of the network, and the gate run when it is waited for."""

import httpx2
import pytest

from apps.client import projects
from apps.client.desk import Desk
from apps.client.home import Home
from apps.signing.client import Client
from apps.signing.keys import PrivateKey
from apps.swarm.verdicts import inspect_all
from tests.goals.growing import Tree
from tests.identity.signing import TRANSPORT, URL
from tests.swarm.building import gate_in_process


def reply(files):
    return "".join(f"// file: {path}\n{text}\n" for path, text in files.items()) + "// end of answer\n"


class Line:
    """The network. `fault` may answer a request in the site's place, or raise."""

    def __init__(self):
        self.fault, self.requests = None, []

    def __call__(self, request):
        self.requests.append(request)
        if self.fault and (response := self.fault(request)):
            return response
        if request.method == "GET" and request.url.path.split("/")[-3] == "answers":
            inspect_all()
        return TRANSPORT.handler(request)


class Lender:
    def __init__(self, folder, project):
        self.home, self.line = Home(folder), Line()
        self.chosen = projects.Chosen(URL, project.slug, project.name, is_private=False)
        self.guest = Client(key := PrivateKey.generate(), URL, transport=TRANSPORT).start_as_guest("Laptop")
        self.home.keyring.keep(key, URL)
        projects.choose(self.home, self.chosen)

    def desk(self):
        return Desk(self.home, self.chosen, model="Small 1", transport=httpx2.MockTransport(self.line))


def public_tree(*numbers):
    tree = Tree.launched(list(numbers))
    type(tree.project).objects.update(listing="public")
    return tree


@pytest.fixture
def tree(quick_gate, checker_in_process):
    return public_tree(1)


@pytest.fixture
def lender(tree, tmp_path):
    return Lender(tmp_path / "home", tree.project)


@pytest.fixture
def checker_in_process(monkeypatch):
    """The same stages, without the wait for a process to start."""

    def ask(_gate, jobs, known, _seconds):
        return {"results": gate_in_process(jobs, known)[0], "learned": {}}

    monkeypatch.setattr("apps.client.checking.GateProcess.ask", ask)
