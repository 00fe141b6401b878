"""Holds one `waggle serve` under a light, mixed load, and reports its memory, threads and open files over time."""

import io
import itertools
import os
import secrets
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import httpx2
import psutil
from PIL import Image
from websockets.sync.client import connect

from tests.apps import SAMPLES
from tests.server import ROOT, Server, Tab
from tests.services import PATIENCE

SECONDS = int(os.environ.get("SOAK_SECONDS", 900))
SAMPLINGS = 30
_SCOUT = (ROOT / "apps/cli/recordings/chat/1-scout.txt").read_text("utf-8")


class Load:
    """Each habit is a generator that does one act for each `next`, and checks that the act worked."""

    def __init__(self, server):
        self.server = server
        self.wall, self.chat, self.photos = (server.publish(SAMPLES / name) for name in ("wall", "chatroom", "photos"))
        self.owner = self._browser(server.start().sign_in_link)

    def _browser(self, first_page):
        hooks = {"response": [lambda response: response.is_error and response.raise_for_status()]}
        browser = httpx2.Client(
            base_url=self.server.url, trust_env=False, follow_redirects=True, timeout=PATIENCE, event_hooks=hooks
        )
        browser.get(first_page)
        browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]
        return browser

    def _api(self, path, body=None):
        return self.owner.request("POST" if body else "GET", f"/api/v1/{path}", json=body).json()

    def clicks(self):
        """One tab stays throughout. The other loses its socket after every 20 posts, with no goodbye."""
        ann, bob = Tab(self.server, self.wall), Tab(self.server, self.wall)
        for number in itertools.count(1):
            assert ann.do("PostHoney", text=f"Message {number}") is None
            while not bob.receive()["feeds"]:
                pass
            ann.messages.clear()
            if number % 20 == 0:
                ann.socket.close_socket()
                ann.connect()
            yield

    def visits(self):
        for number in itertools.count():
            tab = Tab(self.server, self.chat)
            assert tab.do("JoinHoney", room=f"room {number % 50}", name=f"Guest {number}") is None
            assert tab.do("SayHoney", room=f"room {number % 50}", text="Hello") is None
            tab.close()
            yield

    def pages(self):
        paths = ["/", "/projects/", "/hive/", "/create/", "/beekeeping/", f"/p/{self.wall}/", f"/a/{self.photos}/"]
        for path in itertools.cycle(paths):
            yield self.owner.get(path)

    def api(self):
        paths = ["projects/", "feed/", "me/", f"projects/{self.wall}/", f"projects/{self.wall}/collections/"]
        for path in itertools.cycle(paths):
            yield self._api(path)

    def searches(self):
        for path in itertools.cycle(["/directory/", "/beehub/", f"/p/{self.wall}/memory/"]):
            yield self.owner.get(path, params={"q": f"chat {secrets.token_hex(4)}"})

    def watchers(self):
        """Opens an event stream and a live page's socket, and walks away from both."""
        while True:
            with self.owner.stream("GET", f"/api/v1/projects/{self.wall}/events/"):
                pass
            with connect(f"ws://127.0.0.1:{self.server.port}/hive/socket/", proxy=None):
                pass
            yield

    def uploads(self):
        browser = self._browser(f"/a/{self.photos}/")
        tab = Tab(self.server, self.photos, browser.cookies.jar)
        while True:
            Image.effect_noise((1200, 900), 20).save(picture := io.BytesIO(), "JPEG")
            photo = browser.post(f"/a/{self.photos}/files/", files={"file": ("a.jpg", picture.getvalue())}).json()
            assert tab.do("PinHoney", photo=photo, caption="Noise") is None
            yield browser.get(f"/a/{self.photos}/files/{photo['id']}?view")

    def pastes(self):
        while True:
            project = f"projects/{self._api('projects/', {'goal': 'A chat room'})['slug']}/"
            answer = self._api(f"{project}answers/", {"card": self._api(f"{project}card/")["id"], "text": _SCOUT})
            while (status := self._api(f"{project}answers/{answer['id']}/")["status"]) == "checking":
                time.sleep(0.5)
            assert status == "accepted", status
            yield

    def councils(self):
        for seed in itertools.count():
            given = {"question": "Which?", "package": "math-panel", "filler": "simulation", "seed": seed}
            council = self._api(f"projects/{self.wall}/councils/", given)["id"]
            while not self._api(f"projects/{self.wall}/councils/{council}/")["ended"]:
                time.sleep(0.5)
            yield self.owner.get(f"/p/{self.wall}/councils/{council}/")


# The seconds between two acts of each habit.
PAUSES = {"clicks": 0.2, "visits": 1, "pages": 0.7, "api": 0.7, "searches": 1.5, "watchers": 2}
PAUSES |= {"uploads": 5, "pastes": 15, "councils": 20}


def _keep_up(load, habit, counts, stop):
    try:
        for _act in getattr(load, habit)():
            counts[habit] += 1
            if stop.wait(PAUSES[habit]):
                return
    finally:
        stop.set()


def _measure(process):
    """Children are counted apart, since the gate's come and go."""
    children_mb = 0
    for child in process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            children_mb += child.memory_info().rss >> 20
    own = {"rss_mb": round(process.memory_info().rss / 2**20, 1), "threads": process.num_threads()}
    return own | {"files": process.num_fds(), "children_mb": children_mb}


def run(scratch):
    counts, stop, samples = Counter(), Event(), []
    with Server(scratch) as server, ThreadPoolExecutor(len(PAUSES)) as threads:
        load = Load(server)
        process = psutil.Process(server.process.pid)
        cpu = sum(process.cpu_times()[:4])
        habits = [threads.submit(_keep_up, load, habit, counts, stop) for habit in PAUSES]
        try:
            while len(samples) < SAMPLINGS and not stop.wait(SECONDS / SAMPLINGS):
                samples.append(_measure(process))
                print(samples[-1], flush=True)
        finally:
            stop.set()
        for habit in habits:
            habit.result()
        cores = (sum(process.cpu_times()[:4]) - cpu) / SECONDS
        tracebacks = server.log.read_text().count("Traceback")
    late = [each["rss_mb"] for each in samples[SAMPLINGS // 2 :]]
    slope = statistics.linear_regression(range(len(late)), late).slope
    return {
        "late_growth_mb_a_minute": round(slope * SAMPLINGS / SECONDS * 60, 2),
        **{name: [each[name] for each in samples] for name in samples[0]},
        "acts": counts,
        "tracebacks": tracebacks,
        "server_cores": round(cores, 2),
    }
