"""What plans and splits earn. Each path pays once, however often its split is undone and made again.

One that the owner approves pays then. A deeper split is adopted unseen, so it pays only when something is built on it.
"""

from collections.abc import Iterable

from apps.merit.amounts import A_LEVEL, CELLS, HEIGHT
from apps.merit.deeds import CONFIRMED, SCOUTED
from apps.merit.earning import Authors, Earnings, Facts, if_still_listed


def _job(path: str) -> str:
    return f"split {path}".strip()


def _lineage(path: str) -> list[str]:
    numbers = path.split(".") if path else []
    return [".".join(numbers[:depth]) for depth in range(len(numbers) + 1)]


def propose(earnings: Earnings, job: str, authors: Authors) -> None:
    """A plan is corrected, and so is the work of all who had a hand in it. A split is made afresh."""
    scouts = earnings.memory.scouts
    scouts[job] = scouts.get(job, {}) | authors if job.startswith("plan") else authors


def _pay(earnings: Earnings, job: str, is_listed: bool) -> None:
    memory, kind = earnings.memory, job.partition(" ")[0]
    if (authors := memory.scouts.get(job)) and job not in memory.scouted:
        memory.scouted.append(job)
        earnings.pay(if_still_listed(authors, is_listed), kind, CELLS[kind], CONFIRMED, SCOUTED)


def adopt_plan(earnings: Earnings, facts: Facts) -> None:
    for job in [job for job in earnings.memory.scouts if job.startswith("plan")]:
        _pay(earnings, job, bool(facts.get("listed")))
        del earnings.memory.scouts[job]


def approve_split(earnings: Earnings, facts: Facts) -> None:
    earnings.memory.approved = facts["feature"]


def adopt_split(earnings: Earnings, facts: Facts) -> None:
    """An app's first split is the answer to its plan cell."""
    memory, path = earnings.memory, facts["feature"]
    memory.splits[path] = bool(facts["parts"])
    if facts["cell"] == "plan":
        memory.scouts[_job(path)] = memory.scouts.pop("plan", {})
    if memory.approved == path:
        memory.approved = None
        _pay(earnings, _job(path), bool(facts["listed"]))


def drop_split(earnings: Earnings, facts: Facts) -> None:
    """It was refused or undone, with all under it. What has been paid stays paid, and nothing more will be."""
    memory, path = earnings.memory, facts["feature"]
    for each in [path, *(each for each in memory.splits if path in _lineage(each))]:
        memory.splits.pop(each, None)
        memory.scouts.pop(_job(each), None)
    if not path:
        memory.scouts.pop("plan", None)


def _pay_splits(earnings: Earnings, paths: Iterable[str], is_listed: bool) -> None:
    for path in paths:
        if path in earnings.memory.splits:
            _pay(earnings, _job(path), is_listed)


def finish_feature(earnings: Earnings, path: str, is_listed: bool) -> None:
    _pay_splits(earnings, _lineage(path), is_listed)


def finish_all(earnings: Earnings, is_listed: bool) -> None:
    _pay_splits(earnings, earnings.memory.splits, is_listed)


def pay_heights(earnings: Earnings, is_listed: bool) -> None:
    """A split is worth a quarter more for each level under it, which is known only once the tree has been built."""
    heights: dict[str, int] = {}
    for lineage in (_lineage(path) for path, has_parts in earnings.memory.splits.items() if has_parts):
        for height, path in enumerate(reversed(lineage), 1):
            heights[path] = max(height, heights.get(path, 0))
    for path, height in heights.items():
        earnings.pay(if_still_listed(earnings.memory.scouts.get(_job(path), {}), is_listed), HEIGHT, height * A_LEVEL)
