"""Decisions about cells, tests and repairs."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.acts.base import Act, Reasoned, number, words
from apps.beekeeping.checked import facts_about
from apps.hives.models import Release
from apps.projects.models import Project
from apps.review import approvals
from apps.review.independence import set_independence
from apps.swarm.repairs import dismiss_faults, repair_faults


class SendBack(Act):
    """Free a stuck cell. `to` is the kind of cell that tries again: its own, `tests` or `design`."""

    done = _("It has been sent back, on a new card.")
    cell = number()
    to = forms.CharField()
    advice = words()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        approvals.send_back(project=project, by=by, cell_id=given.pop("cell"), **given)


class Rule(Reasoned):
    """Rule on a disputed test."""

    done = _("Your ruling is on the next card.")
    dispute = number()
    test_is_wrong = forms.TypedChoiceField(choices=[("yes", "yes"), ("no", "no")], coerce=lambda said: said == "yes")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        approvals.rule_on_dispute(project=project, by=by, dispute_id=given.pop("dispute"), **given)


class CheckAgain(Reasoned):
    """Have the whole app checked again, after Waggle could not finish."""

    done = _("Waggle is checking the app again.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        approvals.check_again(project=project, by=by, **given)


class ReturnTests(Act):
    """Send a Bee's tests back to the Tester."""

    done = _("The tests are on a new card for the Tester.")
    bee = forms.CharField(max_length=80)
    words = words()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        release = Release.objects.order_by("number").last()
        questions = facts_about(release, "mutation", given["bee"]).get("questions", []) if release else []
        approvals.return_tests(project=project, by=by, questions=questions, **given)


class AcceptTests(Reasoned):
    """Go on with a stuck cell's weak tests."""

    done = _("The tests stay as they are. The report will say what they miss.")
    cell = number()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        approvals.accept_tests(project=project, by=by, cell_id=given.pop("cell"), **given)


class SetIndependence(Reasoned):
    """Choose how far apart the Tester and the Builder must be."""

    done = _("That applies to every answer from now on.")
    leads_to = "project"
    independence = forms.ChoiceField(choices=Project.Independence.choices)

    def perform(self, project: Project, by: User, **given: Any) -> None:
        set_independence(project=project, by=by, wanted=given.pop("independence"), **given)


class RepairFaults(Reasoned):
    """Have what went wrong in the live app repaired."""

    done = _("The repair is on a new card. It holds nothing that people have typed.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        repair_faults(project=project, by=by, **given)


class DismissFaults(Reasoned):
    """Leave what went wrong in the live app, until it happens again."""

    done = _("You will hear of it again if it happens again.")
    leads_to = "project"

    def perform(self, project: Project, by: User, **given: Any) -> None:
        dismiss_faults(project=project, by=by, **given)
