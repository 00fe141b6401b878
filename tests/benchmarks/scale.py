"""How a click fares beside many records, waiting runs, viewers and apps, and beside a greedy neighbour or the gate."""

import asyncio
import json
import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.cookiejar import CookieJar
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from tests.apps import NUMBER, SAMPLES, TEXT, app_files, bee, dance, shape, step, store
from tests.benchmarks._measure import UNLIMITED, dial, percentiles, rss_mb, time_clicks
from tests.server import ROOT, Server, Tab

CLICKS, VIEWERS, APPS = 400, 500, 1000
AT_ONCE = 500


def _busy_app():
    """A click looks a record up by a field, adds one, and is offered to the waiting runs. The feed is one room."""
    body = f"""return {{ records: Array.from({{ length: {AT_ONCE} }}, (_, n) =>
        ({{ id: `${{payload.rank}}-${{n}}`, text: `Note ${{payload.rank}}-${{n}}`, room: `room ${{n % 10}}` }})) }};"""
    files = bee("ManyBee", body, "FillHoney", "ManyHoney")
    test = {"description": "Makes them", "input": {"rank": 1}, "like": {"count": AT_ONCE}}
    files["bees/ManyBee/bee.js"] = files["bees/ManyBee/bee.js"].replace("{ records:", f"{{ count: {AT_ONCE}, records:")
    files["bees/ManyBee/tests.json"] = {"examples": [test]}
    many, children = step("many", "ManyBee", "${input}"), {"source": "${steps.many.records}", "wait": False}
    dances = {
        "ClickDance": dance(
            store("look", "find", {"where": {"text": "Note 0-7"}}),
            store("add", "add", {"record": {"text": "${input.text}", "room": "room 3"}}),
        ),
        "FillDance": dance(many, store("put", "put", {"records": "${steps.many.records}"}), input="FillHoney"),
        "ParkDance": dance(
            many, step("park", "WaitDance", multiplicity=children), input="ParkHoney", cascadeTermination=False
        ),
        "WaitDance": dance(
            step("wait", triggeredBy="GoHoney", match={"id": "${input.id}"}, from_="visitor", timeout=10**9),
            input="NoteHoney",
            startedBy=None,
        ),
    }
    records = {"type": "array", "items": {"$ref": "NoteHoney"}}
    honey = dict.fromkeys(("FillHoney", "ParkHoney"), shape("rank", rank=NUMBER))
    honey["ManyHoney"] = shape("records", count=NUMBER, records=records)
    feeds = {"notes": {"collection": "notes", "where": {"room": "room 3"}, "orderBy": "-added", "limit": 50}}
    return app_files(dances=dances, honey=honey, feeds=feeds, files=files)


