"""Runs one Dance on a scenario's Honey, with mocks in place of some of its Bees, and compares the trace.

The Dance runs on the real kernel and Hive of its side, from the seed records. Unless the scenario has `given`, it runs
as the owner, at the time when examples start, with the initial page state and empty feeds.
"""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import NamedTuple, Protocol

from apps.formats.app import App, side_of
from apps.formats.compiler import Bundle, browser_bundle, server_bundle
from apps.formats.examples import start_time
from apps.formats.files import Json
from apps.gate.mocks import Mocks
from apps.gate.results import Check, shown
from apps.runtime.hive import Envelope, Hive
from apps.runtime.program import Program
from apps.runtime.storage import MemoryStorage
from apps.runtime.traces import trace_of
from apps.runtime.values import token
from apps.sandbox.guest import Guest, KernelFault
from apps.wording import _

_OWNER = {"id": "owner", "name": "Owner", "role": "owner"}
_MOST_TIMERS = 2000

Loader = Callable[[Bundle], Guest]


class _Side(Protocol):
    traces: list[Json]

    def send(self, honey: Json, now: int, start: str | None) -> None: ...

    def stop(self, now: int) -> None: ...

    def due(self) -> int | None: ...

    def wake(self, now: int) -> None: ...


class _Server:
    def __init__(self, app: App, mocks: Mocks, given: Json, load: Loader) -> None:
        self._program, self._mocks = Program(mocks.installed(server_bundle(app)), load=load), mocks
        self._user = given["user"]
        self._storage, self._random = MemoryStorage(), Random(0)
        self.traces: list[Json] = []
        for collection in app.collections:
            self._work(partial(Hive.plant, collection=collection))

    def _work(self, act: Callable[[Hive], None]) -> None:
        storage = self._storage
        hive = Hive(self._program, storage, counter=storage.counter, entropy=self._random.randbytes, mocks=self._mocks)
        act(hive)
        storage.save(commit := hive.commit())
        self.traces += commit.traces

    def send(self, honey: Json, now: int, start: str | None) -> None:
        envelope = Envelope(honey, self._user)
        self._work(lambda hive: hive.start(start, envelope, now) if start else hive.deliver(envelope, now))

    def stop(self, now: int) -> None:
        for run in [run for run in self._storage.runs.values() if run.state["id"] == self.traces[0]["run"]]:
            self._work(partial(Hive.terminate, run=run, reason="scenario", now=now, for_good=False))

    def due(self) -> int | None:
        return next((run.due for run in self._storage.runs_due(2**62, 1)), None)

    def wake(self, now: int) -> None:
        self._work(lambda hive: hive.wake(now, 100))


class _Browser:
    def __init__(self, app: App, mocks: Mocks, given: Json, load: Loader) -> None:
        bundle = mocks.installed(browser_bundle(app))
        if "page" in bundle and "page" in given:
            bundle["page"] = bundle["page"] | {"initial": given["page"]}
        self._guest, self._mocks, self._user = load(bundle), mocks, given["user"]
        self._feeds: Json = {name: [] for name in app.config.get("feeds", {})} | given.get("feeds", {})
        self._reply: Json = {"state": None, "due": None}
        self.traces: list[Json] = []

    def _handle(self, now: int, **event: Json) -> None:
        request = {"state": self._reply["state"], "user": self._user, "feeds": self._feeds, "events": [event]}
        self._reply = self._guest.call("tab", now=now, host=self._mocks, **request)
        self.traces += [trace_of(each["dance"], event["kind"], now, None, each) for each in self._reply["outcomes"]]

    def send(self, honey: Json, now: int, start: str | None) -> None:
        self._handle(now, kind="start" if start else "honey", dance=start, honey=honey)

    def stop(self, now: int) -> None:
        self._handle(now, kind="stop", id=self.traces[0]["run"])

    def due(self) -> int | None:
        return self._reply["due"] and int(self._reply["due"])

    def wake(self, now: int) -> None:
        self._handle(now, kind="clock")


