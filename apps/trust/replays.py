"""The audit's replay of guarding in a project's chain. `hearings.py` has the rules for one result."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from apps.audit.entries import Entry, Finding
from apps.formats.files import Json
from apps.signing import statements
from apps.signing.keys import PUBLIC_BYTES, SIGNATURE_BYTES, PublicKey, from_text
from apps.trust import wald
from apps.trust.hearings import Hearing, record_in
from apps.trust.histories import MARKED, Histories
from apps.trust.numbers import UNIT
from apps.trust.records import FAULTS, Record
from apps.wording import _

# Seats are opened within about an hour of the settlement, or once a worker runs again.
_PATIENCE = timedelta(days=1)


class _Claim(NamedTuple):
    """That a guard had a record at some moment between two times."""

    number: int
    person: int
    record: Record
    since: datetime
    until: datetime


class Guarding:
    kinds = frozenset(
        {"cell.checked", "guarding.set", MARKED, "result.opened", "verdict.sealed"}
        | {"result.settled", "result.refuted", "result.arbitrated", "seats.opened"}
    )

    def __init__(self) -> None:
        self._hearings: dict[int, Hearing] = {}
        self._authors: dict[str, list[int]] = {}
        self._chosen: wald.Terms | None = None
        self._was_public = False
        self._own = Histories()
        self._claims: dict[bool, list[_Claim]] = {False: [], True: []}
        self._faults: dict[bool, Counter[tuple[int, str]]] = {False: Counter(), True: Counter()}
        """These two are by whether the record is the site's."""
        self._signers: dict[tuple[str, int], int] = {}
        self._unverified: defaultdict[str, list[Entry]] = defaultdict(list)
        self._verified = 0
        self._public: dict[str, str] = {}
        self.streams = {"keys": self._take_keys, "signatures": self._take_signatures}
        self._last: datetime | None = None
        self._is_crossed, self._rerun = False, set[int]()

    def fold(self, entry: Entry) -> Iterator[Finding]:
        body, number, self._last = entry.body, entry.number, entry.at
        if entry.kind == MARKED:
            yield from self._own.fold(entry)
        elif entry.kind == "cell.checked":
            if "authors" in body:
                self._authors[body["cell"]] = body["authors"]
        elif entry.kind == "guarding.set":
            self._chosen, self._was_public = wald.Terms(*body["terms"]), body["listed"]
            if not wald.are_allowed(self._chosen, is_public=self._was_public):
                said = _("Entry %(number)s sets terms for the guards that no owner may choose.", number=number)
                yield Finding("terms.differ", said, number)
        elif entry.kind == "result.opened" and body["result"] == len(self._hearings) + 1:
            authors = {*body["authors"], *self._authors.get(body["cell"], ())}
            self._hearings[body["result"]] = Hearing(body["result"], body["cell"], authors, body["promise"], entry.at)
        elif entry.kind != "result.opened" and (hearing := self._hearings.get(body["result"])):
            yield from self._hear(hearing, entry)
        else:
            said = _("Entry %(number)s names a result that was never opened, or opens one out of turn.", number=number)
            yield Finding("result.unknown", said, number)

    def _hear(self, hearing: Hearing, entry: Entry) -> Iterator[Finding]:
        body = entry.body
        if entry.kind == "verdict.sealed":
            yield from hearing.seal(entry)
            self._claim(entry, body["actor"], body["record"], bool(body["sitewide"]), wald.SEAT)
            yield from self._take_signature(entry)
        elif entry.kind == "result.arbitrated":
            # A private project keeps the reason for its team.
            hearing.ruling = body["accepted"] if body["reason"] is None or body["reason"].strip() else None
        elif entry.kind == "result.refuted":
            yield from hearing.move(entry, "refuted")
        elif entry.kind == "result.settled":
            yield from self._settle(hearing, entry)
        else:
            yield from hearing.open(entry)
            for person, token, *_verdict, mark in body["seats"]:
                if mark in FAULTS and (seat := hearing.seats.get(token)):
                    self._faults[seat.is_sitewide][person, mark] += 1

    def _settle(self, hearing: Hearing, entry: Entry) -> Iterator[Finding]:
        body = entry.body
        terms = wald.terms_for(self._chosen, was_public=self._was_public, is_public=body["listed"])
        yield from hearing.move(entry, body["standing"])
        if hearing.standing == "verified":
            yield from hearing.verify(entry, terms)
            for token, _salt, counts in body["approvals"]:
                if seat := hearing.seats.get(token):
                    self._claim(entry, seat.person, counts, seat.is_sitewide, timedelta())
        elif hearing.standing in ("arbitrated", "returned"):
            yield from hearing.arbitrate(entry, terms)

    def _claim(self, entry: Entry, person: int, counts: Json, is_sitewide: bool, age: timedelta) -> None:
        self._claims[is_sitewide].append(_Claim(entry.number, person, record_in(counts), entry.at - age, entry.at))

    def _take_signature(self, entry: Entry) -> Iterator[Finding]:
        if not entry.body.get("signature"):
            said = _("The verdict in entry %(number)s is not signed.", number=entry.number)
            yield Finding("verdict.unsigned", said, entry.number)
            return
        self._signers.setdefault((entry.body["key"], entry.body["actor"]), entry.number)
        self._unverified[entry.body["seat"]].append(entry)

    def _faults_of_records(self, histories: Histories, *, is_sitewide: bool) -> Iterator[Finding]:
        for number, person, record, since, until in self._claims[is_sitewide]:
            if not histories.has_had(person, record, since, until):
                words = {"number": number, "person": person}
                said = _("Entry %(number)s weighs person %(person)s by a record that they did not have.", **words)
                yield Finding("weight.forged", said, number)
        for person, _mark in self._faults[is_sitewide] - histories.marks:
            said = _("A fault of person %(person)s as a guard is missing from their record.", person=person)
            yield Finding("fault.dropped", said)

    def _faults_of_signers(self, holders: dict[str, int]) -> Iterator[Finding]:
        for (key, person), number in self._signers.items():
            if holders.get(key) != person:
                said = _("The verdict in entry %(number)s is signed by a key that is not its guard's.", number=number)
                yield Finding("verdict.forged", said, number)

    def cross(self, site: Histories) -> Iterator[Finding]:
        self._is_crossed = True
        yield from self._faults_of_records(site, is_sitewide=True)
        yield from self._faults_of_signers(site.holders)

    def reverify(self, work: Json) -> Iterable[Finding]:
        # The gate takes longer to load than most audits take to run.
        from apps.trust.rerunning import rerun

        if (hearing := self._hearings[work["result"]]).number in self._rerun:
            raise ValueError("It was given twice.")
        self._rerun.add(hearing.number)
        return rerun(hearing, work["material"], work["traps"])

    def compare(self, live: Json) -> Iterator[Finding]:
        yield from self._faults_of_records(self._own, is_sitewide=False)
        yield from self._own.compare(live)
        if not self._is_crossed:
            yield from self._faults_of_signers(dict(reversed(self._signers.keys())))
        yield from (_missing(entry) for entries in self._unverified.values() for entry in entries)
        if live["terms"] != (self._chosen and [*self._chosen, self._was_public]):
            yield Finding("terms.differ", _("The guards' terms on the site are not those that the owner last set."))
        shown = {number: row for number, *row in live["results"]}
        for number in sorted(shown.keys() | self._hearings.keys()):
            yield from self._faults_of_result(number, shown.get(number))

    def _take_keys(self, rows: Json) -> Iterable[Finding]:
        self._public.update(rows)
        return ()

    def _take_signatures(self, rows: Json) -> Iterator[Finding]:
        for seat, value in rows:
            for entry in self._unverified.pop(seat, ()):
                if (public := self._public.get(entry.body["key"])) is None:
                    yield _missing(entry)
                elif _is_signed(entry, public, value):
                    self._verified += 1
                else:
                    said = _("The key that entry %(number)s names did not sign that verdict.", number=entry.number)
                    yield Finding("verdict.forged", said, entry.number)

    def _faults_of_result(self, number: int, row: Json) -> Iterator[Finding]:
        if not (hearing := self._hearings.get(number)) or row is None:
            said = _("Result %(result)s is only on the site, or only in the entries.", result=number)
            yield Finding("result.differs", said)
            return
        cell, standing, approvals, one_in, is_closed = row
        if (cell, standing, approvals) != (hearing.cell, hearing.standing, hearing.approvals):
            said = _("What the guards made of “%(cell)s” is not on the site as in the entries.", cell=hearing.cell)
            yield Finding("result.differs", said)
        if one_in != hearing.one_in:
            words = {"cell": hearing.cell, "live": one_in or "–", "due": hearing.one_in or "–"}
            said = _("The site shows 1 in %(live)s for “%(cell)s”, and the entries give 1 in %(due)s.", **words)
            yield Finding("probability.differs", said)
        is_overdue = hearing.settled and self._last and self._last - hearing.settled > _PATIENCE
        if not hearing.promised and (is_closed or is_overdue):
            said = _("The secret and the verdicts of “%(cell)s” were never published.", cell=hearing.cell)
            yield Finding("secret.withheld", said)

    def notes(self) -> Iterator[str]:
        if not (hearings := self._hearings.values()):
            return
        opened = [hearing for hearing in hearings if hearing.promised]
        yield _(
            "Bees put before guards: %(results)s. With their verdicts still sealed: %(sealed)s. "
            "Verdicts: %(verdicts)s. Signatures verified here: %(checked)s.",
            results=len(hearings),
            sealed=len(hearings) - len(opened),
            verdicts=sum(len(hearing.seats) for hearing in hearings),
            checked=self._verified,
        )
        trapped = [hearing for hearing in opened if hearing.promised and hearing.promised.traps]
        seats = [seat for hearing in trapped for seat in hearing.seats.values()]
        if opened:
            yield _(
                "Traps: %(traps)s in %(seats)s seats, where the guards' rates would give about %(expected)s. "
                "Bees for which no trap was made: %(bare)s.",
                traps=sum(seat.trap is not None for seat in seats),
                seats=len(seats),
                expected=round(sum(seat.record.trap_rate for seat in seats) / UNIT),
                bare=len(opened) - len(trapped),
            )
        if self._rerun:
            yield _("Bees whose guards' jobs and traps were run again: %(count)s.", count=len(self._rerun))
        if self._signers and not self._is_crossed:
            yield _(
                "Guards' keys and public records are in the site's chain. "
                "To check them, audit the site's address with this export as --since."
            )


def _missing(entry: Entry) -> Finding:
    said = _("The site did not give the signature or the key of entry %(number)s.", number=entry.number)
    return Finding("verdict.unsigned", said, entry.number)


def _is_signed(entry: Entry, public: str, value: str) -> bool:
    body = entry.body
    key, signature = PublicKey(from_text(public, PUBLIC_BYTES)), from_text(value, SIGNATURE_BYTES)
    said = statements.verdict(body["site"], project=str(entry.chain), seat=body["seat"], commitment=body["commitment"])
    is_named = (key.id, hashlib.sha256(signature).hexdigest()) == (body["key"], body["signature"])
    return is_named and key.has_signed(said, signature)
