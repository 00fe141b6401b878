"""What guards earn. Nothing follows from a seat until its result's seats are all opened in the registry.

So neither pay nor the lack of it shows a trap or a verdict sooner than that entry does. Until then, a result's note
holds the seats that `proven` guards have sealed, and those that were `counted`.
"""

from apps.merit.amounts import A_PROVEN_CATCH, A_VERDICT, GUARD, TRAP
from apps.merit.deeds import CAUGHT, GUARDED, MISSED, OVERTURNED, SILENT
from apps.merit.earning import Earnings, Facts
from apps.trust.records import Mark, Record

PAID_ROUNDS = 3
"""A Bee can be reopened at will, so only its first versions pay their guards."""

_FAULTS: dict[str, str] = {Mark.MISSED: MISSED, Mark.OVERTURNED: OVERTURNED, Mark.SILENT: SILENT}


def name_of(facts: Facts) -> str:
    return f"result {facts['result']}"


def seal(earnings: Earnings, facts: Facts) -> None:
    if (record := Record(*facts["record"])).is_possible and record.is_proven:
        earnings.notes[name_of(facts)].setdefault("proven", []).append(facts["seat"])


def settle(earnings: Earnings, facts: Facts) -> None:
    if approvals := facts.get("approvals"):
        earnings.notes[name_of(facts)]["counted"] = [token for token, *_rest in approvals]


def open_seats(earnings: Earnings, facts: Facts) -> None:
    """An unproven guard meets many more traps. With the proven guard's bounty, it would pay never to be proven."""
    note = earnings.notes.pop(name_of(facts))
    for person, token, _salt, _case, _trap, mark, *_rest in facts["seats"]:
        is_public = earnings.is_public(person, bool(facts["listed"]))
        if mark in _FAULTS and is_public:
            earnings.credit(person, _FAULTS[mark])
        elif facts["round"] > PAID_ROUNDS:
            continue
        elif mark == Mark.UPHELD and token in note.get("counted", ()):
            earnings.pay({str(person): is_public}, GUARD, A_VERDICT, GUARDED)
        elif mark == Mark.FOUND:
            earnings.pay({str(person): is_public}, GUARD, A_VERDICT)
        elif mark == Mark.CAUGHT:
            earnings.give(person, TRAP, A_PROVEN_CATCH if token in note.get("proven", ()) else A_VERDICT, is_public)
            if is_public:
                earnings.credit(person, CAUGHT)
