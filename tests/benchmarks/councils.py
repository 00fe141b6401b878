"""Both policies on the same simulated seats and draws, and what each part of the default one is worth."""

import json
import os
from dataclasses import replace

from apps.deliberation.comparing import Contender, compare, wilson
from apps.deliberation.folders import shipped
from apps.deliberation.package import read_package
from apps.deliberation.policies import CLASSIC, DEFAULT

SEEDS = int(os.environ.get("WAGGLE_BENCHMARK_SEEDS", 20_000))


def without_reliability(package):
    seats = [seat | {"config": {}} for seat in package.written["seats"]]
    return read_package(package.files | {"hive.json": json.dumps(package.written | {"seats": seats})})


def figures(tally):
    def share(count):
        return [round(each, 4) for each in (count / tally.episodes, *wilson(count, tally.episodes))]

    return {
        "seeds": tally.episodes,
        "right": share(tally.right),
        "wrong": share(tally.wrong),
        "no_answer": share(tally.episodes - tally.right - tally.wrong),
        "unverified": share(tally.unverified),
        "turns": round(tally.turns / tally.episodes, 2),
        "ms_per_episode": round(tally.seconds * 1000 / tally.episodes, 2),
    }


def run(_scratch):
    panel, swarm = shipped("math-panel"), shipped("math-swarm")
    rows = {
        "panel_classic": (panel, CLASSIC),
        "panel_default": (panel, DEFAULT),
        "panel_default_without_reliability": (without_reliability(panel), DEFAULT),
        "swarm_classic": (swarm, CLASSIC),
        "swarm_default": (swarm, DEFAULT),
        "swarm_default_without_settling": (swarm, replace(DEFAULT, settling_lead=None)),
    }
    found = {"simulation": True, "shares": "value, and Wilson's 95% interval"}
    for name, (package, policy) in rows.items():
        seeds = SEEDS // 5 if package is swarm else SEEDS
        single, tally = compare([Contender(package)], range(1, seeds + 1), policy)
        found.setdefault("single_seat", figures(single))
        found[name] = figures(tally)
    return found
