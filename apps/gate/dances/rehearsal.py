"""Plays the examples again with everything traced, and keeps each state that they passed through."""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate

from apps.formats.app import App, Step
from apps.formats.capabilities.base import is_supplied
from apps.formats.compiler import Bundle
from apps.formats.files import Json
from apps.gate.dances.metering import Budget, Exhausted, MeteredGuest, TabCall, Tabs
from apps.gate.examples import Played, Production, play_example
from apps.gate.world import Turn, saved
from apps.runtime.program import Program
from apps.runtime.storage import Commit, Entries, MemoryStorage, Row

Place = tuple[str, str]
"""A Dance and one of its steps."""

LISTENER = "listener:"
"""Begins the name of each Dance that is added to the browser side only to report the Honey that passes there."""

_MOST_WORK = 60_000
_MOST_TURNS = 5000
_RANDOM_ID = re.compile(r"\b(?:[0-9a-f]{24}|[0-9a-f]{16})\b")


def fingerprint(value: Json) -> str:
    """The same text for values that differ only in which random ids they were dealt."""
    numbers: dict[str, int] = {}
    return _RANDOM_ID.sub(
        lambda found: f"#{numbers.setdefault(found[0], len(numbers))}", json.dumps(value, sort_keys=True)
    )


def effects_of(commit: Commit) -> list[Json]:
    """What a commit does to records and says to people. Which of a person's tabs hears it is left out."""
    changes = [
        [each.collection, each.before and each.before.data, each.after and each.after.data] for each in commit.changes
    ]
    return changes + [[to.split(":")[:2], body] for to, body in commit.messages]


class _Snapshot(MemoryStorage):
    def scan(self, collection: str, among: Entries | None, *, newest_first: bool) -> list[Row]:
        """The examples have already tested the indexes, and in memory it is quicker to do without them."""
        return super().scan(collection, None, newest_first=newest_first)


def _contents(storage: MemoryStorage) -> Json:
    rows = {name: list(rows.values()) for name, rows in storage.rows.items()}
    return [rows, [run.state for run in storage.runs.values()]]


def _digest(value: Json) -> str:
    return hashlib.sha256(fingerprint(value).encode()).hexdigest()


def steps_by_place(app: App) -> dict[Place, Step]:
    return {(name, step["id"]): step for name, dance in app.dances.items() for step in dance["steps"]}


def places_in(entries: Iterable[Json]) -> set[Place]:
    return {(entry["dance"], entry["step"]) for entry in entries if "step" in entry}


def entries_of(traces: Iterable[Json]) -> list[Json]:
    return [entry for trace in traces for entry in trace["steps"]]


@dataclass(eq=False)
class Take:
    """One example, played once."""

    name: str
    played: Played
    calls: list[TabCall]
    cost: int

    @property
    def turns(self) -> list[Turn]:
        return self.played.world.turns

    @cached_property
    def states(self) -> list[MemoryStorage]:
        """The server as each turn found it, and then as the last one left it."""
        empty: MemoryStorage = _Snapshot()
        return list(accumulate((turn.commit for turn in self.turns), saved, initial=empty))

    @cached_property
    def situations(self) -> list[str]:
        """For each turn, a text that turns of other examples share if the same thing happens in the same state."""
        return [
            _digest([turn.now, turn.envelope and [turn.envelope.honey, turn.envelope.user], _contents(state)])
            for turn, state in zip(self.turns, self.states, strict=False)
        ]

    @cached_property
    def places_by_turn(self) -> list[set[Place]]:
        return [places_in(entries_of(turn.commit.traces)) for turn in self.turns]

    @cached_property
    def entries(self) -> list[Json]:
        """Those of every trace, on both sides."""
        outcomes = (outcome for call in self.calls for outcome in call.reply["outcomes"])
        return entries_of(self.played.world.traces) + [entry for outcome in outcomes for entry in outcome["trace"]]

    @cached_property
    def places(self) -> set[Place]:
        return places_in(self.entries)

    @cached_property
    def outlooks(self) -> list[tuple[Json, Json]]:
        """Each person, with each page state for which they asked for feeds."""
        asked = [(call.request["user"], call.reply["state"]["watching"]) for call in self.calls]
        return list({json.dumps(each): each for each in asked}.values())

    @cached_property
    def outward(self) -> str:
        """All that happened to records and in people's browsers, however many steps it took."""
        seen = [[turn.now, effects] for turn in self.turns if (effects := effects_of(turn.commit))]
        standing: dict[str, Json] = {}
        for now, request, reply in self.calls:
            person, shown = request["user"]["id"], [request["feeds"], reply["state"]["page"]]
            if standing.get(person) != shown or reply["notices"]:
                seen.append([now, person, shown, reply["notices"]])
            standing[person] = shown
        return fingerprint(seen)


def _logging(bundle: Bundle, log: str) -> Bundle:
    """The Dances that Waggle supplies are not on trial."""
    dances = {name: dance | {"log": "none" if is_supplied(name) else log} for name, dance in bundle["dances"].items()}
    return bundle | {"dances": dances}


def _listener(honey: str) -> Json:
    return {"input": honey, "entry": "hear", "steps": {"hear": {}}}


class Rehearsal:
    def __init__(self, production: Production) -> None:
        self.app: App = production.app
        passing = {name: played.world for name, played in production.examples.items() if played.check.passed}
        worlds = {name: world for name, world in passing.items() if len(world.turns) <= _MOST_TURNS}
        self.budget = Budget(records=max((world.storage.counter for world in worlds.values()), default=0))
        self.load = partial(MeteredGuest, budget=self.budget)
        self.program = self.server_for(production.program.bundle)
        self.browser_bundle = production.browser_bundle
        self.browser = self.browser_for(self.browser_bundle)
        self.takes: list[Take] = []
        """The shortest first."""
        detailed = Program(_logging(production.program.bundle, "detail") | {"testing": True}, load=self.load)
        with suppress(Exhausted), self.budget.at_most(_MOST_WORK):
            for name in sorted(worlds, key=lambda name: len(worlds[name].turns)):
                if (take := self.play(name, detailed, self.browser)).played.check.passed:
                    self.takes.append(take)
        self.is_whole = len(self.takes) == len(passing)
        """False when some examples were too long to play again."""

    def server_for(self, bundle: Bundle) -> Program:
        """It is loaded at once, so that loading is never taken for the cost of a run."""
        program = Program(_logging(bundle, "summary"), load=self.load)
        _loaded = program.guest
        return program

    def browser_for(self, bundle: Bundle) -> Tabs:
        """A tab does not say which Honey moved a Dance. Each listener runs after those that take the same Honey."""
        taken = [dance.get("input") for dance in self.browser_bundle["dances"].values()]
        steps = (step for dance in self.browser_bundle["dances"].values() for step in dance["steps"].values())
        taken += [honey for step in steps for honey in step.get("triggeredBy", step.get("bee", {}).get("receives", []))]
        listeners = {f"{LISTENER}{honey}": _listener(honey) for honey in taken if honey}
        dances = _logging(bundle, "detail")["dances"] | listeners
        return Tabs(bundle | {"dances": dances, "testing": True}, self.budget)

    def play(self, name: str, program: Program, browser: Tabs) -> Take:
        began, browser.calls = self.budget.spent, []
        played = play_example(program, browser, name, self.app.all("example")[name])
        calls, browser.calls = browser.calls, []
        # Feeds search the store too.
        self.budget.spend(self.budget.lookup * len(played.world.turns))
        return Take(name, played, calls, self.budget.spent - began)
