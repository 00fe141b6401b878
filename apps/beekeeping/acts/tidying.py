from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.acts.base import Act, number
from apps.board.removing import remove_note
from apps.memory.forgetting import forget
from apps.projects.models import Project


class RemoveNote(Act):
    """Take a note off the board, and so off later cards."""

    done = _("That note will be on no more cards.")
    leads_to = "board"
    note = number()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        remove_note(project=project, by=by, **given)


class Forget(Act):
    """Delete one of the project's memories, and so keep it off later cards."""

    done = _("That is forgotten, and will be on no more cards.")
    leads_to = "memories"
    memory = number()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        forget(project=project, by=by, **given)
