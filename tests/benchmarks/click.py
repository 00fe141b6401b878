"""From one socket's Honey to another socket's feed update, on a default `waggle serve`."""

import time

from tests.apps import SAMPLES
from tests.benchmarks._measure import percentiles, rss_mb, time_clicks
from tests.server import Server, Tab

CLICKS = 1000


def run(scratch):
    with Server(scratch) as server:
        wall, chat = server.publish(SAMPLES / "wall"), server.publish(SAMPLES / "chatroom")
        server.start().kill()
        start = time.perf_counter()
        server.start()
        ready = time.perf_counter() - start

        ann, bob = Tab(server, chat), Tab(server, chat)
        ann.do("JoinHoney", room="red", name="Ann")
        bob.do("JoinHoney", room="red", name="Bob")
        said = time_clicks(ann, bob, "SayHoney", lambda index: {"room": "red", "text": f"Message {index}"}, CLICKS)
        assert bob.texts("messages")[0] == f"Message {CLICKS + 29}"

        ann, bob = Tab(server, wall), Tab(server, wall)
        posted = time_clicks(ann, bob, "PostHoney", lambda index: {"text": f"Message {index}"}, CLICKS)
        return {
            **percentiles(said),
            **percentiles(posted, "wall_"),
            "rss_mb": rss_mb(server.process),
            "second_start_s": round(ready, 2),
            "clicks": CLICKS,
        }
