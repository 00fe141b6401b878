"""Decisions about features, and about a library."""

from typing import Any

from django import forms
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.acts.base import Act, Reasoned, number, words
from apps.goals import mending, splits
from apps.goals.models import Feature
from apps.goals.publishing import publish_library
from apps.goals.sequence import go_on
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.swarm.progress import Progress


def _needed_words(missing: Any) -> forms.CharField:
    field = words()
    field.required, field.error_messages["required"] = True, missing
    return field


class OfFeature(Act):
    feature = forms.CharField(
        max_length=24, required=False, help_text="Its path, such as 2.1. The whole goal has none."
    )


class OfSplit(OfFeature):
    hash = forms.CharField()
    reason = _needed_words(_("Say why first. The next Scout reads your reason."))

    def destination(self, project: Project) -> str:
        """On to the next split, if one waits."""
        with in_projects(project.id):
            if Feature.objects.filter(state=Feature.State.PROPOSED).exists():
                return reverse("beekeeping:projects_project_change", args=[project.id])
        return super().destination(project)


class ApproveSplit(OfSplit):
    """Approve the split that has this hash. In a public project, anyone can read the reason."""

    done = _("The split is approved, and its features are under way.")
    reason = words()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        splits.approve_split(project=project, by=by, path=given.pop("feature"), seen_hash=given.pop("hash"), **given)


class RefuseSplit(OfSplit):
    """Send a split back to a Scout. In a public project, anyone can read the reason."""

    done = _("Your reason is on a new card for a Scout.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        splits.refuse_split(project=project, by=by, path=given.pop("feature"), seen_hash=given.pop("hash"), **given)


class UndoSplit(OfSplit):
    """Have a feature split afresh. In a public project, anyone can read the reason."""

    done = _("The feature is with a Scout again. Nothing that was finished is lost.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        splits.undo_split(project=project, by=by, path=given.pop("feature"), seen_hash=given.pop("hash"), **given)


class GoOn(OfFeature, Reasoned):
    """Go on from the feature on offer to an app's next one, without publishing."""

    done = _("The next feature is under way. You can publish when it is built.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        go_on(project=project, by=by, path=given.pop("feature"), **given)


class Redesign(OfFeature):
    """Ask for a change to one of a library's features."""

    done = _("Your words are on a new card for the Architect.")
    words = _needed_words(_("Say what should be different first."))

    def perform(self, project: Project, by: User, **given: Any) -> None:
        mending.redesign(project=project, by=by, path=given.pop("feature"), **given)


class RemoveCall(OfFeature, Reasoned):
    """Remove a wrong example from one of a library's features."""

    done = _("The example is removed. What it checked is no longer checked.")
    name = forms.CharField(max_length=100)

    def perform(self, project: Project, by: User, **given: Any) -> None:
        mending.remove_call(project=project, by=by, path=given.pop("feature"), **given)


class CheckLibrary(Reasoned):
    """Have a library's features checked again, after Waggle could not finish."""

    done = _("Waggle is checking the library again.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        mending.check_library(project=project, by=by, **given)


class PublishLibrary(Reasoned):
    """Publish the library's release that is on offer. Whoever can see the project can then download it."""

    done = _("The library is published.")
    leads_to = "library"
    release = number()
    hash = forms.CharField()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        release = Progress(project).unpublished if project.is_library else None
        if release is None or release.number != given["release"]:
            raise Refused(
                gettext("The library has changed since you opened this page. Look at it again before you publish.")
            )
        publish_library(release=release, by=by, approved_hash=given["hash"], reason=given["reason"])


ACTS: dict[str, type[Act]] = {
    "approve_split": ApproveSplit,
    "refuse_split": RefuseSplit,
    "undo_split": UndoSplit,
    "go_on": GoOn,
    "redesign": Redesign,
    "remove_call": RemoveCall,
    "check_library": CheckLibrary,
    "publish_library": PublishLibrary,
}
