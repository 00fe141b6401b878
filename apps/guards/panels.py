"""A result with its seats. Whatever changes one ends with `recount`, which works out all that follows.

    waiting → verified | arbitrated → refuted | void
            → returned | refuted | void

A trap holds a place like any seat until its guard has committed, so nothing that they can see gives it away.
Approvals are weighed as their guards' records are now, so a guard who is caught loses those still being counted.
Use a panel inside one `changing`.
"""

from datetime import timedelta
from functools import cached_property
from uuid import UUID

from django.utils import timezone

from apps.audit.entries import SITE
from apps.cells import allowance
from apps.cells.models import Cell, Part
from apps.formats.files import Json
from apps.guards import tallies
from apps.guards.models import Result, Seat, Watch
from apps.projects.changes import record
from apps.projects.models import Project
from apps.trust import wald
from apps.trust.lots import Lot
from apps.trust.records import NEWCOMER, Mark, Record, enough_verdicts

Standing, State = Result.Standing, Seat.State

SEAT = timedelta(minutes=5)
"""To commit, and then again to reveal before the place is offered to someone else."""
LAST_CALL = timedelta(hours=1)
"""From a commitment until it counts as never revealed."""

LEAVES = ("bee.js", "contract.json", "tests.json", "properties.js", "reference.js")

_BUSY = (State.HELD, State.SEALED, State.REJECTING, State.REPLAYING)
_CHANGING = ("standing", "wants_seats", "may_reveal", "approvals", "one_in", "stalls", "due", "is_closed")


def paths_of(bee: str) -> list[str]:
    return [f"bees/{bee}/{leaf}" for leaf in LEAVES]


def terms_of(project: Project) -> wald.Terms:
    """Its `watch` must have been selected with it, or it must be in scope."""
    watch: Watch | None = getattr(project, "watch", None)
    chosen, was_public = (watch.chosen, watch.was_public) if watch else (None, False)
    return wald.terms_for(chosen, was_public=was_public, is_public=project.is_listed)


def lot_of(seat: Seat, result: Result) -> Lot:
    return Lot(result.secret, seat.person, seat.turn)


