"""Decisions about what is live. A switch runs the sandbox, so it is never inside a transaction."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.acts.base import Reasoned, number
from apps.hives.models import Release
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.releases.publishing import publish_release, undo_release
from apps.review import golden
from apps.swarm.pipeline import advance
from apps.swarm.progress import Progress


def on_offer(progress: Progress, wanted: int | None = None) -> Release:
    if progress.project.is_library:
        raise Refused(gettext("That is for an app, and this is a library."))
    release = progress.on_offer
    if release is None or wanted not in (None, release.number):
        raise Refused(gettext("The app has changed since you opened this page. Look at it again."))
    return release


class Insist(Reasoned):
    """Have a release's differences from an approved preview repaired."""

    done = _("The difference is on a new card, to be repaired.")
    release = number()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        golden.insist(release=on_offer(Progress(project), given.pop("release")), by=by, **given)


class Publish(Reasoned):
    """Publish the release on offer, or change who may open the live one.

    `takes` is how many of the preview's turns every later version must repeat. `meant` accepts differences from
    previews that were approved before.
    """

    done = _("Your app is live. Share the link.")
    leads_to = "project"
    release = number()
    hash = forms.CharField()
    audience = forms.ChoiceField(choices=Project.Audience.choices)
    takes = forms.IntegerField(min_value=0, required=False)
    meant = forms.BooleanField(required=False)

    def carry_out(self, project: Project, by: User) -> None:
        given, progress = self.cleaned_data, Progress(project)
        release = on_offer(progress, given["release"])
        approval = {"release": release, "by": by, "approved_hash": given["hash"]}
        approval |= {"audience": given["audience"], "reason": given["reason"]}
        if release == progress.live:
            publish_release(**approval)
        else:
            golden.publish_preview(**approval, approved_takes=given["takes"] or 0, changes_are_meant=given["meant"])
        if progress.features:
            # Publishing one feature begins the next.
            advance(project)


class Undo(Reasoned):
    """Go back to the release that was live before this switch."""

    done = _("The earlier version is live again. Nothing was destroyed, and Beekeeping can go forward again.")
    leads_to = "project"
    switch = number()

    def carry_out(self, project: Project, by: User) -> None:
        undo_release(project=project, by=by, switch_id=self.cleaned_data["switch"], reason=self.cleaned_data["reason"])


class Redo(Reasoned):
    """Make a switch again, after it was undone."""

    done = _("The later version is live again.")
    leads_to = "project"
    switch = number()

    def carry_out(self, project: Project, by: User) -> None:
        ahead, reason = Progress(project).history.ahead, self.cleaned_data["reason"]
        if not ahead or ahead[-1].id != self.cleaned_data["switch"]:
            raise Refused(
                gettext("The app has changed since you opened this page. Look at it again before you publish.")
            )
        release = ahead[-1].after
        publish_release(
            release=release, by=by, approved_hash=release.content_hash, audience=project.audience, reason=reason
        )
