"""Runs one trial: a Honey, delivered in a state that an example reached, with the timers then run on."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random

from apps.formats.app import is_system_honey
from apps.formats.files import Json
from apps.gate.dances.metering import Tabs
from apps.gate.dances.rehearsal import (
    LISTENER,
    Place,
    Rehearsal,
    Take,
    effects_of,
    entries_of,
    fingerprint,
    places_in,
)
from apps.gate.world import saved
from apps.runtime.hive import Envelope, Hive
from apps.runtime.program import Program
from apps.runtime.storage import Commit, MemoryStorage, to_tab
from apps.runtime.traces import trace_of
from apps.runtime.values import token

_MOST_WAKINGS = 6
_MOST_WAKINGS_AT_ONCE = 200
_HORIZON = 400 * 86_400_000


@dataclass(frozen=True)
class Trial:
    take: Take
    user: Json
    honey: Json
    """None when only the clock moves."""
    now: int
    seed: int
    turn: int = 0
    """On the server: it is tried in the state that this turn of the example found."""
    tab: Json = None
    """In a browser: the page state and feeds."""

    @property
    def envelope(self) -> Envelope:
        if is_system_honey(self.honey["type"]):
            return Envelope(self.honey, self.user)
        return Envelope(self.honey, self.user, to_tab(self.user["id"], "trial"), 1)

    def carrying(self, payload: Json) -> "Trial":
        return replace(self, honey=self.honey | {"payload": payload})


@dataclass
class Outcome:
    traces: list[Json] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)
    effects: list[Json] = field(default_factory=list)
    """What it did to records and said to people, and when."""
    state: MemoryStorage | None = None
    """The server just after the Honey, before any timer."""
    restless: bool = False
    """Its timers kept going off without any time passing."""
    cost: int = 0

    @cached_property
    def places(self) -> set[Place]:
        return places_in(entries_of(self.traces))

    @cached_property
    def shape(self) -> str:
        """The same for outcomes that took the same steps and did as much."""
        steps = [[entry.get("step"), entry.get("code")] for entry in entries_of(self.traces)]
        return token([steps, len(self.effects)])

    @cached_property
    def outward(self) -> str:
        return fingerprint(self.effects)


def work(program: Program, state: MemoryStorage, envelope: Envelope | None, now: int, random: Random) -> Commit:
    """One turn of the server. With no envelope it wakes the timers that are due."""
    hive = Hive(program, state, counter=state.counter, entropy=random.randbytes)
    if envelope:
        hive.deliver(envelope, now)
    else:
        hive.wake(now, 100)
    return hive.commit()


def on_server(program: Program, state: MemoryStorage, trial: Trial) -> Outcome:
    """Delivers the Honey, and then runs the clock on. Each schedule goes off once."""
    outcome, random = Outcome(state=state), Random(trial.seed)

    def turn(before: MemoryStorage, envelope: Envelope | None, now: int) -> MemoryStorage:
        commit = work(program, before, envelope, now, random)
        outcome.commits.append(commit)
        outcome.traces += commit.traces
        outcome.effects += [[now, each] for each in effects_of(commit)]
        runs = {number: None if run and "schedule" in run.state else run for number, run in commit.runs.items()}
        return saved(before, replace(commit, runs=runs))

    if trial.honey:
        outcome.state = state = turn(state, trial.envelope, trial.now)
    clock = _Clock(trial.now, outcome)
    while clock.moves_to(next((run.due for run in state.runs_due(trial.now + _HORIZON, 1)), None)):
        state = turn(state, None, clock.now)
    return outcome


def in_browser(tabs: Tabs, trial: Trial) -> Outcome:
    outcome, state = Outcome(), None
    clock, page = _Clock(trial.now, outcome), trial.tab["page"]
    events = [*([{"kind": "page", "page": page}] if page else []), {"kind": "honey", "honey": trial.honey}]
    while True:
        request = {"state": state, "user": trial.user, "feeds": trial.tab["feeds"], "events": events}
        reply = tabs.call("tab", now=clock.now, seed=trial.seed, **request)
        ours = [each for each in reply["outcomes"] if not each["dance"].startswith(LISTENER)]
        outcome.traces += [trace_of(each["dance"], "tab", clock.now, None, each) for each in ours]
        state, events = reply["state"], [{"kind": "clock"}]
        said = [*reply["notices"], *(frame["honey"] for frame in reply["frames"] if frame["type"] == "honey")]
        if said or state["page"] != page:
            outcome.effects.append([clock.now, said, page := state["page"]])
        if not clock.moves_to(reply["due"]):
            return outcome


class _Clock:
    """Goes from one timer to the next, a few times."""

    def __init__(self, now: int, outcome: Outcome) -> None:
        self.now, self._outcome = now, outcome
        self._moves = self._standstills = 0

    def moves_to(self, due: int | None) -> bool:
        if due is None:
            return False
        if due > self.now:
            self.now, self._moves, self._standstills = int(due), self._moves + 1, 0
            return self._moves <= _MOST_WAKINGS
        self._standstills += 1
        self._outcome.restless = self._standstills > _MOST_WAKINGS_AT_ONCE
        return not self._outcome.restless


def run(rehearsal: Rehearsal, trial: Trial) -> Outcome:
    began = rehearsal.budget.spent
    if trial.tab:
        outcome = in_browser(rehearsal.browser, trial)
    else:
        outcome = on_server(rehearsal.program, trial.take.states[trial.turn], trial)
    outcome.cost = rehearsal.budget.spent - began
    return outcome
