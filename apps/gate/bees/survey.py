"""Seeded inputs for a Bee, and what it makes of each. Every check beyond its written tests starts from these.

They come from its type, its visible tests, and the constants in its contract and its code. Inputs that reach new code
are varied further. None comes from a hidden test, so any may be shown to anyone.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, islice

from apps.formats.files import Json
from apps.formats.honey import forms
from apps.gate.bees.source import Source
from apps.gate.bees.subject import BUDGET, Case, Subject, Trial, Unloadable
from apps.gate.inputs import InputMaker
from apps.runtime.values import same, token

GENERATED_INPUTS = 400
# The share of the inputs that there are after each round.
_ROUNDS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
_DRY = 1 / 4
_FEWEST_DRAWN = 40
_QUOTED = re.compile(r'["“`]([^"”`]{1,24})["”`]')
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,6})?")


def named_in(contract: Json) -> list[Json]:
    words = " ".join([contract["description"], *contract.get("rules", []), *contract.get("errors", {}).values()])
    return [*_QUOTED.findall(words), *(float(each) if "." in each else int(each) for each in _NUMBER.findall(words))]


def source_of(subject: Subject) -> Source:
    return Source(subject.source, {*subject.schemas, *subject.contract.get("errors", {}), "ErrorHoney", "ReportHoney"})


class _Supply:
    def __init__(self, cases: Iterable[Case] = ()) -> None:
        self.cases = cases
        self.novelty = 1.0
        """The share of what it last gave that was new."""


class Survey:
    def __init__(self, subject: Subject, source: Source, visible: list[Json], hints: Iterable[Json] = ()) -> None:
        self.subject, self.source = subject, source
        self.trials: list[Trial] = []
        """Of the Bee as it is written."""
        self.watched: list[Trial] = []
        """Of its probed copy, on the same cases. It is shorter if the copy could not be run."""
        self.is_steady = True
        """Each case is known to give the same outcome after other tasks too."""
        self._seen: set[str] = set()
        self._drawn: set[str] = set()
        self._is_broken = self._is_unwatchable = False
        self._limit = subject.spent + 2 * BUDGET
        samples = [Case.of(test) for test in visible]
        hints = [
            *hints,
            *source.hints,
            *named_in(subject.contract),
            *(each["now"] for each in visible if "now" in each),
        ]
        self._samples = samples or [Case(None)]
        self._maker = InputMaker(subject.schemas, [each.payload for each in samples], subject.name, hints)
        self._schema = subject.schemas[subject.contract["input"]]
        self._add(samples, len(samples))
        self._explore()

    def _made(self, make: Callable[[Json], Json]) -> Iterator[Case]:
        """A made input borrows its time, and what a suspended Bee is sent, from each test in turn."""
        is_timed = "Date" in self.subject.source
        for each in cycle(self._samples):
            yield Case(make(self._schema), self._maker.time_near(each.now) if is_timed else each.now, each.then)

    def _varied(self, cases: list[Case]) -> Iterator[Case]:
        return (Case(self._maker.vary(each.payload, self._schema), each.now, each.then) for each in cycle(cases))

    def _explore(self) -> None:
        varied, near, far = _Supply(), _Supply(self._made(self._maker.next)), _Supply(self._made(self._maker.afield))
        tried: set[int] = set()
        ways = 0
        for number, share in enumerate(_ROUNDS):
            goal, pioneers = round(GENERATED_INPUTS * share), self._pioneers() if number else []
            for each in [each for each in pioneers if each.seed not in tried and not self.is_over][:3]:
                tried.add(each.seed)
                self._add((each._replace(payload=made) for made in islice(self._maker.planted(each.payload), 200)), 20)
            if len(pioneers) > ways:
                varied, ways = _Supply(), len(pioneers)
            varied.cases = self._varied(pioneers)
            supplies = [varied, near, far] if pioneers else [near, far]
            # What is running dry is asked only for what the others could not give.
            for supply in (supply for supply in supplies for _go in range(2) if supply.novelty >= _DRY):
                self._draw(supply, goal)
            for supply in (supply for supply in supplies for _go in range(2) if 0 < supply.novelty < _DRY):
                self._draw(supply, goal)
            self._catch_up()

    def _draw(self, supply: _Supply, goal: int) -> None:
        if (wanted := goal - len(self.trials)) > 0 and not self.is_over:
            drawn = wanted + wanted // 4 + 8
            new = self._add(islice(supply.cases, drawn), wanted)
            if drawn >= _FEWEST_DRAWN:
                supply.novelty = new / drawn

    @property
    def is_over(self) -> bool:
        return self._is_broken or self.subject.spent >= self._limit

    def never_filled(self) -> list[str]:
        """The input's fields that no case has, as when no made text fits a pattern."""
        schemas = self.subject.schemas
        fields = [
            name
            for form in forms(schemas[self.subject.contract["input"]], schemas)
            for name in form.get("properties", {})
        ]
        given = {name for each in self.trials if isinstance(each.case.payload, dict) for name in each.case.payload}
        return [name for name in dict.fromkeys(fields) if name not in given]

    def _pioneers(self) -> list[Case]:
        """The first case to take each way through the code. Those that reach what few others do come first."""
        crowds = Counter[int]()
        for hits, times in Counter(each.hits for each in self.watched).items():
            crowds.update(dict.fromkeys(hits, times))
        first = {each.hits: each.case for each in reversed(self.watched)}
        ways = sorted(first, key=lambda hits: min((crowds[probe] for probe in hits), default=0))
        return [first[hits] for hits in ways]

    def _add(self, candidates: Iterable[Case], most: int) -> int:
        """Tries the first so many that are new and fit. Gives the number that were new."""
        # Most repeats are spelled alike, and a spelling costs far less than a token.
        spelled = {text: case for case in candidates if (text := repr(case[:3])) not in self._drawn}
        new = {key: text for text, case in spelled.items() if (key := token(case.as_test())) not in self._seen}
        waiting, goal = iter(new.items()), len(self.trials) + most
        while not self.is_over and (taken := dict(islice(waiting, goal - len(self.trials)))):
            cases = [spelled[taken[key]] for key in sorted(taken, key=len)]
            self._keep(self.subject.screened([Case(*case[:3], at) for at, case in enumerate(cases, len(self._seen))]))
            self._seen.update(taken)
            self._drawn.update(taken.values())
        return len(new)

    def extend(self, cases: list[Case]) -> None:
        """Try these too, as far as the first that it cannot answer."""
        self._keep(self.subject.trials(cases))
        self._catch_up()

    def _keep(self, trials: Iterable[Trial]) -> None:
        for trial in trials:
            self.trials.append(trial)
            if "fault" in trial.outcome:
                self._is_broken = True
                return

    def _catch_up(self) -> None:
        """Runs the probed copy on the latest cases. Backwards, where that is cheap, so that it also repeats them."""
        latest = self.trials[len(self.watched) :]
        if self._is_broken or self._is_unwatchable or not latest:
            return
        if self.source.is_formula:
            hits = self.source.every_probe
            self.watched += (Trial(each.case, each.outcome, each.cost, hits) for each in latest)
            return
        cases = [each.case for each in latest]
        is_cheap = sum(each.cost for each in latest) < BUDGET // 4
        copies = self.watch(cases[::-1])[::-1] if is_cheap else []
        if len(copies) == len(cases):
            self.is_steady &= all(same(ours.outcome, copy.outcome) for ours, copy in zip(latest, copies, strict=True))
        else:
            copies, self.is_steady = self.watch(cases), False
        self.watched += copies
        self._is_unwatchable = len(copies) < len(cases)

    def watch(self, cases: list[Case]) -> list[Trial]:
        try:
            return list(self.subject.trials(cases, source=self.source.probed, probes=self.source.probes))
        except Unloadable:
            return []
