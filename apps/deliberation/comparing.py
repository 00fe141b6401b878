"""Packages on the same problems, beside a single seat."""

import json
import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from apps.deliberation.council import Council
from apps.deliberation.folders import shipped
from apps.deliberation.package import MANIFEST, SCRIPT, SIMULATION, Package, read_package
from apps.deliberation.policies import Policy
from apps.deliberation.scripts import Speaker, read_script, scripted, seeded
from apps.deliberation.simulation import Problem, Simulated, Simulation, read_simulation

_Z = 1.96


class Contender:
    """A package, and the seats that play it when no model does."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.simulation = read_simulation(package) if SIMULATION in package.files else None
        self.script = read_script(package) if SCRIPT in package.files and not self.simulation else None

    def speaker(self, seed: int, problem: Problem | None) -> Speaker:
        if self.simulation and problem:
            return Simulated(self.simulation, seed, problem)
        return seeded(seed) if self.script is None else scripted(self.script)


@dataclass
class Tally:
    package: str
    is_marked: bool
    """Scripted seats do not try the problem, so they are neither right nor wrong."""
    episodes: int = 0
    right: int = 0
    wrong: int = 0
    converged: int = 0
    unverified: int = 0
    rounds: int = 0
    turns: int = 0
    seconds: float = 0

    def add(self, council: Council, problem: Problem, seconds: float) -> None:
        assert council.ending
        self.episodes += 1
        self.right += council.ending.topic == str(problem.answer)
        self.wrong += council.ending.topic not in (None, str(problem.answer))
        self.converged += council.ending.outcome == "converged"
        self.unverified += council.ending.unverified
        self.rounds += council.rounds
        self.turns += council.turns
        self.seconds += seconds

    def as_json(self) -> dict[str, object]:
        return {
            "package": self.package,
            "accuracy": self.right / self.episodes if self.is_marked else None,
            "converged": self.converged / self.episodes,
            "turns": self.turns / self.episodes,
            "ms_per_episode": round(self.seconds * 1000 / self.episodes, 3),
        }


def wilson(count: int, total: int) -> tuple[float, float]:
    """The 95% interval for a share."""
    middle, spread = count + _Z**2 / 2, _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4)
    return max(0, (middle - spread) / (total + _Z**2)), min(1, (middle + spread) / (total + _Z**2))


@cache
def single_seat() -> Contender:
    """One of the panel's solvers, alone."""
    panel = shipped("math-panel")
    manifest = panel.written | {
        "id": "single-seat",
        "name": "Single seat",
        "seats": [{"id": "solo", "role": "solver", "prompt": "seats/solver-a.md", "template": "seat"}],
        "desks": [],
        "policies": {"episode": {"turn_budget": 3, "quorum": {"threshold": 1, "window": 3}}},
    }
    return Contender(read_package(panel.files | {MANIFEST: json.dumps(manifest)}))


def compare(
    contenders: Sequence[Contender],
    seeds: Iterable[int],
    policy: Policy,
    live: Callable[[Council, int], Council | None] | None = None,
) -> list[Tally]:
    """All get the first simulation's problems. When `live` gives up, that seed counts for none of them."""
    problems: Simulation = next(each.simulation for each in (*contenders, single_seat()) if each.simulation)
    contenders = [single_seat(), *contenders]
    tallies = [Tally(each.package.manifest.id, bool(each.simulation or live)) for each in contenders]
    for seed in seeds:
        problem, runs = problems.problem(seed), []
        for contender in contenders:
            began, council = time.perf_counter(), Council.open(contender.package, problem.question, policy)
            if live is None:
                council.run(contender.speaker(seed, problem))
            elif finished := live(council, seed):
                council = finished
            else:
                return tallies
            runs.append((council, time.perf_counter() - began))
        for tally, (council, seconds) in zip(tallies, runs, strict=True):
            tally.add(council, problem, seconds)
    return tallies
