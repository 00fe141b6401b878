"""Decisions about a project's own Skills."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.acts.base import Act, Reasoned, number, words
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.training import gaps, versions


class OfVersion(Act):
    leads_to = "beekeeping:skills"
    skill_version = number()


class AdoptSkill(OfVersion, Reasoned):
    """Put a version of a Skill that is on offer in use, in the place of any other of that name."""

    done = _("The Skill is adopted. From now on, the cards that it suits carry it.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        if self.data.get("words"):
            raise Refused(gettext("You have written what should be different. Send the Skill back, or clear the box."))
        versions.adopt_skill(project=project, by=by, version_id=given.pop("skill_version"), **given)


class DeclineSkill(OfVersion, Reasoned):
    """Go on without a version of a Skill that is on offer, is on trial or did worse."""

    done = _("The Skill is declined, and the work goes on without it.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        versions.decline_skill(project=project, by=by, version_id=given.pop("skill_version"), **given)


class ReturnSkill(OfVersion):
    """Have a Skill that a model wrote written again, with your words."""

    done = _("Your words are on a new card for whoever writes the Skill.")
    leads_to = "bee_for"
    words = words()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        versions.return_skill(project=project, by=by, version_id=given.pop("skill_version"), **given)


class RetrySkill(OfVersion, Reasoned):
    """Give a version of a Skill that did worse another trial."""

    done = _("The Skill is on trial again.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        versions.retry_skill(project=project, by=by, version_id=given.pop("skill_version"), **given)


class RetireSkill(OfVersion, Reasoned):
    """Stop using one of the project's own Skills. If the site has one of that name, cards carry that again."""

    done = _("New cards no longer carry that version.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        versions.retire_skill(project=project, by=by, version_id=given.pop("skill_version"), **given)


class SkipSkill(Reasoned):
    """Design the app without a Skill that its plan asks for."""

    done = _("The work goes on without that Skill.")
    name = forms.CharField(max_length=64)

    def perform(self, project: Project, by: User, **given: Any) -> None:
        gaps.skip_skill(project=project, by=by, **given)


ACTS: dict[str, type[Act]] = {
    "adopt_skill": AdoptSkill,
    "decline_skill": DeclineSkill,
    "return_skill": ReturnSkill,
    "retry_skill": RetrySkill,
    "retire_skill": RetireSkill,
    "skip_skill": SkipSkill,
}
