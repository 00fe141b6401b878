"""What an answer that did not finish a cell leaves behind.

A volunteer's draft, and what the gate said of it, stay with their deal. The cell keeps what it had, so a stranger
cannot spoil it for the next person. Nor can failing leave it stuck on the owner, unless several proven people do.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.utils import timezone

from apps.cells.allowance import Strike, newcomers_of
from apps.cells.deals import current_deals, is_current
from apps.cells.leases import TO_CORRECT
from apps.cells.models import Allowance, Answer, Cell, Deal
from apps.cells.tiers import FAILURES_A_TIER, escalate
from apps.formats.files import Json
from apps.gate.job import Job

Status = Cell.Status

MOST_TRIES = 5
"""Of any kind: a reply that was cut off is no failure, but cannot be sent for ever."""
REST = timedelta(hours=1)
_OWN = ("draft", "feedback", "wanted")
# Each of these halts the work of others, on nothing but its author's word.
_HALTING = ("objection", "return", "unfit", "untestable")


def attempt_at(cell: Cell) -> Json:
    return {name: getattr(cell, name) for name in _OWN}


def resume(cell: Cell, attempt: Json) -> None:
    """In memory only."""
    for name, value in attempt.items():
        setattr(cell, name, value)


@contextmanager
def kept_apart(cell: Cell, attempt: Json) -> Iterator[None]:
    """Within it the cell holds the attempt, and no earlier failure. Unless it is finished it is then as it was."""
    shared = attempt_at(cell) | {"failures": cell.failures}
    resume(cell, attempt | {"failures": []})
    yield
    if cell.status == Status.STUCK:
        # The owner has to read why.
        del shared["feedback"]
    if cell.status != Status.DONE:
        resume(cell, shared)
        cell.save(update_fields=shared)


def is_objection(job: Job) -> bool:
    return not job["problems"] and job.get("statement", {}).get("kind") in _HALTING


def is_seconded(cell: Cell, person_id: int | None) -> bool:
    """Whether someone else has objected too, who is not just another new account at the same address."""
    others = Deal.objects.filter(cell=cell, has_objected=True).exclude(person=person_id)
    if network := Allowance.objects.filter(person=person_id).values_list("network", flat=True).first():
        others = others.exclude(person__in=newcomers_of(network))
    return any(is_current(deal, cell) for deal in others)


def count_proven_failures(cell: Cell, person_id: int | None) -> None:
    """Inside `kept_apart`, before a failure is judged: a proven volunteer's adds to those of the others."""
    proven = Allowance.objects.filter(is_proven=True).values("person")
    deals = [deal for deal in Deal.objects.filter(cell=cell, person__in=proven) if is_current(deal, cell)]
    if any(deal.person_id == person_id and deal.failures < FAILURES_A_TIER for deal in deals):
        cell.failures = [f"{deal.id}.{n}" for deal in deals for n in range(min(deal.failures, FAILURES_A_TIER))]


def leave_time_to_correct(cell: Cell) -> None:
    if cell.status == Status.OPEN and cell.held_until:
        cell.held_until = max(cell.held_until, timezone.now() + TO_CORRECT)
        cell.save(update_fields=["held_until"])


def count_setback(answer: Answer, cell: Cell, job: Job, *, is_confirmed: bool) -> Strike | None:
    """For a cell that the answer left unfinished. Returns what that should cost, if its author is a volunteer."""
    leave_time_to_correct(cell)
    if (deal := current_deals([cell], answer.by_id).get(cell.id)) is None:
        return None
    deal.tries, deal.failures = deal.tries + 1, deal.failures + is_confirmed
    has_failed = is_confirmed and deal.failures % FAILURES_A_TIER == 0
    cost = None
    if "attempt" in job:
        deal.attempt, deal.has_objected = attempt_at(cell), deal.has_objected or is_objection(job)
        # Passing the card on with a word would otherwise be a free way to draw again.
        passes_it_on = is_objection(job) or (cell.status != Status.OPEN and not is_confirmed)
        deal.is_spent = has_failed or passes_it_on or deal.tries >= MOST_TRIES
        if deal.is_spent:
            deal.barred_until = timezone.now() + REST
        if deal.is_spent or (is_confirmed and deal.failures > 1):
            cost = Strike.RETURNED if passes_it_on else Strike.FAILED
    deal.save()
    if has_failed or deal.is_spent:
        cell.held_until = None
        cell.save(update_fields=["held_until"])
    if is_confirmed:
        escalate(cell)
    return cost
