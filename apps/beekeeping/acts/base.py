from typing import Any

from django import forms
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.projects.changes import changing
from apps.projects.models import MAX_GOAL_LENGTH, Project
from apps.swarm.pipeline import advance


def words() -> forms.CharField:
    too_long = _("That is longer than 2,000 characters. Say it more briefly, or in two goes.")
    return forms.CharField(max_length=MAX_GOAL_LENGTH, required=False, error_messages={"max_length": too_long})


def number() -> forms.IntegerField:
    return forms.IntegerField(min_value=1, max_value=2**62)


class Act(forms.Form):
    """One decision of an owner's. Its reason is a field of that name, or the words that it passes on."""

    done: Any
    """What the owner is told afterwards."""
    leads_to = "bee_for"

    def perform(self, project: Project, by: User, **given: Any) -> None:
        raise NotImplementedError

    def carry_out(self, project: Project, by: User) -> None:
        """One transaction, so that nobody meets a project whose act is done and whose next cell is not open."""
        with changing(project):
            self.perform(project, by, **self.cleaned_data)
            advance(project)

    def destination(self, project: Project) -> str:
        return reverse(self.leads_to, args=[project.id if self.leads_to.startswith("beekeeping:") else project.slug])


class Reasoned(Act):
    reason = words()
