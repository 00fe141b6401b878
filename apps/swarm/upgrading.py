"""Moves a project to a newer version of a Bee that it reuses. Its live app changes only when the owner publishes."""

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.catalogue.access import newer_than
from apps.cells.models import Cell
from apps.cells.parts import working_files
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.intake.reuse import clashing
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing
from apps.projects.models import Project
from apps.review.approvals import already_moved_on
from apps.swarm.pipeline import advance
from apps.swarm.reusing import bring, uses_in_force


def upgrade_bee(*, project: Project, by: User, bee: str, version: int, reason: str = "") -> None:
    """`version` is the number that the owner saw. The whole gate then runs, and a release is offered if it passes."""
    require_owner(by, project)
    with changing(project):
        use = uses_in_force().get(bee)
        if use is None or (newer := newer_than(use)) is None or newer.number != version:
            raise already_moved_on()
        if Cell.objects.exclude(status__in=[Cell.Status.DONE, Cell.Status.DROPPED]).exists():
            raise Refused(_("The app is being worked on. Move to the newer version once that work is done."))
        if clashing(newer.files, working_files()):
            said = _(
                "The newer version takes or gives different data, so the app's design has to change with it. Ask for "
                "a change, and write: reuse %(name)s"
            )
            raise Refused(said % {"name": newer})
        decide(project, Decision.Kind.BEE_UPGRADED, bee, by=by, reason=reason, hash=newer.digest)
        bring(project, bee, newer)
        advance(project)
