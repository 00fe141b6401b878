"""Folds one project's entries, in order, into awards and deeds."""

from collections.abc import Callable
from datetime import datetime

from apps.merit import cells, guarding, publishing, scouting
from apps.merit.earning import Earnings, Facts


def _take_over(earnings: Earnings, facts: Facts) -> None:
    earnings.memory.is_replay |= bool(facts.get("replay"))
    if owner := facts.get("actor"):
        earnings.memory.owners.append(owner)


_Rule = Callable[[Earnings, Facts], None]
_REMEMBERING: dict[str, _Rule] = {
    "project.created": _take_over,
    "owner.changed": _take_over,
    "cells.inherited": cells.inherit,
    "split.approved": scouting.approve_split,
    "split.refused": scouting.drop_split,
    "split.undone": scouting.drop_split,
    "verdict.sealed": guarding.seal,
    "result.settled": guarding.settle,
}
PAYING: dict[str, _Rule] = {
    "cell.checked": cells.check,
    "lease.expired": cells.lapse,
    "result.refuted": cells.refute,
    "plan.adopted": scouting.adopt_plan,
    "split.adopted": scouting.adopt_split,
    "seats.opened": guarding.open_seats,
    "release.live": publishing.publish,
}
"""The kinds of entry that can give an award or a deed."""
RULES = _REMEMBERING | PAYING
"""The kinds that matter. All are public, so whoever may see a project can audit what it paid."""


def notes_for(kind: str, facts: Facts) -> list[str]:
    """The names of the notes that an entry's rule reads or writes."""
    match kind:
        case "cell.checked" | "result.refuted":
            return [cells.job_of(facts.get("cell", ""), facts.get("branch", ""))]
        case "cells.inherited":
            return list(map(cells.job_of, facts["cells"]))
        case "verdict.sealed" | "result.settled" | "seats.opened":
            return [guarding.name_of(facts)]
    return []


def take(earnings: Earnings, number: int, at: datetime, kind: str, facts: Facts) -> None:
    for name in notes_for(kind, facts):
        earnings.notes.setdefault(name, {})
    with earnings.entry(number, at):
        RULES[kind](earnings, facts)