class _Performance:
    def __init__(self, app: App, name: str, side: _Side, now: int) -> None:
        self._app, self._name, self._side = app, name, side
        self._now, self._timers = now, 0

    def play(self, inputs: list[Json], expected: Json) -> None:
        dance = self._app.dances[self._name]
        if "input" not in dance or ("schedule" in dance and all(item.get("type") != dance["input"] for item in inputs)):
            self._side.send(None, self._now, self._name)
        for item in inputs:
            end = self._now + item.get("delayMs", 0)
            while self._tick(end):
                pass
            self._now = end
            if item.get("type") == "__Terminate__" and self._side.traces:
                self._side.stop(end)
            elif "type" in item:
                self._side.send({"type": item["type"], "payload": item.get("payload", {})}, end, None)
        # Time runs on for as long as the trace is on its way to the one expected.
        wanted = expected.get("stepIds", [])
        while len(steps := self.step_ids()) < len(wanted) and steps == wanted[: len(steps)] and self._tick(2**62):
            pass

    def _tick(self, end: int) -> bool:
        due = self._side.due()
        if due is None or due > end or self._timers >= _MOST_TIMERS:
            return False
        self._now, self._timers = max(self._now, due), self._timers + 1
        self._side.wake(self._now)
        return True

    def _entries(self, key: str) -> list[Json]:
        return [entry for trace in self._side.traces for entry in trace["steps"] if key in entry]

    def step_ids(self) -> list[str]:
        """A step counts when it is entered or tried again."""
        ours = [entry for entry in self._entries("step") if entry["dance"] == self._name]
        return [entry["step"] for entry in ours if "resumed" not in entry]

    def _children(self, key: str) -> list[Json]:
        entries = [entry for entry in self._entries(key) if entry["dance"] != self._name]
        return [
            {
                "danceName": entry["dance"],
                "instanceId": entry[key],
                "input": {"type": self._app.dances[entry["dance"]].get("input"), "payload": entry.get("input")},
            }
            for entry in entries
        ]

    def _by_file_name(self, child: Json) -> Json:
        return child | {"danceName": self._app.pinned({"name": child["danceName"]})} if "danceName" in child else child

    def differences(self, expected: Json, *, repeated: bool) -> Iterator[str]:
        last: Json = next((trace for trace in reversed(self._side.traces) if trace["dance"] == self._name), {})
        output = {"type": self._app.dances[self._name].get("output"), "payload": last.get("output")}
        found: dict[str, Json] = {
            "stepIds": self.step_ids(),
            "subDanceInstanceCreations": self._children("opens"),
            "subDanceInstanceTerminations": self._children("ends"),
            "outputHoney": output | ({} if output["type"] else {"type": expected.get("outputHoney", {}).get("type")}),
            "status": last.get("status"),
            "error": last.get("code"),
        }
        if repeated and expected.get("stepIds") == list(dict.fromkeys(found["stepIds"])):
            found["stepIds"] = expected["stepIds"]
        for key, wanted in expected.items():
            got = found[key]
            if key.startswith("subDance") and len(got) == len(wanted):
                wanted = [self._by_file_name(each) for each in wanted]
                got = [{field: child[field] for field in each} for child, each in zip(got, wanted, strict=True)]
            if token(got) != token(wanted):
                yield _(
                    "It expects %(key)s %(wanted)s, but got %(got)s.", key=key, wanted=shown(wanted), got=shown(got)
                )

    def faults(self) -> list[str]:
        traces = self._side.traces
        return list(dict.fromkeys(each["detail"] for each in [*traces, *self._entries("detail")] if "detail" in each))

    def unmocked(self) -> list[str]:
        return [entry["step"] for entry in self._entries("code") if entry["code"] == "no_mock"]


class Performed(NamedTuple):
    check: Check
    traces: list[Json]


def check_scenario(app: App, name: str, scenario: Json) -> Check:
    return perform(app, name, scenario).check


def perform(app: App, name: str, scenario: Json, load: Loader = Guest) -> Performed:
    dance, inputs, expected = app.dances[name], scenario.get("inputSequence", []), scenario["expectedTrace"]
    mocks = Mocks(app, scenario.get("mockBeeResponses", {}))
    unused = sorted(scenario.get("mockBeeResponses", {}).keys() - mocks.keys.values())
    given = {"now": start_time({}), "user": _OWNER} | scenario.get("given", {})
    try:
        side = (_Browser if side_of(dance) == "browser" else _Server)(app, mocks, given, load)
        performance = _Performance(app, name, side, int(given["now"]))
        performance.play(inputs, expected)
    except KernelFault as fault:
        return Performed(Check("scenario", name, False, f"“{scenario['description']}”: {fault}"), [])
    repeated = sum(item.get("type") == dance.get("input") for item in inputs) > 1
    causes = list(performance.differences(expected, repeated=repeated))
    causes += performance.faults() if causes else []
    causes += [_("Step “%(step)s” has no code and no mock. Add a mock.", step=step) for step in performance.unmocked()]
    causes += [_("No step calls the mock “%(mock)s”. Correct its name.", mock=key) for key in unused if causes]
    message = " ".join([f"“{scenario['description']}”", *causes])
    return Performed(Check("scenario", name, not causes, message), side.traces)
