"""Decisions about repository cells."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.acts.base import Act, Reasoned, words
from apps.projects.models import Project
from apps.repositories import deciding


class OfCell(Reasoned):
    service: Callable[..., None]
    leads_to = "beekeeping:projects_project_change"
    cell = forms.IntegerField(min_value=1, max_value=2**31 - 1, help_text="The repository cell's number.")
    hash = forms.CharField()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        type(self).service(project=project, by=by, number=given.pop("cell"), seen_hash=given.pop("hash"), **given)


class ApproveCell(OfCell):
    """Approve a repository cell. Whoever may work on the project can then read its files."""

    done = _("The cell is approved. It starts as soon as no earlier cell needs its files.")
    service = deciding.approve_cell


class AcceptUnchecked(OfCell):
    """Accept a repository cell's files that no test has run."""

    done = _("The cell is verified, and ready to be committed.")
    service = deciding.accept_unchecked


class ReturnUnchecked(OfCell):
    """Send a repository cell with unchecked files back to its Builder, who reads the reason."""

    done = _("It has been sent back, on a new card.")
    service = deciding.return_unchecked
    reason = words()
    reason.required, reason.error_messages["required"] = True, _("Say what should be different first.")


class DropCell(OfCell):
    """Drop a repository cell that is not verified."""

    done = _("The cell is dropped. Nothing of it will be committed.")
    service = deciding.drop_cell


ACTS: dict[str, type[Act]] = {
    "approve_cell": ApproveCell,
    "accept_unchecked": AcceptUnchecked,
    "return_unchecked": ReturnUnchecked,
    "drop_cell": DropCell,
}
