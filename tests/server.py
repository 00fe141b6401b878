"""A real `waggle serve` on loopback, and a client that speaks to it as a browser tab does."""

import json
import os
import re
import secrets
import subprocess
import sys
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from websockets.sync.client import connect

from apps.runtime.feeds import patched
from tests.services import PATIENCE, eventually, free_port

ROOT = Path(__file__).parent.parent


def write_app(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")
    return folder


class Server:
    """Give it DATABASE_URL and REDIS_URL for the large size. Servers that share a data folder share their keys."""

    words = ("serve",)
    program, folder = (sys.executable, "-m", "apps.cli"), ROOT

    def __init__(self, data, **environment):
        self.data = Path(data)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.data / f"{self.port}.log"
        self.environment = os.environ | {"DATABASE_URL": "", "REDIS_URL": ""} | environment
        self.process = None

    def command(self, *words):
        return [*self.program, *map(str, words), "--data", str(self.data)]

    def another(self):
        """One more web process of the same installation, not started."""
        return Server(self.data, **self.environment)

    def worker(self):
        """A `waggle worker` of the same installation, not started."""
        return Worker(self.data, **self.environment)

    def launch(self, *words):
        """Returns without waiting. With no words, it runs what it ran before."""
        self.words = words or self.words
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self._line(), cwd=self.folder, env=self.environment, stdout=log, stderr=log)
        return self

    def _line(self):
        return self.command(*self.words, "--host", "127.0.0.1", "--port", self.port)

    def start(self, *words):
        return self.launch(*words).ready()

    def ready(self):
        # The demo builds four apps first, through a gate that gives way to every other process.
        eventually(self._is_ready, PATIENCE * (4 if "demo" in self.words else 1))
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

    def run(self, *words, text=True, **options):
        """Another command of the same installation, to its end."""
        line = self.command(*words)
        return subprocess.run(line, cwd=self.folder, env=self.environment, capture_output=True, text=text, **options)

    def try_import(self, folder, slug):
        return self.run("import", folder, "--slug", slug)

    def publish(self, app, slug=None):
        """`app` is a folder or a mapping of files. Returns the slug."""
        slug = slug or f"app-{secrets.token_hex(4)}"
        folder = app if isinstance(app, Path) else write_app(self.data / secrets.token_hex(4), app)
        result = self.try_import(folder, slug)
        assert result.returncode == 0, result.stdout + result.stderr
        return slug


class SharedServer(Server):
    """For many tests that each publish an app."""

    _importer = None

    def try_import(self, folder, slug):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        line = [sys.executable, "-m", "tests.importer"]
        self._importer = self._importer or subprocess.Popen(line, cwd=ROOT, env=self.environment, **pipes)
        words = ["import", str(folder), "--slug", slug, "--data", str(self.data)]
        print(json.dumps(words), file=self._importer.stdin, flush=True)
        return subprocess.CompletedProcess(words, *json.loads(self._importer.stdout.readline()))

    def __exit__(self, *error):
        if self._importer:
            self._importer.communicate()
        super().__exit__(*error)


class Worker(Server):
    words = ("worker",)

    def _line(self):
        return self.command(*self.words)

    def _is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        return "The worker is running." in self.log.read_text()


class Tab:
    """A visitor's tab. Give it another's `cookies` to be the same person."""

    def __init__(self, server, slug, cookies=None, page=None, headers=None):
        self.server, self.page, self.headers = server, page or {}, headers or {}
        self.cookies = CookieJar() if cookies is None else cookies
        with build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies)).open(f"{server.url}/a/{slug}/") as found:
            self.setup = json.loads(re.search(r'id="setup"[^>]*>(.*?)</script>', found.read().decode())[1])
        self.id, self.user, self.since = secrets.token_hex(6), self.setup["user"], self.setup["version"]
        self.feeds, self.messages, self.sent = {}, [], 0
        self.connect()

    def dial(self, **options):
        headers = self.headers | {"Cookie": "; ".join(f"{cookie.name}={cookie.value}" for cookie in self.cookies)}
        address = f"ws://127.0.0.1:{self.server.port}{self.setup['socket']}"
        return connect(
            address,
            additional_headers=headers,
            proxy=None,
            max_size=None,
            max_queue=None,
            ping_interval=None,
            **options,
        )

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
