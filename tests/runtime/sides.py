"""The server's Hive and a browser's behind one interface, so that one test runs on both.

What a Dance does is seen through `say`, which sends a Honey to the other side and so is undone like any write.
"""

import json

from apps.formats.app import App
from apps.formats.compiler import browser_bundle
from apps.gate.stages import check_format
from apps.runtime.hive import Envelope
from apps.runtime.storage import to_tab
from apps.runtime.traces import trace_of
from apps.sandbox.guest import Guest
from tests.apps import END, TEXT, app_files, dance, shape, step
from tests.runtime.server import ANN, Server

_ACROSS = "the other side"


def say(name, text=None, **fields):
    honey = {"type": "SaidHoney", "payload": {"text": text or name}}
    return step(name, "hive.send", {"to": _ACROSS, "honey": honey}, **fields)


def last(name, text=None, **fields):
    return say(name, text, onSuccess=END, **fields)


def wait(name, text=None, **fields):
    """Waits for the NextHoney whose text is this step's name."""
    return step(name, triggeredBy="NextHoney", match={"text": text or name}, **{"from_": "visitor"} | fields)


def sleep(name, ms, **fields):
    return step(name, "clock.wait", {"ms": ms}, **fields)


def fail(name="fail", **fields):
    return step(name, "dance.fail", {"code": "broken", "message": "It broke."}, **{"onSuccess": END} | fields)


def clean_up(text="cleaned", **fields):
    return say("tidy", text, triggeredBy="__Terminate__", **{"onSuccess": END} | fields)


def child(*steps, **fields):
    return dance(*steps, **{"input": "ItemHoney", "startedBy": None} | fields)


def _parts(side, main, files, honey, dances):
    to = {"server": "everyone", "browser": "server"}[side]
    dances = {name: each | {"runsOn": side} for name, each in ({"MainDance": main} | dances).items()}
    parts = {
        "dances": json.loads(json.dumps(dances).replace(_ACROSS, to)),
        "honey": {name: shape(text=TEXT) for name in ("SaidHoney", "ItemHoney", "StopHoney")} | dict(honey),
    }
    plan = json.loads(app_files(**parts)["plan.json"]) | {"permissions": ["queen-bee"]}
    return parts | {"files": {"plan.json": plan} | dict(files)}


class ServerSide(Server):
    def __init__(self, main, *, files=(), honey=(), access=None, **dances):
        parts = _parts("server", main, files, honey, dances)
        if access:
            parts["files"]["plan.json"]["data"]["notes"] |= access
        super().__init__(**parts)

    def send(self, honey="GoHoney", by=ANN, languages=(), **payload):
        envelope = Envelope({"type": honey, "payload": payload}, by, to_tab(by["id"], "tab"), 1, list(languages))
        self.work(lambda hive: hive.deliver(envelope, self.now))
        return self.sent("reply")[-1][1]["error"]

    def next(self, text, by=ANN):
        return self.send("NextHoney", by, text=text)

    @property
    def said(self):
        return [message.body["honey"]["payload"]["text"] for message in self.sent("honey")]

    @property
    def runs(self):
        return [run.state for run in self.storage.runs.values()]


class BrowserSide:
    def __init__(self, main, *, files=(), honey=(), **dances):
        app = App.parse(app_files(**_parts("browser", main, files, honey, dances)))
        assert check_format(app) == []
        self._guest = Guest(browser_bundle(app) | {"testing": True})
        self._reply = {"state": None, "due": None}
        self.now, self.said, self.traces = 0, [], []

    def _handle(self, languages=(), **event):
        request = {"state": self._reply["state"], "user": ANN, "feeds": {}, "events": [event], "languages": languages}
        self._reply = reply = self._guest.call("tab", now=self.now, seed=len(self.traces), **request)
        self.said += [frame["honey"]["payload"]["text"] for frame in reply["frames"] if frame["type"] == "honey"]
        self.traces += [trace_of(each["dance"], event["kind"], self.now, None, each) for each in reply["outcomes"]]
        return next((notice["message"] for notice in reply["notices"]), None)

    def send(self, honey="GoHoney", by=ANN, languages=(), **payload):
        return self._handle(languages, kind="honey", honey={"type": honey, "payload": payload}, user=by)

    def next(self, text, by=ANN):
        return self.send("NextHoney", by, text=text)

    def wait(self, ms):
        end = self.now + ms
        while self._reply["due"] is not None and self._reply["due"] <= end:
            self.now = self._reply["due"]
            self._handle(kind="clock")
        self.now = end

    @property
    def runs(self):
        return self._reply["state"]["runs"]
