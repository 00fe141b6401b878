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

from django.db.models import QuerySet
from django.utils import timezone

from apps.cells import allowance
from apps.cells.models import Cell, Part
from apps.cells.parts import paths_of_bee
from apps.formats.files import Json
from apps.guards import tallies
from apps.guards.models import Result, Seat, Watch
from apps.projects.changes import record
from apps.projects.models import Project
from apps.projects.scope import prepared
from apps.trust import wald
from apps.trust.lots import Lot
from apps.trust.records import FAULTS, NEWCOMER, Mark, Record, enough_verdicts

Standing, State = Result.Standing, Seat.State

_DOWNTIME = timedelta(minutes=2)
"""A deadline that is found this long overdue passed while Waggle was down, and counts against nobody."""

_BUSY = (State.HELD, State.SEALED, State.REJECTING, State.REPLAYING)
_CHANGING = ("standing", "wants_seats", "may_reveal", "approvals", "one_in", "stalls", "due", "is_closed")


@prepared
def _result(result_id: int) -> QuerySet[Result]:
    own = [field.name for field in Result._meta.concrete_fields if field.name not in ("traps", "material")]
    watch = [f"project__watch__{name}" for name in ("one_in", "floor", "was_public")]
    project = [f"project__{name}" for name in ("listing", "is_taken_down", "is_paused", "is_replay")]
    found = Result.objects.select_related("project__watch", "cell").filter(id=result_id)
    return found.only(*own, *watch, *project, "cell__kind", "cell__subject", "cell__finished")


@prepared
def _seats(result_id: int) -> QuerySet[Seat]:
    return Seat.objects.filter(result=result_id).order_by("id")


@prepared
def newer_parts(paths: list[str], last_part: int) -> QuerySet[Part, int]:
    return Part.objects.filter(path__in=paths, id__gt=last_part).values_list("id", flat=True)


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
        (self.result,), self.seats = _result(result_id), _seats(result_id)
        self.project = self.result.project
        self._joining, self._saved = joining, self._state()

    def _state(self) -> dict[str, Json]:
        return {name: getattr(self.result, name) for name in _CHANGING}

    def seat(self, seat_id: int) -> Seat | None:
        return next((seat for seat in self.seats if seat.id == seat_id), None)

    def _in(self, *states: str) -> list[Seat]:
        return [seat for seat in self.seats if seat.state in states]

    @cached_property
    def _records(self) -> dict[tuple[UUID, int], Record]:
        people = [seat.person for seat in self.seats if seat.state != State.AUTHOR] + (
            [self._joining] if self._joining else []
        )
        return tallies.records_of(people, self.project.id)

    def record_of(self, seat: Seat) -> Record:
        return self._records.get((tallies.chain_of(seat), seat.person), NEWCOMER)

    @property
    def facts(self) -> dict[str, Json]:
        """What every entry about the result says."""
        result = self.result
        return {"result": result.number, "cell": result.cell.label, "listed": self.project.is_listed}

    def judge(self, seats: list[Seat], mark: Mark) -> None:
        for seat in seats:
            seat.state, seat.mark, seat.case, seat.casts_doubt = State.JUDGED, mark.value, None, mark in FAULTS
            seat.save(update_fields=["state", "mark", "case", "casts_doubt"])
        if seats:
            tallies.note(seats)
            self.__dict__.pop("_records", None)

    def drop(self, seat: Seat, strike: allowance.Strike | None) -> None:
        if seat.is_team and strike != allowance.Strike.RETURNED:
            # A small team may have nobody else. They will be given the very same job, so they have redrawn nothing.
            self.seats.remove(seat)
            seat.delete()
            return
        seat.state = State.DROPPED
        seat.save(update_fields=["state"])
        if strike and not seat.is_team:
            allowance.strike(seat.person, strike)

    def void_if_changed(self) -> None:
        result, cell = self.result, self.result.cell
        if result.stands and (result.has_changed_cell or newer_parts(paths_of_bee(cell.subject), result.last_part)):
            self.settle(Standing.VOID)
            Cell.objects.filter(id=cell.id, status=Cell.Status.DONE).update(is_unwatched=True)

    def settle(self, standing: Result.Standing, **facts: Json) -> None:
        self.result.standing = standing
        record(self.project, "result.settled", **self.facts, standing=standing.value, **facts)

    def recount(self) -> None:
        result, now = self.result, timezone.now()
        for seat in self._in(State.HELD):
            if seat.until <= now:
                self.drop(seat, allowance.Strike.LAPSED if now - seat.until < _DOWNTIME else None)
        for seat in self._in(State.SEALED):
            if seat.sealed and (last_call := seat.sealed + wald.LAST_CALL) <= now:
                self.judge([seat], Mark.SILENT if now - last_call < _DOWNTIME else Mark.UNHEARD)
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
        times += [seat.sealed + wald.LAST_CALL for seat in self._in(State.SEALED) if seat.sealed]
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
        has_heard_enough = sum(bool(seat.salt) and seat.trap is None for seat in self.seats) >= enough_verdicts(terms)
        result.stalls = min(result.stalls, now) if has_heard_enough else result.opened + wald.PATIENCE

    def _close(self) -> None:
        """Publishes the secret and the verdicts. It closes again if a later counterexample blames an approval."""
        result = self.result
        unmarked = [seat for seat in self._in(State.JUDGED) if not seat.mark]
        self.judge(unmarked, Mark.UPHELD if result.standing == Standing.VERIFIED else Mark.UNPROVEN)
        judged = self._in(State.JUDGED)
        rows = [[seat.person, seat.token, seat.salt, seat.case_hash, seat.trap, seat.mark] for seat in judged]
        promised: Json = {"secret": result.secret, "traps": result.trap_count, "digest": result.digest}
        record(self.project, "seats.opened", **self.facts, round=result.round, **promised, seats=rows)
        for seat in judged + self._in(State.DROPPED):
            seat.state, seat.network = State.OPENED if seat.state == State.JUDGED else seat.state, ""
            seat.save(update_fields=["state", "network"])
        result.is_closed = True


def up_to_date(result_id: int, *, joining: int | None = None) -> Panel:
    """With all that time, and changes to its Bee, have done to it."""
    panel = Panel(result_id, joining=joining)
    panel.void_if_changed()
    panel.recount()
    return panel
