"""Wrong Bees that guards accept, against the published probabilities; and guards seated as their records grow.

docs/trust.md has the method. TRUST_BEES sets the Bees in each trial (240), and TRUST_SEED the seed (1).
"""

import math
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from statistics import fmean

from apps.cli.options import set_up

BEES, SEED = int(os.environ.get("TRUST_BEES", 240)), int(os.environ.get("TRUST_SEED", 1))
PERCENTS = (10, 20, 30, 40)
STAGES = 10


def _at_most(events, trials, chance):
    ways = (math.lgamma(trials + 1) - math.lgamma(k + 1) - math.lgamma(trials - k + 1) for k in range(events + 1))
    return sum(math.exp(way + k * math.log(chance) + (trials - k) * math.log1p(-chance)) for k, way in enumerate(ways))


def _chance_where(events, trials, tail):
    low, high = 0, 1
    for _step in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if _at_most(events, trials, middle) > tail else (low, middle)
    return low


def interval(events, trials):
    """Clopper and Pearson's exact 95% interval for the chance of an event."""
    return _chance_where(events - 1, trials, 0.975), _chance_where(events, trials, 0.025)


def summary(fates):
    verified, sound = [fate for fate in fates if fate.one_in], [fate for fate in fates if not fate.is_wrong]
    false = [fate for fate in verified if fate.is_wrong]
    return {
        "wrong": len(fates) - len(sound),
        "verified": len(verified),
        "false": len(false),
        "false_95": [round(end * len(verified), 2) for end in interval(len(false), len(verified))],
        "bound": round(sum(1 / fate.one_in for fate in verified), 4),
        "false_left_standing": sum(fate.standing == "verified" for fate in false),
        "sound_refuted": sum(fate.standing == "refuted" for fate in sound),
        "undecided": sum(fate.standing == "waiting" for fate in fates),
    }


def seating(fates):
    """For sound Bees. Those seated include whoever was given a trap."""
    verified = [fate for fate in fates if fate.one_in and not fate.is_wrong]
    return {name: round(fmean(getattr(fate, name) for fate in verified), 1) for name in ("seated", "counted")}


def _told(row):
    print(row, file=sys.stderr)
    return row


def trial(crowd, start, manner, percent, bees):
    with crowd.turned(manner, percent):
        fates = crowd.judge(bees)
        benched = dict(zip(("benched", "honest_benched"), crowd.benched, strict=True))
    return _told({"start": start, "manner": manner, "percent": percent} | summary(fates) | seating(fates) | benched)


def rare_flaws(crowd, start, bees):
    """Every Bee is wrong, on one input in a hundred, and every guard is honest."""
    with crowd.turned("honest", 0):
        fates = crowd.judge(bees, flaw="rare", wrong_one_in=1)
    accepted, jobs = sum(bool(fate.one_in) for fate in fates), [each for fate in fates for each in fate.failed_jobs]
    shown = {"accepted_95": [round(end, 2) for end in interval(accepted, bees)], "jobs_failing": round(fmean(jobs), 2)}
    return _told({"start": start, "wrong": bees, "accepted": accepted} | shown)


def as_newcomers(crowd, bees):
    manners = ("lazy", "lying", "rushing")
    trials = [trial(crowd, "new", manner, percent, bees) for manner in manners for percent in PERCENTS]
    return {"trials": trials, "rare_flaws": [rare_flaws(crowd, "new", bees // 3)]}


def as_proven(crowd, bees):
    """All are honest until they have built up their weight."""
    growth, fates, step = [], [], bees // 2
    for stage in range(STAGES):
        fates += (latest := crowd.judge(step))
        seats = round(sum(fate.seated for fate in fates) / len(crowd.guards))
        growth.append(
            _told({"bees": (stage + 1) * step, "seats_each": seats, "proven": crowd.proven} | seating(latest))
        )
    trials = [_told({"start": "new", "manner": "honest", "percent": 0} | summary(fates) | seating(fates))]
    for manner in ("lazy", "lying", "colluding", "rushing"):
        trials += [trial(crowd, "proven", manner, percent, bees) for percent in PERCENTS]
    return {"growth": growth, "trials": trials, "rare_flaws": [rare_flaws(crowd, "proven", bees // 3)]}


def _in_a_site_of_its_own(half, folder):
    set_up(folder / half.__name__)
    from tests.benchmarks._guarding import Crowd

    with Crowd(SEED).simulated() as crowd:
        return half(crowd, BEES)


def run(scratch):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        new, proven = pool.map(_in_a_site_of_its_own, (as_newcomers, as_proven), [scratch] * 2)
    return {name: new.get(name, []) + rows for name, rows in proven.items()}
