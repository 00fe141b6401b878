"""Commit and reveal. Repeating either, when its reply was lost, changes nothing and gives the same answer."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.accounts.models import User
from apps.formats.files import Json
from apps.guards.models import Result, Seat, Signature
from apps.guards.panels import Panel, lot_of
from apps.guards.seats import place_in
from apps.identity.signatures import key_that_signed
from apps.projects.changes import Refused, changing
from apps.projects.scope import across_projects, prepared
from apps.registry.chain import append
from apps.signing import statements
from apps.trust.records import Mark, Record
from apps.trust.verdicts import COMMITMENT, LONGEST_CASE, SALT, Verdict, case_in, commitment_of
from apps.trust.wald import SEAT

State = Seat.State

LONGEST_WAIT = timedelta(minutes=1)
"""From a commitment until it may be revealed, whatever the others have done. No verdict is shown while it matters."""
_SECONDS_BETWEEN_TRIES = 5

SENTENCES = {
    "sealed": gettext_lazy("Your verdict is sealed. It can be revealed within a minute."),
    "approved": gettext_lazy("Your approval is counted."),
    "checking": gettext_lazy("Waggle is running the case that you found."),
    "caught": gettext_lazy("That was a trap with a planted mistake, and you caught it."),
    "found": gettext_lazy("You found a real mistake. The Bee goes back to be corrected."),
    "unheard": gettext_lazy("Waggle could not hear or check that verdict. That counts against nobody."),
    "missed": gettext_lazy("That job fails, and your verdict did not show it. Your record as a guard starts again."),
    "overturned": gettext_lazy("That job passes, and you rejected it. Your record as a guard starts again."),
    "silent": gettext_lazy("That verdict was not revealed within an hour. Your record as a guard starts again."),
    "unknown": gettext_lazy("You have sealed no verdict for that seat."),
    "mismatch": gettext_lazy("That is not the verdict that you sealed. Send the same salt and the same case."),
}
_CODES: dict[str, str] = {Mark.PRACTISED: "caught", Mark.UPHELD: "approved", Mark.UNPROVEN: "approved"}


class Mismatch(Refused):
    """The verdict stays sealed."""


@dataclass(frozen=True)
class Outcome:
    token: str
    code: str
    """One of `SENTENCES`. Only while it is `sealed` is there anything left to do."""
    retry_after: int | None = None
    """While it is sealed, the seconds after which to try revealing it."""

    @property
    def sentence(self) -> str:
        return str(SENTENCES[self.code])


def _seconds_to_wait(seat: Seat, result: Result) -> int:
    if result.may_reveal or seat.sealed is None:
        return 0
    return max(0, math.ceil((seat.sealed + LONGEST_WAIT - timezone.now()).total_seconds()))


def outcome_of(seat: Seat, result: Result) -> Outcome:
    """For a seat that has been committed."""
    if seat.state == State.SEALED:
        return Outcome(seat.token, "sealed", min(_SECONDS_BETWEEN_TRIES, _seconds_to_wait(seat, result)))
    if seat.state == State.REJECTING:
        return Outcome(seat.token, "checking")
    return Outcome(seat.token, _CODES.get(seat.mark, seat.mark) or "approved")


@prepared
def _seats_named(person: int, tokens: list[str]) -> QuerySet[Seat]:
    own = ("person", "token", "state", "commitment", "sealed", "mark")
    found = Seat.objects.filter(person=person, token__in=tokens).select_related("project", "result")
    return found.only(*own, "project__id", "result__may_reveal")


def _seats_of(person: User, tokens: Iterable[str]) -> dict[str, Seat]:
    wanted = [token for token in tokens if SALT.fullmatch(token)]
    with across_projects():
        return {seat.token: seat for seat in _seats_named(person.pk, wanted)} if wanted else {}


def seat_of(person: User, token: str) -> Seat:
    """Their own. Raises Http404."""
    if seat := _seats_of(person, [token]).get(token):
        return seat
    raise Http404


def commit(*, by: User, token: str, commitment: str, signature: str, site: str) -> Outcome:
    """Raises Http404, Refused or BadSignature."""
    if not COMMITMENT.fullmatch(commitment):
        raise Refused(_("A commitment is a SHA-256 hash, as 64 hex digits in lower case."))
    found = seat_of(by, token)
    if found.commitment == commitment:
        return outcome_of(found, found.result)
    with changing(found.project):
        panel = Panel(found.result_id)
        seat, now = panel.seat(found.id), timezone.now()
        if seat and seat.commitment:
            if seat.commitment != commitment:
                raise Refused(_("You have sealed another verdict for this seat. Reveal that one."))
            return outcome_of(seat, panel.result)
        if not seat or seat.state != State.HELD or seat.until <= now or not place_in(panel.project, by.pk):
            raise Refused(_("That seat is no longer yours. Ask for other work."))
        seat.state, seat.commitment, seat.sealed, seat.until = State.SEALED, commitment, now, now + SEAT
        signed = _keep_signature(seat, by, signature, site)
        seat.save(update_fields=["state", "commitment", "sealed", "until"])
        facts = {"seat": token, "commitment": commitment, "record": seat.record, "sitewide": seat.is_sitewide}
        # Not `record`, since no live page shows it.
        append(seat.project_id, "verdict.sealed", {"actor": by.pk, "result": panel.result.number, **facts, **signed})
        panel.recount()
        return outcome_of(seat, panel.result)


def _keep_signature(seat: Seat, by: User, signature: str, site: str) -> dict[str, Json]:
    statement = statements.verdict(site, project=str(seat.project_id), seat=seat.token, commitment=seat.commitment)
    key, value = key_that_signed(by, statement, signature)
    Signature(project_id=seat.project_id, seat=seat, key=key, value=value).save(force_insert=True)
    return {"key": key.id, "site": site, "signature": hashlib.sha256(value).hexdigest()}


def reveal(*, by: User, token: str, verdict: Verdict | Mapping[str, str]) -> Outcome:
    """If it is too early, the outcome is still `sealed`, and nothing is written. Raises Http404 or Refused."""
    return _reveal(seat_of(by, token), Verdict.of(verdict))


def _reveal(found: Seat, said: Verdict) -> Outcome:
    if not found.commitment:
        raise Refused(_("Commit to your verdict before you reveal it."))
    if commitment_of(found.token, said) != found.commitment or not SALT.fullmatch(said.salt):
        raise Mismatch(SENTENCES["mismatch"])
    if found.state != State.SEALED or _seconds_to_wait(found, found.result):
        return outcome_of(found, found.result)
    with changing(found.project):
        panel = Panel(found.result_id)
        seat = panel.seat(found.id)
        assert seat
        if seat.state == State.SEALED:
            _hear(panel, seat, said)
            panel.recount()
        return outcome_of(seat, panel.result)


def reveal_all(*, by: User, reveals: Sequence[Mapping[str, str]]) -> list[Outcome]:
    """Each is a verdict with its `seat`. One that cannot be used does not stop the others."""
    seats = _seats_of(by, (each["seat"] for each in reveals))
    return [_try_reveal(each["seat"], seats.get(each["seat"]), Verdict.of(each)) for each in reveals]


def _try_reveal(token: str, found: Seat | None, said: Verdict) -> Outcome:
    try:
        return _reveal(found, said) if found else Outcome(token, "unknown")
    except Mismatch:
        return Outcome(token, "mismatch")
    except (Http404, Refused):
        return Outcome(token, "unknown")


def _hear(panel: Panel, seat: Seat, said: Verdict) -> None:
    case = case_in(said.case) if len(said.case) <= LONGEST_CASE else None
    seat.salt, seat.case_hash = said.salt, said.case_hash
    mark = None
    if seat.trap is not None:
        mark = Mark.MISSED if not said.case else Mark.PRACTISED if Record(*seat.record).is_benched else Mark.CAUGHT
        # Two teammates have nobody else. The next job differs from this one, which a stranger could learn from.
        seat.may_return = seat.is_team and mark == Mark.CAUGHT
    elif said.case:
        seat.state, seat.case = State.REJECTING, case
    elif panel.result.standing == Result.Standing.REFUTED or lot_of(seat, panel.result).is_replayed:
        seat.state = State.REPLAYING
    else:
        seat.state = State.JUDGED
    seat.save(update_fields=["state", "salt", "case_hash", "case", "may_return"])
    if mark:
        panel.judge([seat], mark)
