"""Moves a project to another version of a Bee that it reuses. Its live app changes only when the owner publishes."""

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.catalogue.access import earlier_than, newer_than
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
    """The whole gate then runs, and a release is offered if it passes.

    `version` is the number that the owner saw: the newest, or the one that they had before, to go back to it.
    """
    require_owner(by, project)
    with changing(project):
        use = uses_in_force().get(bee)
        choices = filter(None, [newer_than(use), earlier_than(use)] if use else [])
        if (chosen := next((each for each in choices if each.number == version), None)) is None:
            raise already_moved_on()
        unfinished = Cell.objects.exclude(status__in=[Cell.Status.DONE, Cell.Status.DROPPED])
        # Another version may be the very cure for what a repair was opened for.
        if any(cell.kind != Cell.Kind.REPAIR or cell.status == Cell.Status.CHECKING for cell in unfinished):
            raise Refused(_("The app is being worked on. Move to that version once the work is done."))
        if clashing(chosen.files, working_files()):
            said = _(
                "That version takes or gives different data, so the app's design has to change with it. Ask for "
                "a change, and write: reuse %(name)s"
            )
            raise Refused(said % {"name": chosen})
        decide(project, Decision.Kind.BEE_UPGRADED, bee, by=by, reason=reason, hash=chosen.digest)
        bring(project, bee, chosen)
        advance(project)
