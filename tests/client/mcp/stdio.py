"""The official client on a real `waggle mcp`, and an owner in a browser."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.server import ROOT
from tests.services import PATIENCE

WAGGLE = [sys.executable, "-m", "apps.cli"]


def environment(home):
    folders = {"WAGGLE_HOME": str(home), "WAGGLE_KEYS": "", "HOME": str(home), "CODEX_HOME": str(home / "codex")}
    return os.environ | folders | {"LANGUAGE": "en", "NO_PROXY": "127.0.0.1"}


class Agent:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    @property
    def tools(self):
        return {each.name: each for each in self._portal.call(self.client.list_tools).tools}

    def call(self, name, /, **arguments):
        return self._portal.call(self.client.call_tool, name, arguments)

    def do(self, name, /, **arguments):
        result = self.call(name, **arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    def refused(self, name, /, **arguments):
        result = self.call(name, **arguments)
        assert result.is_error and "Traceback" not in result.content[0].text
        return result.content[0].text


@contextmanager
def agent_at(home, folder=ROOT, **options):
    env = environment(home) | {"PYTHONPATH": str(ROOT)}
    line = StdioServerParameters(command=WAGGLE[0], args=[*WAGGLE[1:], "mcp"], env=env, cwd=folder)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(line, **options)) as client:
        yield Agent(portal, client)


class Owner:
    def __init__(self, server):
        self.url = server.url
        self.browser = httpx2.Client(base_url=server.url, follow_redirects=True, trust_env=False, timeout=PATIENCE)
        self.browser.get(server.sign_in_link).raise_for_status()

    def get(self, path):
        return self.browser.get(path).raise_for_status()

    def post(self, path, **body):
        self.get("/create/")
        headers = {"X-CSRFToken": next(each.value for each in self.browser.cookies.jar if "csrf" in each.name)}
        return self.browser.post(path, headers=headers, **body).raise_for_status()

    def approve(self, slug):
        plan = self.get(f"/api/v1/projects/{slug}/plan/").json()
        self.post(f"/api/v1/projects/{slug}/acts/approve/", json={"hash": plan["hash"]})

    def allow_agent(self, home):
        """Runs `waggle mcp allow`, does what it says, and gives what it printed."""
        line, said = [*WAGGLE, "mcp", "allow", self.url, "--agent", "codex", "--yes"], ""
        with subprocess.Popen(line, cwd=ROOT, env=environment(home), stdout=subprocess.PIPE, text=True) as command:
            try:
                for printed in command.stdout:
                    said += printed
                    if re.fullmatch(r"\w{4}-\w{4}", code := printed.strip()):
                        self.post("/accounts/devices/add/", data={"code": code, "name": "Desk", "choice": "add"})
                    elif link := re.search(r"http\S+/starting/", printed):
                        self.post(link[0], data={"choice": "allow"})
            except BaseException:
                command.kill()
                raise
        assert command.returncode == 0, said
        return said
