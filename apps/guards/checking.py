"""Has the gate run what guards have said: rejections, reported cases, and the approvals that are to be replayed."""

from contextlib import suppress

from django.db.models import QuerySet

from apps.formats.files import Json
from apps.formats.text import legible
from apps.gate.jobs import describe
from apps.guards.counterexamples import refute
from apps.guards.gate import facts_of
from apps.guards.models import Counterexample, Result, Seat
from apps.guards.panels import Panel, lot_of
from apps.projects.changes import Gone, changing
from apps.projects.models import Project
from apps.projects.scope import across_projects
from apps.trust.records import WINDOW, Mark
from apps.wording import in_english

State, Status = Seat.State, Counterexample.Status

_MOST_AT_ONCE = 8


def _confirming(claim: Seat | Counterexample) -> Json:
    return {"stage": "confirm", "material": claim.result.material, "case": claim.case}


def _replaying(seat: Seat) -> Json:
    return {"stage": "replay", "material": seat.result.material, "seed": lot_of(seat, seat.result).seed}


def _taken_on_trust(person: int) -> QuerySet[Seat]:
    """Their approvals of verified Bees, whose jobs only they have run."""
    approvals = Seat.objects.filter(person=person, trap=None, mark__in=["", Mark.UPHELD.value], is_replayed=False)
    return approvals.filter(state__in=[State.JUDGED, State.OPENED], result__standing=Result.Standing.VERIFIED)


def _doubt_some() -> bool:
    """Nobody knows when a guard who is caught began to cheat, so their latest approvals are replayed."""
    with across_projects():
        faults = list(Seat.objects.filter(casts_doubt=True).order_by("id").values_list("id", "person")[:_MOST_AT_ONCE])
    for fault, person in faults:
        with across_projects():
            doubted = list(_taken_on_trust(person).order_by("-id").values_list("project", "id")[:WINDOW])
        for project, seat in doubted:
            with suppress(Gone), changing(Project(id=project)):
                _taken_on_trust(person).filter(id=seat).update(state=State.REPLAYING)
        with across_projects():
            Seat.objects.filter(id=fault).update(casts_doubt=False)
    return bool(faults)


@in_english()
def check_some() -> bool:
    """Whether there was anything to do."""
    has_doubted = _doubt_some()
    with across_projects():
        seats = Seat.objects.select_related("project", "result").order_by("id")
        rejections = list(seats.filter(state=State.REJECTING)[:_MOST_AT_ONCE])
        approvals = list(seats.filter(state=State.REPLAYING)[:_MOST_AT_ONCE])
        waiting = Counterexample.objects.select_related("project", "result").filter(status=Status.CHECKING)
        reports = list(waiting.order_by("id")[:_MOST_AT_ONCE])
    jobs = [*map(_replaying, rejections + approvals), *map(_confirming, rejections), *map(_confirming, reports)]
    found = iter(facts_of(jobs))
    replays = {seat.id: next(found) for seat in rejections + approvals}
    for seat in rejections:
        with suppress(Gone):
            _judge_rejection(seat, next(found), replays[seat.id])
    for seat in approvals:
        with suppress(Gone):
            _judge_approval(seat, replays[seat.id])
    for report in reports:
        with suppress(Gone):
            _judge_report(report, next(found))
    return has_doubted or bool(jobs)


def _refute_by_replay(panel: Panel, failure: Json, finder: int | None) -> None:
    refute(panel, failure["case"], legible(describe(panel.result.material, failure)), finder=finder)


def _judge_rejection(said: Seat, confirmed: Json, replayed: Json) -> None:
    """A guard whose job does fail was right to reject it, even if the case that they named is not the reason."""
    with changing(said.project):
        panel = Panel(said.result_id)
        if not (seat := panel.seat(said.id)) or seat.state != State.REJECTING:
            return
        if confirmed and confirmed["message"]:
            refute(panel, said.case, confirmed["message"], finder=seat.person)
            mark = Mark.FOUND
        elif replayed and replayed["failure"]:
            _refute_by_replay(panel, replayed["failure"], seat.person)
            mark = Mark.FOUND
        else:
            mark = Mark.OVERTURNED if replayed else Mark.UNHEARD
        panel.judge([seat], mark)
        panel.recount()


def _judge_approval(said: Seat, replayed: Json) -> None:
    with changing(said.project):
        panel = Panel(said.result_id)
        if not (seat := panel.seat(said.id)) or seat.state != State.REPLAYING:
            return
        if replayed and replayed["failure"]:
            seat.mark = Mark.MISSED
            _refute_by_replay(panel, replayed["failure"], None)
            panel.result.is_closed = False
            panel.judge([seat], Mark.MISSED)
        else:
            seat.state, seat.is_replayed = State.OPENED if seat.mark else State.JUDGED, bool(replayed)
            seat.save(update_fields=["state", "is_replayed"])
        panel.recount()


def _judge_report(report: Counterexample, confirmed: Json) -> None:
    message = confirmed and confirmed["message"]
    status = Status.CONFIRMED if message else Status.UNFOUNDED if confirmed else Status.UNCHECKED
    with changing(report.project):
        if (
            Counterexample.objects.filter(id=report.id, status=Status.CHECKING).update(status=status, case=None)
            and message
        ):
            panel = Panel(report.result_id)
            refute(panel, report.case, message, finder=report.person)
            panel.recount()
