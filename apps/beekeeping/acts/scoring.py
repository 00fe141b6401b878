from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.acts.base import Act, Reasoned, number
from apps.projects.models import Project
from apps.scores.feedback import Rating, rate
from apps.scores.upgrades import decline_upgrade
from apps.swarm.evolving import begin_evolution, decline_evolution, stop_evolution

_BACK = "beekeeping:projects_project_change"


class Rate(Reasoned):
    """Say whether the published app does what you wanted. In a public project, it counts in its parts' scores."""

    done = _("Thank you. You can change your answer at any time.")
    leads_to = _BACK
    rating = forms.ChoiceField(choices=Rating.choices)

    def perform(self, project: Project, by: User, **given: Any) -> None:
        rate(project=project, by=by, **given)


class DeclineUpgrade(Reasoned):
    """Keep the version of a Bee from BeeHub that you have. `version` is the one that was offered."""

    done = _("Your app keeps the version that it has. You can still move to the newer one later.")
    leads_to = _BACK
    bee = forms.CharField(max_length=80)
    version = number()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        decline_upgrade(project=project, by=by, **given)


class BeginEvolution(Reasoned):
    """Open a cell for a better version of the part that is due one."""

    done = _("A card for a better version is ready.")
    leads_to = _BACK
    part = forms.CharField(max_length=80)

    def perform(self, project: Project, by: User, **given: Any) -> None:
        begin_evolution(project=project, by=by, **given)


class DeclineEvolution(Reasoned):
    """Keep the part that is due a better version as it is."""

    done = _("The part stays as it is. You will not be asked about this version of it again.")
    leads_to = _BACK
    part = forms.CharField(max_length=80)

    def perform(self, project: Project, by: User, **given: Any) -> None:
        decline_evolution(project=project, by=by, **given)


class StopEvolution(Reasoned):
    """Stop the work on a better version of a part, and keep what is published."""

    done = _("That work is stopped, and the part stays as it is.")
    leads_to = _BACK

    def perform(self, project: Project, by: User, **given: Any) -> None:
        stop_evolution(project=project, by=by, **given)


ACTS: dict[str, type[Act]] = {
    "rate": Rate,
    "decline_upgrade": DeclineUpgrade,
    "begin_evolution": BeginEvolution,
    "decline_evolution": DeclineEvolution,
    "stop_evolution": StopEvolution,
}
