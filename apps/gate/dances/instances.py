"""Picks each instance of a Dance out of an example's traces: what it was sent, and which steps it took."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from apps.formats.app import App
from apps.formats.files import Json
from apps.gate.dances.rehearsal import LISTENER, Take


class Segment(NamedTuple):
    run: tuple[str, str]
    """The side or the person's tab that holds the run, and its id there."""
    dance: str
    given: Json
    """The time and the person, and in a browser the page state and feeds."""
    honey: Json
    """What started or moved it, if not the clock."""
    outcome: Json


@dataclass(eq=False)
class Instance:
    dance: str
    given: Json
    input: Json
    parent: "Instance | None" = None
    name: str | None = None
    later: list[tuple[int, Json]] = field(default_factory=list)
    """Each time at which it moved again, with the Honey that moved it or None."""
    entries: list[Json] = field(default_factory=list)
    """Its own and its children's."""
    ending: Json = field(default_factory=dict)
    """Its `status`, and any `error` or `output`."""

    @property
    def own_steps(self) -> list[Json]:
        return [entry for entry in self.entries if "step" in entry and entry["dance"] == self.dance]

    def and_above(self) -> Iterator["Instance"]:
        yield self
        if self.parent:
            yield from self.parent.and_above()


def _server_segments(take: Take) -> Iterator[Segment]:
    for trace in (trace for trace in take.played.world.traces if trace["run"] and "replay" in trace):
        request = trace["replay"]["request"]
        user = request["people"].get(request.get("by"), {}).get("user")
        given = {"now": trace["at"]} | ({"user": user} if user else {})
        yield Segment(("server", trace["run"]), trace["dance"], given, request.get("honey"), trace["replay"]["outcome"])


def browser_segments(app: App, take: Take) -> Iterator[Segment]:
    for now, request, reply in take.calls:
        given = {"now": now, "user": request["user"], "feeds": dict(sorted(request["feeds"].items()))}
        given["page"] = (request["state"] or reply["state"])["page"]
        heard, segments = None, []
        for outcome in reversed([each for each in reply["outcomes"] if each["trace"]]):
            if outcome["dance"].startswith(LISTENER):
                heard = {"type": outcome["dance"].removeprefix(LISTENER), "payload": outcome["output"]}
                continue
            honey = heard if heard and _took(app, outcome["trace"][0], heard["type"]) else None
            segments.append(Segment((request["user"]["id"], outcome["id"]), outcome["dance"], given, honey, outcome))
        yield from reversed(segments)


def _took(app: App, first: Json, honey: str) -> bool:
    """Whether a segment that began with this entry can have been set off by this type of Honey."""
    dance = app.dances[first["dance"]]
    if not first.get("resumed"):
        return "step" in first and dance.get("input") == honey
    step = next(step for step in dance["steps"] if step["id"] == first["step"])
    return honey in app.received_by(step) and first.get("code") != "timeout"


def _waiting_names(frame: Json) -> Iterator[str]:
    yield frame.get("claim", frame["id"])
    for branch in frame["branches"]:
        for child in branch.get("brood", {}).get("running", []):
            yield from _waiting_names(child)


class _Follower:
    """A trace names a step's Dance and depth but not its instance, which is taken to be the newest one there."""

    def __init__(self, app: App) -> None:
        self._app = app
        self.instances: list[Instance] = []
        self._live: dict[tuple[str, str], dict[tuple[str, int], Instance]] = {}

    def follow(self, segment: Segment) -> None:
        outcome, first = segment.outcome, segment.outcome["trace"][0]
        if first.get("depth") == 0 and "step" in first and not first.get("resumed") and segment.run not in self._live:
            root = Instance(segment.dance, segment.given, segment.honey and segment.honey["payload"])
            self.instances.append(root)
            self._live[segment.run] = {(segment.dance, 0): root}
            moved = self._share_out(segment, {root: None})
        elif segment.run in self._live:
            moved = self._share_out(segment, {})
        else:
            return
        spawned = [effect["run"] for effect in outcome["effects"] if effect["kind"] == "spawn"]
        waiting = {name for run in filter(None, [outcome.get("run"), *spawned]) for name in _waiting_names(run["root"])}
        live = self._live.pop(segment.run)
        root = next(iter(live.values()))
        for instance in moved:
            instance.ending = _root_ending(outcome) if instance is root else _child_ending(instance, waiting)
        if outcome["status"] == "waiting":
            self._live[segment.run] = {at: each for at, each in live.items() if each is root or each.name in waiting}
        for run in spawned:
            if child := next((each for each in moved if each.name == run["instance"]), None):
                inside = {at: each for at, each in live.items() if child in each.and_above()}
                self._live[segment.run[0], run["id"]] = {(child.dance, run["root"]["depth"]): child} | inside
                child.parent = None

    def _share_out(self, segment: Segment, moved: dict[Instance, None]) -> list[Instance]:
        live = self._live[segment.run]
        latest: dict[int, Instance] = {}
        for entry in segment.outcome["trace"]:
            at = entry["dance"], entry["depth"]
            if "opens" in entry:
                live[at] = Instance(at[0], segment.given, entry.get("input"), latest.get(at[1] - 1), entry["opens"])
                self.instances.append(live[at])
                moved[live[at]] = None
            if at not in live:
                continue
            latest[at[1]] = live[at]
            for instance in live[at].and_above():
                if instance not in moved:
                    instance.later.append((segment.given["now"], self._cause(instance, segment)))
                    moved[instance] = None
                instance.entries.append(entry)
        return list(moved)

    def _cause(self, instance: Instance, segment: Segment) -> Json:
        """A Dance's own timeout ends it too, but that needs only the clock."""
        ended = any("ends" in entry and entry["dance"] == instance.dance for entry in segment.outcome["trace"])
        age = segment.given["now"] - instance.given["now"]
        if not ended or age == self._app.dances[instance.dance].get("timeout"):
            return segment.honey
        return {"type": "__Terminate__"}


def _root_ending(outcome: Json) -> Json:
    error = outcome.get("error") or {}
    return {
        "status": outcome["status"],
        "error": error.get("code"),
        "message": error.get("message"),
        "output": outcome.get("output"),
    }


def _child_ending(child: Instance, waiting: set[str]) -> Json:
    last: Json = next(reversed(child.own_steps), {})
    if any("ends" in entry and entry["dance"] == child.dance for entry in child.entries):
        return {"status": "terminated"}
    if child.name in waiting or last.get("waits"):
        return {"status": "waiting"}
    return {"status": "failed", "error": last["code"]} if "code" in last else {"status": "done"}


def instances_in(app: App, take: Take) -> list[Instance]:
    follower = _Follower(app)
    for segment in [*_server_segments(take), *browser_segments(app, take)]:
        if segment.outcome["trace"]:
            follower.follow(segment)
    return follower.instances
