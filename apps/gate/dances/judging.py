"""Decides of one mutant whether the examples notice it and, if not, whether anything tells it from the original.

Playing an example is dear. So the server's turns are first repeated alone, or a feed is first worked out alone, and an
example is played only if that shows a difference.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from itertools import zip_longest
from random import Random
from typing import NamedTuple

from apps.formats.app import App, side_of
from apps.formats.check_dances import dance_problems
from apps.formats.compiler import browser_bundle, server_bundle
from apps.formats.files import Json
from apps.formats.flow import children, reach
from apps.gate.dances.invariants import Tried
from apps.gate.dances.metering import Exhausted
from apps.gate.dances.mutants import Mutant
from apps.gate.dances.rehearsal import Place, Rehearsal, Take, effects_of, entries_of, fingerprint, places_in
from apps.gate.dances.trials import Outcome, Trial, in_browser, on_server, work
from apps.gate.scenarios import perform
from apps.gate.world import Turn
from apps.runtime.audience import Audience, Viewer
from apps.runtime.program import Program
from apps.runtime.storage import Commit, MemoryStorage
from apps.runtime.values import same

# A mutant may do this many times the work of the original, and a little more, before it is taken to be looping.
_SLACK = 3
_ROOM = 200
_MOST_TRIALS = 16


class Verdict(Enum):
    NOTICED = auto()
    SURVIVED = auto()
    SAME = auto()
    """Nothing told it from the original."""
    REFUSED = auto()
    """By the static checks."""


class Scenario(NamedTuple):
    dance: str
    content: Json
    places: set[Place]
    cost: int


def _replacing(app: App, /, **parts: Json) -> App:
    return App(app.parts | parts)


def _varied(tried: list[Tried]) -> list[Tried]:
    """A few of them: one of each shape, then a second of each, and so on."""
    by_shape: dict[str, list[Tried]] = {}
    for each in tried:
        by_shape.setdefault(each.outcome.shape, []).append(each)
    return [each for row in zip_longest(*by_shape.values()) for each in row if each][:_MOST_TRIALS]


class Judge:
    def __init__(self, rehearsal: Rehearsal, tried: list[Tried]) -> None:
        self.rehearsal, self.tried = rehearsal, tried
        self.scenarios: list[Scenario] = []
        self.takes = list(rehearsal.takes)
        """The one that last noticed a mutant comes first, as the likeliest to notice the next."""
        self._app = rehearsal.app
        self._children = children(self._app.dances)
        self._problems: dict[str, set[str]] = {}

    def of_dance(self, name: str, mutant: Mutant) -> Verdict:
        # The static checks and the compiler need only the Dance and those that it may call.
        called = self._app.dances if self.rehearsal.program.has_queen else reach(self._children, [name])
        family = {each: dance for each, dance in self._app.dances.items() if each in called}
        self.rehearsal.budget.spend(sum(len(dance["steps"]) for dance in family.values()))
        if name not in self._problems:
            self._problems[name] = set(map(str, dance_problems(_replacing(self._app, dance=family))))
        excerpt = _replacing(self._app, dance=family | {name: mutant.content})
        if any(str(problem) not in self._problems[name] for problem in dance_problems(excerpt)):
            return Verdict.REFUSED
        return _DanceHearing(self, name, mutant, excerpt).verdict()

    def of_feed(self, name: str, mutant: Mutant) -> Verdict:
        return _FeedHearing(self, name, mutant).verdict()


class _Hearing(ABC):
    """A subclass puts its mutant in `program` or in `browser`."""

    def __init__(self, judge: Judge) -> None:
        self._judge, self._rehearsal = judge, judge.rehearsal
        self.program, self.browser = self._rehearsal.program, self._rehearsal.browser
        self._retakes: dict[Take, Take] = {}

    def verdict(self) -> Verdict:
        takes = self._judge.takes
        for take in takes:
            if self._may_differ(take) and self._holds_or_loops(take.cost, partial(self._fails, take)):
                takes.insert(0, takes.pop(takes.index(take)))
                return Verdict.NOTICED
        if self._fails_a_scenario():
            return Verdict.NOTICED
        differs = any(retake.outward != take.outward for take, retake in self._retakes.items())
        return Verdict.SURVIVED if differs or self._differs_elsewhere() else Verdict.SAME

    def _holds_or_loops(self, usual_cost: int, test: Callable[[], bool]) -> bool:
        try:
            with self._rehearsal.budget.at_most(usual_cost * _SLACK + _ROOM):
                return test()
        except Exhausted:
            # This raises again if it is the check as a whole that has run out.
            self._rehearsal.budget.spend(0)
            return True

    def _fails(self, take: Take) -> bool:
        self._retakes[take] = self._rehearsal.play(take.name, self.program, self.browser)
        return not self._retakes[take].played.check.passed

    @abstractmethod
    def _may_differ(self, take: Take) -> bool:
        """False only if the example would go just as it did."""

    def _fails_a_scenario(self) -> bool:
        return False

    @abstractmethod
    def _differs_elsewhere(self) -> bool:
        """Whether any of the random trials tells it from the original."""


class _DanceHearing(_Hearing):
    def __init__(self, judge: Judge, name: str, mutant: Mutant, excerpt: App) -> None:
        super().__init__(judge)
        self._name, self._mutant, self._places = name, mutant, {(name, step) for step in mutant.steps}
        self._differs_in: dict[str, bool] = {}
        self._in_browser = side_of(mutant.content) == "browser"
        bundle = self._rehearsal.browser_bundle if self._in_browser else self.program.bundle
        compiled = (browser_bundle if self._in_browser else server_bundle)(_replacing(excerpt, honey={}))["dances"][
            name
        ]
        bundle = bundle | {"dances": bundle["dances"] | {name: compiled}}
        if self._in_browser:
            self.browser = self._rehearsal.browser_for(bundle)
        else:
            self.program = self._rehearsal.server_for(bundle)

    def _concerns(self, places: set[Place], honey: Json = None) -> bool:
        return bool(self._places & places) or (honey is not None and honey["type"] in self._mutant.admits)

    def _may_differ(self, take: Take) -> bool:
        if self._in_browser:
            return self._concerns(take.places)
        for at, turn in enumerate(take.turns):
            if self._concerns(take.places_by_turn[at], turn.envelope and turn.envelope.honey):
                if (situation := take.situations[at]) not in self._differs_in:
                    goes_otherwise = partial(self._goes_otherwise, take.states[at], turn, seed=1)
                    self._differs_in[situation] = self._holds_or_loops(take.cost, goes_otherwise)
                if self._differs_in[situation]:
                    return True
        return False

    def _goes_otherwise(self, state: MemoryStorage, turn: Turn, seed: int) -> bool:
        """In what the turn does, or in what its runs remember."""
        commits = turn.commit, work(self.program, state, turn.envelope, turn.now, Random(seed))
        first, second = ([effects_of(each), [run and run.state for run in each.runs.values()]] for each in commits)
        return not same(first, second) and fingerprint(first) != fingerprint(second)

    def _fails_a_scenario(self) -> bool:
        app = self._rehearsal.app
        mutated = _replacing(app, dance=app.dances | {self._name: self._mutant.content})

        def fails(scenario: Scenario) -> bool:
            return not perform(mutated, scenario.dance, scenario.content, self._rehearsal.load).check.passed

        reaching = (each for each in self._judge.scenarios if self._concerns(each.places))
        return any(self._holds_or_loops(each.cost, partial(fails, each)) for each in reaching)

    def _differs_elsewhere(self) -> bool:
        tried = [each for each in self._judge.tried if self._concerns(each.outcome.places, each.trial.honey)]
        return any(
            self._holds_or_loops(outcome.cost, partial(self._differs_on, trial, outcome))
            for trial, outcome in _varied(tried)
        )

    def _differs_on(self, trial: Trial, outcome: Outcome) -> bool:
        if trial.tab:
            return self._in_browser and in_browser(self.browser, trial).outward != outcome.outward
        if (state := self._state_for(trial.take, trial.turn)) is None:
            return False
        first, *later = outcome.commits
        # Timers that never reach the mutant can go differently only if the first turn does.
        idle = trial.honey and later and not any(self._concerns(places_in(entries_of(each.traces))) for each in later)
        if idle and not self._goes_otherwise(state, Turn(trial.now, trial.envelope, first), trial.seed):
            return False
        return on_server(self.program, state, trial).outward != outcome.outward

    def _state_for(self, take: Take, turn: int) -> MemoryStorage | None:
        """Waiting runs hold the Dance's own workings, so the mutant needs its own, among the same records."""
        states = self._retakes.get(take, take).states
        return states[turn] if len(states) == len(take.states) and states[turn].rows == take.states[turn].rows else None


