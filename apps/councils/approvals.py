"""What a run asks of its project's owner."""

from django.db.models import QuerySet

from apps.accounts.models import User
from apps.councils.drivers import driver_of
from apps.councils.models import OWNER, Run
from apps.councils.runs import sitting
from apps.deliberation.acting import APPROVAL
from apps.deliberation.approval import CALL
from apps.deliberation.council import Council, NotWanted
from apps.deliberation.journal import Entry
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.projects.access import Person, owned_by
from apps.projects.scope import across_projects


def asking(owner: Person) -> QuerySet[Run]:
    """Their runs in which an approval waits, or Autopilot has stopped. The longest wait comes first."""
    with across_projects():
        runs = Run.objects.filter(asked__isnull=False, project__in=owned_by(owner))
    return runs.select_related("project").order_by("asked")


def approvals_in(council: Council) -> list[Entry]:
    return [each for each in council.wanted.requests if each.data["want"] == APPROVAL]


def decide_approval(*, run: Run, by: User, request: int, approved: bool, reason: str = "", scope: str = "") -> None:
    """`request` is its place in the journal, which never changes, so the approval is of what the owner read."""
    with sitting(run) as council:
        kind = Decision.Kind.COUNCIL_ALLOWED if approved else Decision.Kind.COUNCIL_REFUSED
        decide(run.project, kind, f"{run.id}.{request}", by=by, reason=reason)
        if not (asked := next((each for each in approvals_in(council) if each.seq == request), None)):
            raise NotWanted
        driver_of(run).decide(council, asked, OWNER, approved=approved, reason=reason, scope=scope or CALL)
