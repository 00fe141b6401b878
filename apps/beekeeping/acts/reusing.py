from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.acts.base import Reasoned, number
from apps.projects.models import Project
from apps.swarm.upgrading import upgrade_bee


class UpgradeBee(Reasoned):
    """Move to a newer version of a Bee from BeeHub, or back. The result is checked, and offered for you to publish."""

    done = _("Waggle is checking the app with that version. Nothing goes live until you publish it.")
    leads_to = "project"
    bee = forms.CharField(max_length=80)
    version = number()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        upgrade_bee(project=project, by=by, **given)
