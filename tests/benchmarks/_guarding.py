"""Twenty simulated guards, who take seats, run jobs, sign, commit and reveal through the real services."""

import random
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from unittest.mock import patch

from django.core.cache import cache
from django.db import transaction
from django.utils import timezone

from apps.gate.jobs import run_job
from apps.guards import gate, randomness, seats, sweeping
from apps.trust.verdicts import Verdict
from tests.guards.panel import FINE, SALT, SOUND, WRONG, Bench, record_of
from tests.nectar.books import person
from tests.swarm.building import gate_in_process

GUARDS = 20
FLAWS = {"plain": WRONG, "rare": "payload.n % 100 === 37 ? 0 : payload.n + 1"}


@dataclass
class Fate:
    """Of one Bee."""

    is_wrong: bool
    seated: int = 0
    counted: int = 0
    one_in: int = 0
    """As it was published, if the Bee was ever verified."""
    standing: str = ""
    """Once all the Bees of its trial have been judged."""
    failed_jobs: list[bool] = field(default_factory=list)
    """For each job of the real Bee that an honest guard ran."""


class Crowd:
    """It is also the clock, which moves only when it is told to."""

    def __init__(self, seed):
        self._now, self._seed, self.chance = timezone.now(), seed, random.Random(seed)
        self.guards = [person(f"guard {number}") for number in range(GUARDS)]
        self.manners = {}

    def skip(self, **span):
        self._now += timedelta(**span)

    @contextmanager
    def simulated(self):
        with (
            patch.object(timezone, "now", lambda: self._now),
            patch.object(randomness, "source", self.chance),
            patch.object(gate, "run_gate", gate_in_process),
            transaction.atomic(),
        ):
            yield self

    @contextmanager
    def turned(self, manner, percent):
        """Some guards take up this manner. Afterwards, everything is as it was before."""
        self.chance.seed(f"{self._seed} {manner} {percent}")
        self.manners = dict.fromkeys(self.chance.sample(self.guards, GUARDS * percent // 100), manner)
        with transaction.atomic():
            yield
            transaction.set_rollback(True)
        self.manners = {}
        cache.clear()

    @property
    def proven(self):
        return sum(record_of(guard).is_proven for guard in self.guards)

    @property
    def benched(self):
        """How many of the dishonest, and how many of the honest."""
        found = [guard for guard in self.guards if record_of(guard).is_benched]
        return sum(guard in self.manners for guard in found), sum(guard not in self.manners for guard in found)

    def judge(self, bees, *, flaw="plain", wrong_one_in=10):
        are_wrong = [number % wrong_one_in == 0 for number in range(bees)]
        self.chance.shuffle(are_wrong)
        judged = [self._judge(FLAWS[flaw] if is_wrong else SOUND) for is_wrong in are_wrong]
        for bench, fate in judged:
            fate.standing = bench.result.standing
        return [fate for _bench, fate in judged]

    def _judge(self, code):
        bench, fate = Bench(self).finish(code), Fate(is_wrong=code != SOUND)
        queue = self.chance.sample(self.guards, GUARDS)
        if fate.is_wrong:
            queue.sort(key=lambda guard: self.manners.get(guard) != "rushing")
        while queue and bench.result.wants_seats:
            sealed = []
            while queue and bench.result.wants_seats:
                if seat := bench.take(guard := queue.pop(0)):
                    sealed.append((seat, self._verdict(self.manners.get(guard), seat, code, fate)))
                    bench.commit(*sealed[-1])
            self.skip(seconds=61)
            for seat, case in sealed:
                bench.reveal(seat, case)
            sweeping.sweep()
            fate.seated += len(sealed)
        for settled in bench.entries("result.settled"):
            if settled["standing"] == "verified":
                fate.counted, fate.one_in = len(settled["approvals"]), settled["one_in"]
        return bench, fate

    def _verdict(self, manner, seat, code, fate):
        """The case that they name, or nothing to approve. They go only by the job, as a real guard must."""
        if manner == "lazy":
            return ""
        job = seats.job_of(seat)
        # A trap is a changed copy, so whoever has the wrong Bee's code can tell the two apart.
        if manner in ("colluding", "rushing") and fate.is_wrong and f"n: {code} }}" in job["source"]:
            return ""
        case = Verdict.on(run_job(job), SALT).case
        if manner == "lying" and self.chance.random() < 0.5:
            return "" if case else FINE
        if not manner and seat.trap is None:
            fate.failed_jobs.append(bool(case))
        return case
