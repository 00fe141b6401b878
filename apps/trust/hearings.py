"""One result, as the audit reads it from the entries: its commitments, its settlement, and the opening of its seats."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from apps.audit.entries import Entry, Finding
from apps.formats.files import Json
from apps.trust import wald
from apps.trust.lots import Lot, promise_of
from apps.trust.records import Mark, Record, enough_verdicts
from apps.trust.verdicts import commitment_from
from apps.wording import _

STANDING = ("waiting", "verified", "arbitrated")
_MOVES = {
    "waiting": {"verified", "arbitrated", "returned", "refuted", "void"},
    "verified": {"refuted", "void"},
    "arbitrated": {"refuted", "void"},
}


def record_in(counts: Json) -> Record:
    """The cost of its quantiles grows with its counts, so they are checked first."""
    if len(counts) != len(Record._fields) or not (record := Record(*counts)).is_possible:
        raise ValueError("No guard can have such a record.")
    return record


class Promised(NamedTuple):
    secret: str
    traps: int
    digest: str


@dataclass
class Seat:
    person: int
    turn: int
    commitment: str
    record: Record
    is_sitewide: bool
    is_counted: bool = False
    mark: str = ""
    """Empty until it is opened."""
    trap: int | None = None


@dataclass
class Hearing:
    number: int
    cell: str
    authors: set[int]
    promise: str
    opened: datetime
    standing: str = "waiting"
    settled: datetime | None = None
    approvals: int = 0
    one_in: int | None = None
    ruling: bool | None = None
    """Whether the owner has accepted it, if they have ruled."""
    promised: Promised | None = None
    seats: dict[str, Seat] = field(default_factory=dict)
    _turns: dict[int, list[Seat]] = field(default_factory=lambda: defaultdict(list))

    def _finding(self, code: str, entry: Entry, sentence: str) -> Finding:
        said = _("Entry %(number)s, on “%(cell)s”: %(fault)s", number=entry.number, cell=self.cell, fault=sentence)
        return Finding(code, said, entry.number)

    def lot_of(self, seat: Seat) -> Lot:
        assert self.promised
        return Lot(self.promised.secret, seat.person, seat.turn)

    def seal(self, entry: Entry) -> Iterator[Finding]:
        body, person = entry.body, entry.body["actor"]
        if person in self.authors:
            yield self._finding("guard.own", entry, _("the guard wrote this Bee."))
        if self.promised:
            yield self._finding("verdict.late", entry, _("the verdict was sealed after the secret was published."))
        if body["seat"] in self.seats:
            yield self._finding("verdict.twice", entry, _("the seat has a verdict already."))
            return
        turns = self._turns[person]
        turns.append(Seat(person, len(turns), body["commitment"], record_in(body["record"]), bool(body["sitewide"])))
        self.seats[body["seat"]] = turns[-1]

    def move(self, entry: Entry, standing: str) -> Iterator[Finding]:
        if standing not in _MOVES.get(self.standing, ()):
            said = _("a result cannot go from %(before)s to %(after)s.", before=self.standing, after=standing)
            yield self._finding("result.move", entry, said)
        self.standing, self.settled = standing, self.settled or entry.at

    def verify(self, entry: Entry, terms: wald.Terms) -> Iterator[Finding]:
        body, weights = entry.body, dict[int, int]()
        self.approvals, self.one_in = len(body["approvals"]), body["one_in"]
        for token, salt, counts in body["approvals"]:
            seat = self.seats.get(token)
            if seat is None or commitment_from(token, salt, "") != seat.commitment:
                yield self._finding("verdict.forged", entry, _("it counts an approval that no guard committed to."))
            elif seat.person in weights:
                yield self._finding("guard.twice", entry, _("it counts one guard twice."))
            else:
                seat.is_counted, weights[seat.person] = True, record_in(counts).weight
        if tuple(body["terms"]) != terms:
            yield self._finding("terms.differ", entry, _("its terms are not those in force."))
        if sum(weight > 0 for weight in weights.values()) < terms.floor:
            said = _("it is verified by fewer than the %(floor)s guards that it needs.", floor=terms.floor)
            yield self._finding("guards.few", entry, said)
        elif not terms.are_met(list(weights.values())):
            said = _("its guards weigh too little for 1 in %(one_in)s.", one_in=terms.one_in)
            yield self._finding("guards.light", entry, said)
        if self.one_in != (due := wald.one_in(list(weights.values()))):
            said = _("it publishes 1 in %(said)s, and the weights give 1 in %(due)s.", said=self.one_in, due=due)
            yield self._finding("probability.differs", entry, said)

    def arbitrate(self, entry: Entry, terms: wald.Terms) -> Iterator[Finding]:
        if self.ruling != (self.standing == "arbitrated"):
            yield self._finding("ruling.missing", entry, _("the owner gave no such ruling, or no reason for it."))
        if entry.at < self.opened + wald.PATIENCE and len(self.seats) < enough_verdicts(terms):
            yield self._finding("ruling.early", entry, _("the owner ruled while the guards still had time."))

    def open(self, entry: Entry) -> Iterator[Finding]:
        """A later opening holds only the approvals that a counterexample has shown to be false."""
        body, is_first = entry.body, self.promised is None
        promised = Promised(body["secret"], int(body["traps"]), body["digest"])
        if promise_of(*promised) != self.promise:
            yield self._finding("secret.changed", entry, _("the secret is not the one that was promised."))
        if self.standing == "waiting":
            yield self._finding("secret.early", entry, _("the secret was published while guards could still sit."))
        self.promised = promised
        for person, token, salt, case_hash, trap, mark in body["seats"]:
            seat = self.seats.get(token)
            is_theirs = seat is not None and seat.person == person
            if not (seat and is_theirs) or (salt and commitment_from(token, salt, case_hash) != seat.commitment):
                yield self._finding("verdict.forged", entry, _("it holds a verdict that its guard did not commit to."))
                continue
            is_fitting = mark == Mark.MISSED != seat.mark if seat.mark else True
            seat.mark, seat.trap = mark, trap
            yield from self._faults_of_lot(entry, seat)
            if not is_fitting or mark not in self._marks_for(seat, is_revealed=bool(salt), rejects=bool(case_hash)):
                said = _("the verdict of person %(person)s cannot be marked “%(mark)s”.", person=person, mark=mark)
                yield self._finding("mark.wrong", entry, said)
        if is_first:
            yield from self._faults_of_seating(entry)

    def _faults_of_lot(self, entry: Entry, seat: Seat) -> Iterator[Finding]:
        assert self.promised
        due = self.lot_of(seat).trap(seat.record, self.promised.traps)
        if due is not None and seat.trap is None:
            said = _("person %(person)s drew a trap, and was not given it.", person=seat.person)
            yield self._finding("trap.skipped", entry, said)
        elif due != seat.trap:
            said = _("person %(person)s was given a trap that they did not draw.", person=seat.person)
            yield self._finding("trap.planted", entry, said)
        if seat.is_counted and seat.trap is not None:
            yield self._finding("trap.counted", entry, _("an approval of a trap was counted for the real Bee."))

    def _marks_for(self, seat: Seat, *, is_revealed: bool, rejects: bool) -> set[Mark]:
        if not is_revealed:
            return set() if seat.is_counted else {Mark.SILENT, Mark.UNHEARD}
        if seat.trap is not None:
            return {Mark.MISSED if not rejects else Mark.PRACTISED if seat.record.is_benched else Mark.CAUGHT}
        # These say that the Bee is wrong, so it cannot still stand.
        failing = set() if self.standing in STANDING else {Mark.FOUND if rejects else Mark.MISSED}
        if rejects:
            return failing | {Mark.OVERTURNED, Mark.UNHEARD}
        return failing | {Mark.UPHELD if self.standing == "verified" else Mark.UNPROVEN}

    def _faults_of_seating(self, entry: Entry) -> Iterator[Finding]:
        for person, turns in self._turns.items():
            if not all(seat.mark for seat in turns):
                said = _("the sealed verdict of person %(person)s is left out.", person=person)
                yield self._finding("verdict.dropped", entry, said)
            elif any(seat.mark != Mark.CAUGHT for seat in turns[:-1]):
                yield self._finding("guard.twice", entry, _("person %(person)s had a second seat.", person=person))