def _growth(scratch):
    """The three apps are clicked in turn, so that a change in the machine's speed falls on all alike."""
    with Server(scratch, **UNLIMITED) as server:
        slugs = {name: server.publish(_busy_app()) for name in ("small", "records", "runs")}
        server.start()
        for name, records, runs in (("small", 1000, 0), ("records", 100_000, 0), ("runs", 1000, 10_000)):
            tab = Tab(server, slugs[name])
            for honey, count in (("FillHoney", records), ("ParkHoney", runs)):
                for batch in range(count // AT_ONCE):
                    assert tab.do(honey, rank=batch) is None
            tab.close()
        tabs = {name: (Tab(server, slug), Tab(server, slug)) for name, slug in slugs.items()}
        seconds = {name: [] for name in slugs}
        for _round in range(4):
            for name, pair in tabs.items():
                seconds[name] += time_clicks(*pair, "GoHoney", lambda n: {"id": "x", "text": str(n)}, CLICKS // 4)
    ms = {name: statistics.median(each) * 1000 for name, each in seconds.items()}
    return {
        "click_ms": {name: round(each, 2) for name, each in ms.items()},
        "records_ratio": round(ms["records"] / ms["small"], 2),
        "waiting_runs_ratio": round(ms["runs"] / ms["small"], 2),
    }


async def _time_fan_out(server, slug):
    """Seconds until the last viewer has each change."""
    sockets = [await dial(Tab(server, slug)) for _viewer in range(VIEWERS)]
    sender, seconds = Tab(server, slug), []
    for number in range(105):
        start = time.perf_counter()
        sent = sender.post("PostHoney", {"text": f"Message {number}."})
        for socket in sockets:
            assert f"Message {number}." in await socket.recv()
        seconds.append(time.perf_counter() - start)
        assert sender.reply_to(sent)["error"] is None
    return seconds[5:]


def _fan_out(scratch):
    with Server(scratch) as server:
        slug = server.publish(SAMPLES / "wall")
        return percentiles(asyncio.run(_time_fan_out(server.start(), slug)), "viewers_")


async def _use_every_app(server):
    sockets = []
    for number in range(APPS):
        tab = Tab(server, f"app-{number}")
        assert tab.do("TitleHoney", title="Buy milk") is None
        sockets.append(await dial(tab))
    return rss_mb(server.process)


def _many_apps(scratch):
    with Server(scratch) as server:
        environment = server.environment | {"WAGGLE_DATA": str(scratch)}
        subprocess.run(
            [sys.executable, "-m", "tests.benchmarks._many_apps", str(APPS)], cwd=ROOT, env=environment, check=True
        )
        return {"apps_rss_mb": asyncio.run(_use_every_app(server.start()))}


@contextmanager
def _meanwhile(act):
    stop = threading.Event()

    def repeat():
        while not stop.is_set():
            act()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
        assert thread.is_alive()
    finally:
        stop.set()
        thread.join()


def _greedy_app():
    files = bee("SpinBee", "while (payload.text === 'spin for ever') {} return {};")
    return app_files(
        dances={"SpinDance": dance(step("spin", "SpinBee"))}, files=files, honey={"NextHoney": shape(a=TEXT)}
    )


def _keeping_the_gate_busy(server):
    cookies = CookieJar()
    opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(cookies))
    opener.open(server.sign_in_link)
    headers = {"Content-Type": "application/json"}
    headers["X-CSRFToken"] = next(cookie.value for cookie in cookies if cookie.name == "csrftoken")

    def api(path, body=None):
        return json.load(
            opener.open(Request(f"{server.url}/api/v1/{path}", body and json.dumps(body).encode(), headers))
        )

    def hand_in():
        project = f"projects/{api('projects/', {'goal': 'A chat room'})['slug']}/"
        text = (ROOT / "apps/cli/recordings/chat/1-scout.txt").read_text("utf-8")
        answer = api(f"{project}answers/", {"card": api(f"{project}card/")["id"], "text": text})
        while api(f"{project}answers/{answer['id']}/")["status"] == "checking":
            time.sleep(0.5)

    return hand_in


def _neighbours(scratch):
    with Server(scratch) as server:
        wall, greedy = server.publish(SAMPLES / "wall"), server.publish(_greedy_app())
        ann, bob, glutton = Tab(server.start(), wall), Tab(server, wall), Tab(server, greedy)

        def p95():
            seconds = []
            for _burst in range(30):
                seconds += time_clicks(ann, bob, "PostHoney", lambda n: {"text": f"Message {n}"}, 30, warm_up=0)
                time.sleep(0.1)
            return percentiles(seconds)["p95_ms"]

        def burn():
            glutton.post("GoHoney", {"text": "spin for ever"})
            time.sleep(0.03)

        p95()
        figures = {"alone": p95()}
        # What any busy program costs on this machine, whatever Waggle does.
        with subprocess.Popen([sys.executable, "-c", "for _ in range(10**10): pass"]) as spinner:
            try:
                figures["another_program"] = p95()
            finally:
                spinner.kill()
        with _meanwhile(_keeping_the_gate_busy(server)):
            figures["gate"] = p95()
        with _meanwhile(burn):
            figures["neighbour"] = p95()
            # Its first minute's share can be spent at once. After that it is held to its rate.
            glutton.until(lambda: glutton.heard("notice"))
            figures["neighbour_at_quota"] = p95()
    return {
        "p95_ms": figures,
        "neighbour_ratio": round(max(figures["neighbour"], figures["neighbour_at_quota"]) / figures["alone"], 2),
        "gate_ratio": round(figures["gate"] / figures["alone"], 2),
    }


PARTS = (_growth, _fan_out, _many_apps, _neighbours)


def run(scratch):
    figures = {}
    for part in PARTS:
        (folder := scratch / part.__name__).mkdir()
        figures |= part(folder)
        print(figures, file=sys.stderr)
    return figures
