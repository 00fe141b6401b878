"""What Autopilot is doing, for a page to show."""

import math

from django.utils import timezone

from apps.autopilot import spending
from apps.autopilot.calls import LEASE
from apps.autopilot.models import RUNNING, Autopilot, Call
from apps.autopilot.outcomes import SETBACKS
from apps.cells.models import Answer
from apps.formats.files import Json
from apps.installation.holding import is_held
from apps.projects.access import Person, part_in
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.swarm.progress import Progress
from apps.swarm.steps import Next


def status_of(project: Project, viewer: Person, step: Next | None = None) -> dict[str, Json]:
    """The context of `_autopilot_status.html`. `mark` changes whenever the rest of a project's page would.

    `step` is the viewer's next step, if the page already knows it.
    """
    step, now = step or Progress(project, viewer).next, timezone.now()
    for_owner = part_in(viewer, project) == Membership.Role.OWNER
    context: dict[str, Json] = {"project": project, "for_owner": for_owner, "next": step}
    with in_projects(project.id):
        if not (pilot := Autopilot.objects.first()):
            return context
        call = Call.objects.filter(outcome=RUNNING, heard__gte=now - LEASE).select_related("card").first()
        reason = pilot.stop or next(reversed(pilot.setbacks), "")
        return context | {
            "pilot": pilot,
            "call": call,
            "is_held": is_held(),
            "setback": SETBACKS.get(reason),
            "wait": max(0, math.ceil((pilot.due - now).total_seconds())),
            "spent": spending.total(),
            "mark": f"{step.code}-{Answer.objects.exclude(status=Answer.Status.CHECKING).count()}",
        }
