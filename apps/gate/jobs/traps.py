"""Finds mistakes that an honest guard is sure to catch.

A trap is `{start, end, text, telling}`: an edit to the Bee, and the inputs of the stock that show it. A wrong Bee that
has passed the gate passes its tests, so a trap that does too is worth more. One that fails a test has no `telling`.
Each input is kept whole beside its number, so that a trap still shows after an upgrade has changed the stock.
"""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from random import Random

from apps.formats.files import Json
from apps.formats.honey import forms
from apps.gate.bees.cases import meets
from apps.gate.bees.mutants import Mutant
from apps.gate.bees.mutation import allowance
from apps.gate.bees.source import Source
from apps.gate.bees.subject import BUDGET, Case, Subject, Trial, Unloadable
from apps.gate.bees.survey import source_of
from apps.gate.jobs.cases import STOCK, Cases, is_timed
from apps.gate.jobs.material import Material
from apps.gate.jobs.running import run_job
from apps.gate.jobs.slips import slips_of, tidyings_of
from apps.gate.jobs.writing import edited, has_vast_types, job_without_cases
from apps.runtime.values import same
from apps.sandbox.guest import TASK_INSTRUCTIONS

_MOST_TRAPS = 3
_MOST_SLIPS, _MOST_TIDYINGS = 80, 12
_MOST_JUDGED = 24
_MOST_TELLING = 4
# A job runs all of the tests if together they cost less than this.
_SURE_INSTRUCTIONS = TASK_INSTRUCTIONS // 2


def _edit(source: str, mutant: Mutant) -> Json:
    """A mutant counts bytes, and a trap counts characters."""
    code = source.encode(errors="replace")
    return {"start": len(code[: mutant.start].decode()), "end": len(code[: mutant.end].decode()), "text": mutant.text}


class _Search:
    def __init__(self, material: Material) -> None:
        self._material = material
        self.subject = Subject(material.app, material.name)
        self._tested = list(self.subject.trials([Case.of(test) for test in material.tests]))
        self._judged = 0

    def _again(self, code: str, known: Sequence[Trial]) -> list[Trial]:
        """As far as the first on which it loses its way, because no guard should be made to wait for that."""
        trials = []
        budgets = [allowance(each.cost) for each in known]
        for trial, budget in zip(
            self.subject.trials([each.case for each in known], budgets, source=code), budgets, strict=False
        ):
            if trial.cost >= budget:
                break
            trials.append(trial)
        return trials

    def failed_tests(self, code: str) -> int | None:
        """How many, or None if that is not sure."""
        try:
            trials = self._again(code, self._tested)
        except Unloadable:
            return None
        if len(trials) < len(self._material.tests) or sum(each.cost for each in trials) > _SURE_INSTRUCTIONS:
            return None
        return sum(not meets(test, each.outcome) for test, each in zip(self._material.tests, trials, strict=True))

    @cached_property
    def _stock(self) -> dict[int, Trial]:
        if has_vast_types(self._material):
            return {}
        cases = list(map(Cases(self._material).stocked, range(STOCK)))
        misfits = self.subject.misfits("input", [each.payload for each in cases])
        numbers = [number for number, misfit in enumerate(misfits) if not misfit]
        return dict(zip(numbers, self.subject.trials([cases[number] for number in numbers]), strict=False))

    def telling(self, code: str) -> list[Json]:
        """Those of the stock on which the judge is sure to fail it."""
        if self._judged >= _MOST_JUDGED:
            return []
        trials = self._again(code, list(self._stock.values()))
        suspects = {
            number: known.case.as_test()
            for (number, known), trial in zip(self._stock.items(), trials, strict=False)
            if not same(known.outcome, trial.outcome)
        }
        found: list[int] = []
        while suspects and len(found) < _MOST_TELLING:
            self._judged += 1
            job = job_without_cases(self._material) | {"source": code, "tests": [], "cases": list(suspects.values())}
            failure = run_job(job, is_hurried=True)
            if not (shown := [number for number, case in suspects.items() if failure and same(case, failure["case"])]):
                break
            found += shown[:1]
            suspects = {number: case for number, case in suspects.items() if number not in shown}
        return [[number, json.dumps(self._stock[number].case.as_test())] for number in sorted(found)]


def _candidates(material: Material, source: Source, seed: str) -> Iterator[tuple[Mutant, bool]]:
    """The likely ones first, each with whether it is one."""
    chance, slips = Random(seed), list(slips_of(source))
    chance.shuffle(slips)
    yield from sorted(slips, key=lambda slip: not slip[1])[:_MOST_SLIPS]
    if material.properties:
        form = forms(material.schemas[material.contract["input"]], material.schemas)[0]
        tidyings = list(tidyings_of(source, form.get("properties", {})))
        yield from ((each, False) for each in chance.sample(tidyings, min(len(tidyings), _MOST_TIDYINGS)))


def traps_for(material: Json, seed: str) -> list[Json]:
    """A few, all of which pass the tests if any does. There may be none."""
    opened = Material(material)
    search = _Search(opened)
    if search.subject.guest.faults:
        return []
    subtle: list[Json] = []
    plain: list[tuple[bool, int, Json]] = []
    for mutant, is_likely in _candidates(opened, source_of(search.subject), seed):
        if len(subtle) == _MOST_TRAPS or search.subject.spent > BUDGET:
            break
        code = edited(opened.source, edit := _edit(opened.source, mutant))
        if is_timed(code) != is_timed(opened.source) or (failed := search.failed_tests(code)) is None:
            continue
        if failed:
            plain.append((not is_likely, failed, edit))
        elif telling := search.telling(code):
            subtle.append(edit | {"telling": telling})
    plain.sort(key=lambda each: each[:2])
    return subtle or [edit | {"telling": []} for *_rank, edit in plain[:_MOST_TRAPS]]
