"""An app in which every Honey leaves two marks, the clients that load it, and the audit of what is left.

A mark is a record under a fresh id and one more on a counter, so a Honey that ran twice or not at all cannot hide.
"""

import json
import random
import threading
import time
from collections import Counter

from websockets.exceptions import WebSocketException

from apps.runtime.feeds import patched
from tests.apps import NUMBER, TEXT, app_files, bee, dance, shape, step, store
from tests.server import Tab

TIMER_MS = 400
_ONE_IN_WAITS = 5
_UNANSWERED = 8


def _mark(prefix, text):
    counter = {"collection": "seats", "id": "counter"}
    return [
        store(f"{prefix}Keep", "add", {"record": {"text": text, "room": "${input.room}"}}),
        step(f"{prefix}Read", "store.get", counter),
        step(f"{prefix}Add", "AddOneBee", {"rank": f"${{steps.{prefix}Read.record.rank}}"}),
        step(f"{prefix}Write", "store.update", counter | {"set": {"rank": f"${{steps.{prefix}Add.rank}}"}}),
    ]


def ledger_with(**dances):
    now, later = _mark("now", "${input.text}"), _mark("later", "${input.text} later")
    example = {"description": "Adds one", "input": {"rank": 1}, "output": {"rank": 2}}
    return app_files(
        dances={
            "MarkDance": dance(*now, input="MarkHoney"),
            "WaitDance": dance(*now, step("wait", "clock.wait", {"ms": TIMER_MS}), *later, input="WaitHoney"),
            **dances,
        },
        honey=dict.fromkeys(["MarkHoney", "WaitHoney"], shape("text", "room", text=TEXT, room=TEXT))
        | {"CountHoney": shape("rank", rank=NUMBER)},
        page=(shape("room", room=TEXT), {"room": ""}),
        feeds={
            "notes": {"collection": "notes", "where": {"room": "${page.room}"}, "limit": 5000},
            "counter": {"collection": "seats"},
        },
        files=bee("AddOneBee", "return { rank: payload.rank + 1 };", "CountHoney", "CountHoney")
        | {"bees/AddOneBee/tests.json": {"examples": [example]}, "seed/seats.json": [{"id": "counter", "rank": 0}]},
    )


LEDGER = ledger_with()


class Client(threading.Thread):
    """Behaves as static/hive/connection.js does: only after a drop does it send again what has had no reply."""

    def __init__(self, servers, slug):
        super().__init__(daemon=True)
        self.servers, self.slug = servers, slug
        self.tab = Tab(servers[0], slug, page={"room": ""})
        self.tab.close()
        self.allowed = 0
        """How many Honey it should have sent in all."""
        self.unanswered, self.acknowledged, self.refusals = {}, [], []
        self.counter, self.resent, self.stopped = [], 0, False

    @property
    def expected(self):
        """The marks that its acknowledged Honey must leave."""
        waited = [honey for honey in self.acknowledged if honey["type"] == "WaitHoney"]
        return [honey["payload"]["text"] for honey in self.acknowledged] + [
            f"{honey['payload']['text']} later" for honey in waited
        ]

    def run(self):
        while not self.stopped:
            # As if behind a load balancer.
            self.tab.server = random.choice(self.servers)
            try:
                with self.tab.dial(close_timeout=0.1) as self.tab.socket:
                    self._converse()
            except (OSError, WebSocketException):
                time.sleep(random.uniform(0.1, 0.4))

    def _converse(self):
        tab = self.tab
        tab.send(type="open", tab=tab.id, since=tab.since, release=tab.setup["release"], user=tab.user["id"])
        tab.send(type="page", page=tab.page, asked=1)
        for number, honey in self.unanswered.items():
            tab.send(type="honey", id=number, honey=honey)
            self.resent += 1
        while not self.stopped:
            while tab.sent < self.allowed and len(self.unanswered) < _UNANSWERED:
                tab.sent += 1
                kind = "MarkHoney" if tab.sent % _ONE_IN_WAITS else "WaitHoney"
                self.unanswered[tab.sent] = {"type": kind, "payload": {"text": str(tab.sent), "room": tab.id}}
                tab.send(type="honey", id=tab.sent, honey=self.unanswered[tab.sent])
            try:
                self._receive(json.loads(tab.socket.recv(0.05)))
            except TimeoutError:
                continue

    def _receive(self, update):
        self.tab.since = update.get("version", self.tab.since)
        if "counter" in update["feeds"]:
            self.counter = patched(self.counter, update["feeds"]["counter"])
        for message in update["messages"]:
            if message["kind"] == "reply" and (honey := self.unanswered.pop(message["id"], None)):
                if message["error"]:
                    self.refusals.append(message["error"])
                else:
                    self.acknowledged.append(honey)


def audit(server, clients):
    """Reads every app afresh. `lost` and `duplicated` count records, plus any steps by which a counter disagrees."""
    lost = duplicated = stale = 0
    for slug in {client.slug for client in clients}:
        reader, records = Tab(server, slug, page={"room": ""}), 0
        ours = [client for client in clients if client.slug == slug]
        for client in ours:
            reader.watch({"room": client.tab.id})
            found, expected = Counter(reader.texts()), Counter(client.expected)
            lost, duplicated = lost + (expected - found).total(), duplicated + (found - expected).total()
            records += found.total()
        counted = reader.feeds["counter"][0]["rank"]
        lost, duplicated = lost + max(records - counted, 0), duplicated + max(counted - records, 0)
        stale += sum(client.counter != reader.feeds["counter"] for client in ours)
        reader.close()
    return {"lost": lost, "duplicated": duplicated, "stale_tabs": stale}
