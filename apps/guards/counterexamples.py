"""Only a case that fails when the gate runs it reopens a finished Bee."""

from datetime import timedelta

from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cells.lifecycle import reopen
from apps.cells.models import Cell
from apps.formats.files import Json
from apps.guards.models import Counterexample, Result, Seat
from apps.guards.panels import Panel, up_to_date
from apps.guards.seats import place_in
from apps.projects.changes import Refused, TooOften, changing, record
from apps.projects.models import Project
from apps.projects.scope import across_projects
from apps.swarm.pipeline import advance
from apps.trust.verdicts import LONGEST_CASE, case_in

MOST_AN_HOUR = 10
_MOST_KEPT = 20


def report(*, project: Project, by: User, result: int, case: str) -> Counterexample:
    """For anyone who could guard in the project, at any time. `result` is its number, and `case` is JSON text."""
    with changing(project):
        found = Result.objects.filter(number=result).values_list("id", flat=True).first()
        if found is None or not place_in(Project.objects.get(id=project.id), by.pk):
            raise Http404
        if len(case) > LONGEST_CASE or (parsed := case_in(case)) is None:
            raise Refused(
                _('Give the case as JSON, such as {"input": {"title": "Milk"}}, in under 100,000 characters.')
            )
        with across_projects():
            recent = Counterexample.objects.filter(person=by.pk, created__gt=timezone.now() - timedelta(hours=1))
        if recent.count() >= MOST_AN_HOUR:
            raise TooOften(_("You have reported ten cases in the last hour. Try again later."))
        if not (panel := up_to_date(found)).result.stands:
            raise Refused(_("That version of the Bee is no longer in use. Try your case on the next one."))
        return Counterexample.objects.create(project=project, result=panel.result, person=by.pk, case=parsed)


def reported_by(person: int) -> QuerySet[Counterexample]:
    """In the project that is in scope, the latest first."""
    found = Counterexample.objects.filter(person=person).select_related("result__cell").order_by("-id")
    return found.only("project", "status", "created", "result__number", "result__cell__kind", "result__cell__subject")


def send_back(panel: Panel, feedback: str, case: Json = None) -> None:
    cell = Cell.objects.get(id=panel.result.cell_id)
    if case is not None:
        cell.counterexamples = [*cell.counterexamples, case][-_MOST_KEPT:]
    cell.feedback = [feedback]
    reopen(cell)
    advance(Project.objects.get(id=panel.project.id))


def refute(panel: Panel, case: Json, message: str, *, finder: int | None) -> None:
    """The gate has run the case. Each earlier approval is then replayed, and blamed only if its own job fails."""
    panel.void_if_changed()
    result = panel.result
    if not result.stands:
        return
    result.standing = Result.Standing.REFUTED
    is_own = any(seat.person == finder and seat.state == Seat.State.AUTHOR for seat in panel.seats)
    record(panel.project, "result.refuted", **panel.facts, round=result.round, finder=finder, is_own=is_own)
    approvals = [seat for seat in panel.seats if seat.is_approval]
    for seat in approvals:
        seat.state = Seat.State.REPLAYING
    Seat.objects.filter(id__in=[seat.id for seat in approvals]).update(state=Seat.State.REPLAYING)
    send_back(panel, message, case)
