"""Decisions about who is in the project, who can see it, and whether it goes on."""

from typing import Any

from django import forms
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.acts.base import Act, Reasoned, number
from apps.dashboard.models import Standing
from apps.moderation import listings
from apps.projects.changes import Refused, delete_project
from apps.projects.models import Project
from apps.teams import invitations, members
from apps.teams.confidence import allow_models
from apps.teams.forms import GIVEN_ROLES

_KINDS = Project.ModelKind


class SetRole(Reasoned):
    """Make someone in the project a member or an observer."""

    done = _("Their new role applies at once.")
    leads_to = "beekeeping:people"
    person = number()
    role = forms.ChoiceField(choices=GIVEN_ROLES)

    def perform(self, project: Project, by: User, **given: Any) -> None:
        members.set_role(project=project, by=by, **given)


class RemoveMember(Reasoned):
    """Remove someone, which ends their sockets, leases and reading."""

    done = _("They are out of the project. Their past work stays.")
    leads_to = "beekeeping:people"
    person = number()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        members.remove_member(project=project, by=by, **given)


class Transfer(Reasoned):
    """Make a member the owner, and stay as a member."""

    done = _("The project has a new owner, and you are a member of it.")
    leads_to = "project"
    person = number()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        members.transfer(project=project, by=by, **given)
        Standing.objects.filter(project=project).update(is_told=False)


class RevokeInvitation(Reasoned):
    """End an invitation. Whoever has used it stays."""

    done = _("That invitation no longer works. Whoever has used it stays.")
    leads_to = "beekeeping:people"
    invitation = number()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        invitations.revoke(project=project, by=by, **given)


class MakePublic(Reasoned):
    """Ask the site's operator to list the project."""

    done: Any = _("The project will be public once whoever runs this site agrees.")
    leads_to = "beekeeping:settings"

    def perform(self, project: Project, by: User, **given: Any) -> None:
        listings.ask_to_list(project=project, by=by, **given)
        if project.is_listed:
            self.done = gettext("The project is public.")


class MakePrivate(Reasoned):
    """Take the project out of the directory, and close it to volunteers."""

    done = _("The project is private. Who may open its app has not changed.")
    leads_to = "beekeeping:settings"

    def perform(self, project: Project, by: User, **given: Any) -> None:
        listings.make_private(project=project, by=by, **given)


class AllowModels(Reasoned):
    """Choose the models to which `waggle bee` may send the cards of a private project."""

    done = _("That applies to every card from now on.")
    leads_to = "beekeeping:settings"
    local, paid, subscription, free = (forms.BooleanField(required=False, label=_label) for _label in _KINDS.labels)
    names = forms.CharField(max_length=1000, required=False, help_text="Patterns such as `claude-*`, one on each line.")

    def perform(self, project: Project, by: User, **given: Any) -> None:
        kinds = [kind for kind in _KINDS.values if given.pop(kind)]
        allow_models(project=project, by=by, kinds=kinds, **given)


class Delete(Act):
    """Delete the project, its apps and their data, for good. `confirm` is its slug."""

    done = _("The project is deleted.")
    confirm = forms.CharField(required=False)

    def carry_out(self, project: Project, by: User) -> None:
        if self.cleaned_data["confirm"] != project.slug:
            raise Refused(gettext("Nothing was deleted. To confirm, type “%(slug)s” exactly.") % {"slug": project.slug})
        delete_project(project=project, by=by)

    def destination(self, project: Project) -> str:
        return reverse("beekeeping:index")
