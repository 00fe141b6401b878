"""Decisions about the plan and its examples."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.acts.base import Act, Reasoned
from apps.beekeeping.acts.publishing import on_offer
from apps.beekeeping.checked import example_gaps
from apps.projects.changes import Refused
from apps.projects.models import MAX_GOAL_LENGTH, Project
from apps.review import approvals
from apps.review.examples import remove_example, write_example
from apps.swarm.progress import Progress


class Approve(Reasoned):
    """Approve the plan that has this hash."""

    done = _("The plan is approved. Now the building starts.")
    hash = forms.CharField()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        if self.data.get("words"):
            raise Refused(gettext("You wrote something. Send the plan back with your words, or clear them to approve."))
        approvals.approve_plan(project=project, by=by, approved_hash=given["hash"], reason=given["reason"])


class Correct(Act):
    """Say what should be different, in the plan or in the live app."""

    done = _("Your words are on a new card for the Scout.")
    words = forms.CharField(
        max_length=2 * MAX_GOAL_LENGTH,
        error_messages={
            "required": _("Say what should be different first."),
            "max_length": _("That is longer than 4,000 characters. Say it more briefly, or in two goes."),
        },
    )

    def perform(self, project: Project, by: User, **given: Any) -> None:
        approvals.correct_plan(project=project, by=by, **given)


class Withdraw(Reasoned):
    """Go back to the plan that was last approved."""

    done = _("The plan is as you last approved it.")
    leads_to = "project"

    def perform(self, project: Project, by: User, **given: Any) -> None:
        approvals.withdraw_change(project=project, by=by, **given)


class MoreExamples(Reasoned):
    """Ask the Scout for examples of what the report says is unchecked."""

    done = _("What is unchecked is on a new card for the Scout.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        approvals.ask_for_examples(project=project, by=by, gaps=example_gaps(on_offer(Progress(project))), **given)


class WriteExample(Reasoned):
    """Reword the example with this name, or with no name add one. `hash` is the plan's."""

    done: Any = _("The example is saved, and the app must now make it true.")
    hash = forms.CharField()
    name = forms.CharField(required=False, strip=False)
    script = forms.CharField(
        max_length=2 * MAX_GOAL_LENGTH,
        error_messages={
            "required": _("Write the example first."),
            "max_length": _("That is longer than 4,000 characters. Make it two examples."),
        },
    )

    def perform(self, project: Project, by: User, **given: Any) -> None:
        if (unread := write_example(project=project, by=by, seen_hash=given.pop("hash"), **given)) is not None:
            self.done = gettext(
                "Waggle could not make a step of “%(line)s”, so your words are on a card for the Scout."
            ) % {"line": unread[:200]}


class RemoveExample(Reasoned):
    """Remove an example. `hash` is the plan's."""

    done = _("The example is removed. What it checked is no longer checked.")
    hash = forms.CharField()
    name = forms.CharField(strip=False)

    def perform(self, project: Project, by: User, **given: Any) -> None:
        remove_example(project=project, by=by, seen_hash=given.pop("hash"), **given)
