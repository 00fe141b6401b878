"""The inputs of a job. Most are fresh from its seed, and a few come from a stock that all of the Bee's jobs draw on.

A trap may need one input of the stock, which therefore turns up again and again in real jobs too. No input depends on
the constants in the Bee's code, so none can show that the code was changed.
"""

import json
from collections.abc import Mapping
from random import Random

from apps.gate.bees.subject import Case
from apps.gate.bees.survey import named_in
from apps.gate.inputs import InputMaker
from apps.gate.jobs.material import Material

STOCK = 64
_FROM_STOCK = 8
_FRESH = 32
_NEAR, _MOST_TRIES = 26, 48
_MOST_VALUES = 200
_MOST_HINTS = 100
_MOST_SAMPLES = 20
_LONGEST_CASE = 3000


def is_timed(source: str) -> bool:
    """Its random numbers also follow from the time."""
    return "Date" in source or "random" in source


def _is_short(case: Case) -> bool:
    return len(repr(case)) <= _LONGEST_CASE


class Cases:
    def __init__(self, material: Material) -> None:
        self._samples = [case for case in map(Case.of, material.tests) if _is_short(case)][:_MOST_SAMPLES]
        hints = [*named_in(material.contract)[:_MOST_HINTS], *(each["now"] for each in material.tests if "now" in each)]
        payloads = [each.payload for each in self._samples]
        self._maker = InputMaker(material.schemas, payloads, "", hints, _MOST_VALUES)
        self._schema = material.schemas[material.contract["input"]]
        self._is_timed = is_timed(material.source)
        # No job holds the contract, so a job alone does not say which of its inputs are from the stock.
        self._stock = json.dumps(material.contract)[:2000]

    def _next(self, turn: int, *, is_afield: bool = False) -> Case:
        """It borrows its time, and what a suspended Bee is sent, from a test."""
        sample = self._samples[turn % len(self._samples)] if self._samples else Case(None)
        now = self._maker.time_near(sample.now) if self._is_timed else sample.now
        make = self._maker.afield if is_afield else self._maker.next
        case = Case(make(self._schema), now, sample.then)
        return case if _is_short(case) else sample

    def stocked(self, number: int) -> Case:
        self._maker.reseed(f"{number} {self._stock}")
        return self._next(number)

    def for_seed(self, seed: str, telling: Mapping[int, Case]) -> list[Case]:
        """If any of the stock are `telling`, one of them is among these."""
        self._maker.reseed(seed)
        fresh: dict[str, Case] = {}
        for turn in range(_MOST_TRIES):
            if len(fresh) < _FRESH:
                fresh.setdefault(repr(case := self._next(turn, is_afield=turn >= _NEAR)), case)
        chance = Random(f"stock {seed}")
        order = chance.sample(range(STOCK), STOCK)
        drawn = order[:_FROM_STOCK]
        if telling and not any(number in telling for number in drawn):
            drawn[0] = next(number for number in order if number in telling)
        cases = [*fresh.values(), *(telling.get(number) or self.stocked(number) for number in drawn)]
        chance.shuffle(cases)
        return cases
