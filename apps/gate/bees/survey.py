"""Seeded inputs for a Bee, and what it makes of each. Every check beyond its written tests starts from these.

They come from its type, its visible tests, and the constants in its contract and its code. Inputs that reach new code
are varied further. None comes from a hidden test, so any may be shown to anyone.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice

from apps.formats.files import Json
from apps.formats.honey import forms
from apps.gate.bees.source import Source
from apps.gate.bees.subject import BUDGET, Case, Subject, Trial, Unloadable
from apps.gate.inputs import InputMaker
from apps.gate.shrinking import size_of
from apps.runtime.values import token

GENERATED_INPUTS = 400
# The share of the inputs that there are after each round.
_ROUNDS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
_QUOTED = re.compile(r'["“`]([^"”`]{1,24})["”`]')
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,6})?")


def named_in(contract: Json) -> list[Json]:
    words = " ".join([contract["description"], *contract.get("rules", []), *contract.get("errors", {}).values()])
    return [*_QUOTED.findall(words), *(float(each) if "." in each else int(each) for each in _NUMBER.findall(words))]


def source_of(subject: Subject) -> Source:
    return Source(subject.source, {*subject.schemas, *subject.contract.get("errors", {}), "ErrorHoney", "ReportHoney"})


class Survey:
    def __init__(self, subject: Subject, source: Source, visible: list[Json], hints: Iterable[Json] = ()) -> None:
        self.subject, self.source = subject, source
        self.trials: list[Trial] = []
        """Of the Bee as it is written."""
        self.watched: list[Trial] = []
        """Of its probed copy, on the same cases. It is shorter if the copy could not be run."""
        self._seen: set[str] = set()
        self._limit = subject.spent + 2 * BUDGET
        samples = [Case.of(test) for test in visible]
        hints = [
            *hints,
            *source.hints,
            *named_in(subject.contract),
            *(each["now"] for each in visible if "now" in each),
        ]
        maker = InputMaker(subject.schemas, [each.payload for each in samples], subject.name, hints)
        schema = subject.schemas[subject.contract["input"]]
        self._add(samples, len(samples))
        # A made input borrows its time, and what a suspended Bee is sent, from each test in turn.
        fresh = (replace(each, payload=maker.next(schema)) for each in cycle(samples or [Case(None)]))
        if "Date" in subject.source:
            fresh = (replace(each, now=maker.time_near(each.now)) for each in fresh)
        vary = partial(maker.vary, schema=schema)
        tried: set[int] = set()
        for number, share in enumerate(_ROUNDS):
            pioneers = self._pioneers() if number else []
            varied = (replace(each, payload=vary(each.payload)) for each in cycle(pioneers))
            for each in [each for each in pioneers if each.seed not in tried and not self.is_over][:3]:
                tried.add(each.seed)
                self._add((replace(each, payload=made) for made in islice(maker.planted(each.payload), 200)), 20)
            for supply in (varied, varied, fresh, fresh):
                if (wanted := round(GENERATED_INPUTS * share) - len(self.trials)) > 0 and not self.is_over:
                    self._add(islice(supply, wanted + wanted // 4 + 8), wanted)

    @property
    def is_over(self) -> bool:
        return self.subject.spent >= self._limit or any("fault" in each.outcome for each in self.trials)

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
        crowds = Counter(probe for each in self.watched for probe in each.hits)
        first = {each.hits: each.case for each in reversed(self.watched)}
        ways = sorted(first, key=lambda hits: min((crowds[probe] for probe in hits), default=0))
        return [first[hits] for hits in ways]

    def _add(self, candidates: Iterable[Case], most: int) -> None:
        new = {key: case for case in candidates if (key := token(case.as_test())) not in self._seen}
        misfits = self.subject.misfits("input", [case.payload for case in new.values()])
        cases: list[Case] = []
        for (key, case), misfit in zip(new.items(), misfits, strict=False):
            self._seen.add(key)
            cases += [] if misfit else [case]
            if len(cases) == most:
                break
        cases.sort(key=lambda case: size_of(case.payload))
        self.extend([replace(case, seed=len(self.trials) + index) for index, case in enumerate(cases)])

    def extend(self, cases: list[Case]) -> None:
        """Try these too, as far as the first that it cannot answer."""
        start = len(self.trials)
        for trial in self.subject.trials(cases):
            self.trials.append(trial)
            if "fault" in trial.outcome:
                return
        if len(self.watched) == start:
            self.watched += self.watch([trial.case for trial in self.trials[start:]])

    def watch(self, cases: list[Case]) -> list[Trial]:
        try:
            return list(self.subject.trials(cases, source=self.source.probed, probes=self.source.probes))
        except Unloadable:
            return []
