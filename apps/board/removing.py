from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.board.models import Note
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Project


def remove_note(*, project: Project, by: User, note: int) -> None:
    """Keeps a wrong or hostile note off later cards."""
    with changing(project):
        require_owner(by, project)
        if not Note.objects.filter(id=note).delete()[0]:
            raise Refused(_("That note has been removed already."))
        record(project, "note.removed", actor=by)
