from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.memory.shelf import discard
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Project


def forget(*, project: Project, by: User, memory: int) -> None:
    """Keeps a wrong, hostile or private experience off later cards, in every project."""
    with changing(project):
        require_owner(by, project)
        if not discard(memory):
            raise Refused(_("That has been forgotten already."))
        record(project, "memory.forgotten", actor=by)