class _FeedHearing(_Hearing):
    def __init__(self, judge: Judge, name: str, mutant: Mutant) -> None:
        super().__init__(judge)
        app, original = self._rehearsal.app, self.program
        config = {"app.json": app.config | {"feeds": {name: mutant.content}}}
        compiled = server_bundle(_replacing(app, app=config, dance={}, honey={}))["feeds"][name]
        feeds = original.bundle["feeds"]
        self._pair = original.bundle | {"feeds": {"original": feeds[name], "mutant": compiled}}
        self.program = Program(original.bundle | {"feeds": feeds | {name: compiled}}, load=lambda _same: original.guest)

    def _may_differ(self, take: Take) -> bool:
        times = sorted({call.now for call in take.calls})
        ends = [*(turn.now for turn in take.turns[1:]), take.played.world.now]
        for turn, state, end in zip(take.turns, take.states[1:], ends, strict=True):
            later = [now for now in times if turn.now < now <= end]
            if any(self._shows_otherwise(take, state, now) for now in [turn.now] * bool(turn.commit.changes) + later):
                return True
        return False

    def _differs_elsewhere(self) -> bool:
        tried = _varied([each for each in self._judge.tried if self._touches_feed(each.outcome.commits)])
        return any(after.state and self._shows_otherwise(trial.take, after.state, trial.now) for trial, after in tried)

    def _touches_feed(self, commits: list[Commit]) -> bool:
        collection = self._pair["feeds"]["mutant"]["collection"]
        return any(change.collection == collection for commit in commits[:1] for change in commit.changes)

    def _shows_otherwise(self, take: Take, state: MemoryStorage, now: int) -> bool:
        """To anyone in the example, with any page state that they had."""
        if not state.rows.get(self._pair["feeds"]["mutant"]["collection"]):
            return False
        self._rehearsal.budget.spend(self._rehearsal.budget.lookup * len(take.outlooks))
        audience = Audience(self._pair)
        for user, page in take.outlooks:
            audience.watch(Viewer(user, "tab"), page, 1)
        audience.refresh(state, now)
        return any(each["feeds"]["original"] != each["feeds"]["mutant"] for _viewer, each in audience.take_updates())
