"""Decisions about guarding. Whoever can see the project can read their reasons."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.acts.base import Act, Reasoned
from apps.guards import rulings
from apps.projects.models import Project
from apps.trust import wald


def _result(about: str) -> forms.IntegerField:
    return forms.IntegerField(min_value=1, max_value=2**31 - 1, help_text=about)


class Guarding(Reasoned):
    leads_to = "beekeeping:guarding"


class AcceptBee(Guarding):
    """Accept a Bee on which the guards have stalled, with a reason. It then has no probability."""

    done = _("That Bee is marked as accepted by you.")
    result = _result("Its number.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        rulings.arbitrate(project=project, by=by, accept=True, **given)


class ReturnBee(Guarding):
    """Send a Bee on which the guards have stalled back to be built again. Its Builder is told the reason."""

    done = _("That Bee goes back to be built again.")
    result = _result("Its number.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        rulings.arbitrate(project=project, by=by, accept=False, **given)


class AcceptBees(Guarding):
    """Accept up to 100 Bees on which the guards have stalled, the oldest first, with one reason."""

    done = _("Those Bees are marked as accepted by you.")
    through = _result("The number of the last result to accept.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        rulings.accept_stalled(project=project, by=by, **given)


class SetGuarding(Guarding):
    """Choose how sure the guards must be, with a reason. It holds for the Bees that still wait, too."""

    done = _("The guards work to these terms from now on.")
    one_in = forms.IntegerField(min_value=min(wald.RISKS), max_value=max(wald.RISKS), help_text=f"One of {wald.RISKS}.")
    floor = forms.IntegerField(min_value=1, max_value=wald.MOST_FLOOR, help_text="The fewest guards for a Bee.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        rulings.set_terms(project=project, by=by, **given)


ACTS: dict[str, type[Act]] = {
    "accept_bee": AcceptBee,
    "return_bee": ReturnBee,
    "accept_bees": AcceptBees,
    "set_guarding": SetGuarding,
}