class Panel:
    def __init__(self, result_id: int, *, joining: int | None = None) -> None:
        """`joining` is someone whose record will be wanted, although they have no seat yet."""
        found = Result.objects.select_related("project__watch", "cell")
        self.result = found.defer("project__goal", "project__notice", *_BULK_OF_A_CELL).get(id=result_id)
        self.project = self.result.project
        self.seats = list(Seat.objects.filter(result=result_id).order_by("id"))
        self._joining, self._saved = joining, self._state()

    def _state(self) -> dict[str, Json]:
        return {name: getattr(self.result, name) for name in _CHANGING}

    def seat(self, seat_id: int) -> Seat | None:
        return next((seat for seat in self.seats if seat.id == seat_id), None)

    def _in(self, *states: str) -> list[Seat]:
        return [seat for seat in self.seats if seat.state in states]

    @cached_property
    def _records(self) -> dict[tuple[UUID, int], Record]:
        people = [seat.person for seat in self.seats] + ([self._joining] if self._joining else [])
        return tallies.records_of(people, [SITE, self.project.id])

    def record_of(self, seat: Seat) -> Record:
        return self._records.get((tallies.chain_of(seat), seat.person), NEWCOMER)

    @property
    def facts(self) -> dict[str, Json]:
        """What every entry about the result says."""
        result = self.result
        return {"result": result.number, "cell": result.cell.label, "listed": self.project.is_listed}

    def judge(self, seats: list[Seat], mark: Mark) -> None:
        for seat in seats:
            seat.state, seat.mark, seat.case = State.JUDGED, mark.value, None
        if seats:
            Seat.objects.filter(id__in=[seat.id for seat in seats]).update(state=State.JUDGED, mark=mark, case=None)
            tallies.note(seats)
            self.__dict__.pop("_records", None)

    def drop(self, seat: Seat, strike: allowance.Strike) -> None:
        if seat.is_team and strike == allowance.Strike.LAPSED:
            # A small team may have nobody else. They will be given the very same job, so they have redrawn nothing.
            self.seats.remove(seat)
            seat.delete()
            return
        seat.state = State.DROPPED
        seat.save(update_fields=["state"])
        if not seat.is_team:
            allowance.strike(seat.person, strike)

    def void_if_changed(self) -> None:
        result, cell = self.result, self.result.cell
        newer = Part.objects.filter(path__in=paths_of(cell.subject), id__gt=result.last_part)
        if result.stands and (cell.finished != result.finished or newer.exists()):
            self.settle(Standing.VOID)
            Cell.objects.filter(id=cell.id, status=Cell.Status.DONE).update(is_unwatched=True)

    def settle(self, standing: Result.Standing, **facts: Json) -> None:
        self.result.standing = standing
        record(self.project, "result.settled", **self.facts, standing=standing.value, **facts)

    def recount(self) -> None:
        result, now = self.result, timezone.now()
        for seat in self._in(State.HELD):
            if seat.until <= now:
                self.drop(seat, allowance.Strike.LAPSED)
        self.judge(
            [seat for seat in self._in(State.SEALED) if seat.sealed and seat.sealed + LAST_CALL <= now], Mark.SILENT
        )
        if result.standing == Standing.WAITING:
            self._weigh()
        if result.standing != Standing.WAITING:
            result.wants_seats = False
            if not result.is_closed and not self._in(*_BUSY):
                self._close()
        result.may_reveal = not result.wants_seats and not (
            result.standing == Standing.WAITING and self._in(State.HELD)
        )
        times = [seat.until for seat in self._in(State.HELD, State.SEALED) if seat.until > now]
        times += [seat.sealed + LAST_CALL for seat in self._in(State.SEALED) if seat.sealed]
        # Looking too early is harmless, and saves a write for most seats.
        result.due = min([*times, result.due] if times and result.due and result.due > now else times, default=None)
        if changed := [name for name, value in self._state().items() if value != self._saved[name]]:
            result.save(update_fields=changed)
            self._saved = self._state()

    def _weigh(self) -> None:
        result, terms, now = self.result, terms_of(self.project), timezone.now()
        counted = [seat for seat in self.seats if seat.is_approval and not self.record_of(seat).is_benched]
        weights = [self.record_of(seat).weight for seat in counted]
        if terms.are_met(weights) and not self._in(State.REJECTING):
            self.void_if_changed()
            if result.stands:
                result.approvals, result.one_in = len(counted), wald.one_in(weights)
                rows = [[seat.token, seat.salt, self.record_of(seat)] for seat in counted]
                self.settle(Standing.VERIFIED, terms=terms, approvals=rows, one_in=result.one_in)
            return
        sealed = [seat for seat in self._in(State.SEALED) if seat.trap is None and seat.until > now]
        hoped = [self.record_of(seat).weight for seat in self._in(State.HELD) + sealed]
        result.wants_seats = not terms.are_met(weights + hoped)
        if sum(bool(seat.salt) and seat.trap is None for seat in self.seats) >= enough_verdicts(terms):
            result.stalls = min(result.stalls, now)

    def _close(self) -> None:
        """Publishes the secret and the verdicts. It closes again if a later counterexample blames an approval."""
        result = self.result
        unmarked = [seat for seat in self._in(State.JUDGED) if not seat.mark]
        self.judge(unmarked, Mark.UPHELD if result.standing == Standing.VERIFIED else Mark.UNPROVEN)
        judged = self._in(State.JUDGED)
        rows = [[seat.person, seat.token, seat.salt, seat.case_hash, seat.trap, seat.mark] for seat in judged]
        record(self.project, "seats.opened", **self.facts, round=result.round, secret=result.secret, seats=rows)
        for seat in judged:
            seat.state = State.OPENED
        Seat.objects.filter(result=result, state=State.JUDGED).update(state=State.OPENED, network="")
        if self._in(State.DROPPED):
            Seat.objects.filter(result=result).update(network="")
        result.is_closed = True


_BULK_OF_A_CELL = [f"cell__{name}" for name in ("notes", "extra_tests", "counterexamples", "draft", "feedback")]
