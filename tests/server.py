"""A real `waggle serve` on loopback, and a client that speaks to it as a browser tab does."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from websockets.sync.client import connect

from apps.runtime.feeds import patched

ROOT = Path(__file__).parent.parent
PATIENCE = 60


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("It never happened.")
        time.sleep(0.02)
    return result


def write_app(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")
    return folder


class Server:
    def __init__(self, data, **environment):
        self.data = Path(data)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.data / "server.log"
        self.environment = os.environ | environment
        self.process = None

    def command(self, *words):
        return [sys.executable, "-m", "apps.cli", *map(str, words), "--data", str(self.data)]

    def start(self, command="serve"):
        with self.log.open("w") as log:
            words = self.command(command, "--port", self.port)
            self.process = subprocess.Popen(words, cwd=ROOT, env=self.environment, stdout=log, stderr=log)
        eventually(self._is_ready)
        return self

    def _is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            with build_opener(ProxyHandler({})).open(f"{self.url}/healthz") as response:
                return response.status == 200
        except OSError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        if self.process:
            self.kill()

    @property
    def sign_in_link(self):
        return re.search(r"http\S+/owner/\S+", self.log.read_text())[0]

    def try_import(self, folder, slug):
        words = self.command("import", folder, "--slug", slug)
        return subprocess.run(words, cwd=ROOT, env=self.environment, capture_output=True, text=True)

    def publish(self, app, slug=None):
        """`app` is a folder or a mapping of files. Returns the slug."""
        slug = slug or f"app-{secrets.token_hex(4)}"
        folder = app if isinstance(app, Path) else write_app(self.data / secrets.token_hex(4), app)
        result = self.try_import(folder, slug)
        assert result.returncode == 0, result.stdout + result.stderr
        return slug


class Tab:
    """A visitor's tab. Give it another's `cookies` to be the same person."""

    def __init__(self, server, slug, cookies=None, page=None):
        self.server, self.page = server, page or {}
        self.cookies = CookieJar() if cookies is None else cookies
        with build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies)).open(f"{server.url}/a/{slug}/") as found:
            self.setup = json.loads(re.search(r'id="setup"[^>]*>(.*?)</script>', found.read().decode())[1])
        self.id, self.user, self.since = secrets.token_hex(6), self.setup["user"], self.setup["version"]
        self.feeds, self.messages, self.sent = {}, [], 0
        self.connect()

    def dial(self, **options):
        headers = {"Cookie": "; ".join(f"{cookie.name}={cookie.value}" for cookie in self.cookies)}
        address = f"ws://127.0.0.1:{self.server.port}{self.setup['socket']}"
        return connect(address, additional_headers=headers, proxy=None, max_size=None, max_queue=None, **options)

    def connect(self):
        self.socket = self.dial().__enter__()
        self.send(type="open", tab=self.id, since=self.since, release=self.setup["release"], user=self.user["id"])
        self.watch(self.page)

    def close(self):
        self.socket.close()

    def send(self, **frame):
        self.socket.send(json.dumps(frame))

    def watch(self, page):
        self.page, asked = page, secrets.randbelow(2**31)
        self.send(type="page", page=page, asked=asked)
        self.until(lambda: {"kind": "answered", "asked": asked} in self.messages)

    def receive(self):
        update = json.loads(self.socket.recv(PATIENCE))
        self.since = update.get("version", self.since)
        self.messages += update.get("messages", [{"kind": "reload"}])
        for name, patch in update.get("feeds", {}).items():
            self.feeds[name] = patched(self.feeds.get(name, []), patch)
        return update

    def until(self, condition):
        while not (result := condition()):
            self.receive()
        return result

    def heard(self, kind):
        return [message for message in self.messages if message["kind"] == kind]

    def post(self, honey, payload, number=None):
        self.sent += number is None
        self.send(type="honey", id=number or self.sent, honey={"type": honey, "payload": payload})
        return number or self.sent

    def reply_to(self, number):
        return self.until(lambda: next((each for each in self.heard("reply")[::-1] if each["id"] == number), None))

    def do(self, honey, **payload):
        """Returns the error, if it was refused."""
        return self.reply_to(self.post(honey, payload))["error"]

    def texts(self, feed="notes"):
        return [record["text"] for record in self.feeds[feed]]
