"""Who is in a project. Roles, removal, transfer and revoking an invitation are among the acts."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import Endpoint, OwnersEndpoint, ProjectEndpoint, PublicEndpoint, Shape, operation
from apps.api.forms import shape_of, valid
from apps.api.resources.projects import shown
from apps.api.shapes import Person, Project
from apps.projects import models
from apps.projects.access import projects_of
from apps.teams import invitations, members
from apps.teams.forms import GIVEN_ROLES, CodeForm, InviteForm
from apps.teams.models import Invitation as InvitationRow

Code = shape_of("Code", CodeForm.base_fields)


class Member(Shape):
    person = Person(source="user")
    role = s.ChoiceField(models.Membership.Role.choices)


class Invitation(Shape):
    id = s.IntegerField()
    role = s.ChoiceField(GIVEN_ROLES)
    label = s.CharField()  # type: ignore[assignment]
    uses_left = s.IntegerField()
    created = s.DateTimeField()
    expires = s.DateTimeField()


class InvitationCode(Shape):
    code = s.CharField()
    link = s.CharField()


class Invited(Shape):
    """What a code would let you into."""

    project = s.CharField(source="project.name", help_text="Its name.")
    role = s.ChoiceField(GIVEN_ROLES)


class Members(OwnersEndpoint):
    @operation(lists=Member)
    def get(self) -> list[models.Membership]:
        """List a project's people."""
        return self.page(models.Membership.objects.select_related("user").order_by("id"))


class Invitations(OwnersEndpoint):
    @operation(lists=Invitation)
    def get(self) -> list[InvitationRow]:
        """List the invitations that still work."""
        return self.page(invitations.open_invitations())

    @operation(body=shape_of("NewInvitation", InviteForm.base_fields), gives=InvitationCode, status=201)
    def post(self, **given: Any) -> dict[str, str]:
        """Make an invitation.

        Its code is in this answer and nowhere else.
        """
        code = invitations.invite(project=self.project, by=self.person, **valid(InviteForm(given)).cleaned_data)
        return {"code": code, "link": invitations.link_for(self.request, code)}


class LookUp(PublicEndpoint):
    @operation(body=Code, gives=Invited, keys=True)
    def post(self, code: str) -> InvitationRow:
        """See what an invitation is for.

        It takes the code or the whole link, in the body so that it stays out of logs. It uses nothing up.
        """
        return invitations.look_up(self.request, code)


class Accept(Endpoint):
    @operation(body=Code, gives=Project, keys=True)
    def post(self, code: str) -> models.Project:
        """Accept an invitation."""
        invitations.accept(invitation=(found := invitations.look_up(self.request, code)), by=self.person)
        return shown(self, get_object_or_404(projects_of(self.person), id=found.project_id))


class Join(ProjectEndpoint):
    who = "Anyone who is signed in, if the project is public."

    @operation(gives=Project, keys=True)
    def post(self) -> models.Project:
        """Join a public project as a volunteer, to answer its cards."""
        members.volunteer(project=self.project, by=self.person)
        return shown(self, self.find(self.project.slug))


class Leave(ProjectEndpoint):
    who = "Anyone who has a part in the project, except its owner."
    within = projects_of

    @operation()
    def post(self) -> None:
        """Leave a project."""
        members.leave(project=self.project, by=self.person)


urls = [
    path("projects/<slug:slug>/members/", Members.as_view(), name="api_members"),
    path("projects/<slug:slug>/invitations/", Invitations.as_view(), name="api_invitations"),
    path("invitations/look-up/", LookUp.as_view(), name="api_look_up"),
    path("invitations/accept/", Accept.as_view(), name="api_accept"),
    path("projects/<slug:slug>/join/", Join.as_view(), name="api_join"),
    path("projects/<slug:slug>/leave/", Leave.as_view(), name="api_leave"),
]
