"""Decisions about the dealing of work, which the operator may make too in a public project."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.acts.base import Act, Reasoned
from apps.chance import boosts
from apps.draws import steering
from apps.goals.models import Feature
from apps.projects.changes import Refused
from apps.projects.models import Project


def branches() -> QuerySet[Feature]:
    """The top-level features."""
    return Feature.objects.exclude(path="").exclude(path__contains=".")


class Steering(Reasoned):
    leads_to = "beekeeping:steering"
    turn = forms.IntegerField(min_value=0, help_text="The project's `turn`, as you last read it.")


class Pause(Steering):
    """Stop dealing work, with a reason. Answers and verdicts that are under way are still taken."""

    done = _("The project is paused.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        steering.set_paused(project=project, by=by, paused=True, **given)


class Resume(Steering):
    """Deal work again, with a reason."""

    done = _("The project hands out work again.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        steering.set_paused(project=project, by=by, paused=False, **given)


class Boost(Steering):
    """Multiply a top-level feature's odds in the draw for 72 hours, with a reason. A factor of 1 ends its boosts."""

    done = _("The change applies from the next draw.")
    branch = forms.CharField(
        max_length=10, help_text="The feature's path.", error_messages={"required": _("Choose a feature first.")}
    )
    factor = forms.IntegerField(min_value=min(boosts.FACTORS), max_value=max(boosts.FACTORS))

    def perform(self, project: Project, by: User, **given: Any) -> None:
        if not (feature := branches().filter(path=given["branch"]).first()):
            raise Refused(gettext("The project has no such top-level feature. Choose one from the list."))
        steering.boost(project=project, by=by, title=feature.title, **given)


class UseBeacon(Steering):
    """Tie a public project's draws to the drand beacon, with a reason."""

    done = _("The beacon is on.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        steering.set_beacon(project=project, by=by, on=True, **given)


class DropBeacon(Steering):
    """Stop fetching rounds of the drand beacon, with a reason."""

    done = _("The beacon is off. Rounds that are in already are still used.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        steering.set_beacon(project=project, by=by, on=False, **given)


ACTS: dict[str, type[Act]] = {
    "pause": Pause,
    "resume": Resume,
    "boost": Boost,
    "use_beacon": UseBeacon,
    "drop_beacon": DropBeacon,
}
