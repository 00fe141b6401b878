"""Whoever is calling. Passwords, second factors, tokens and deleting the account are only on the account's pages."""

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers as s

from apps.accounts.models import User
from apps.api.authentication import Signed, Token
from apps.api.endpoints import Endpoint, Shape, operation
from apps.api.shapes import Person, Project, as_seen_by
from apps.beekeeping.waiting import longest_waiting
from apps.personal.exporting import download_account
from apps.projects import models
from apps.swarm.steps import FOR_THE_OWNER


class Account(Person):
    runs_site = s.BooleanField(help_text="Whether you are the site's operator.")
    language = s.CharField(help_text="For mail.")
    wants_mail = s.BooleanField(help_text="Whether you are mailed when a decision waits.")


class Preferences(Shape):
    wants_mail = s.BooleanField()


class WaitingProject(Project):
    """A Project in which a decision waits."""

    situation = s.ChoiceField(
        FOR_THE_OWNER,
        source="standing.situation",
        help_text="As `next.code`, but `halted` if Autopilot has stopped, `faulty` if the live app went wrong, and "
        "`upgrade` if a Bee that it reuses has a newer version.",
    )
    since = s.DateTimeField(source="standing.since")


class Me(Endpoint):
    @operation(gives=Account, keys=True)
    def get(self) -> User:
        """See whose token or session this is."""
        return self.person

    @operation(body=Preferences, gives=Account)
    def put(self, wants_mail: bool) -> User:
        """Choose whether you are mailed when a decision waits."""
        self.person.wants_mail = wants_mail
        self.person.save(update_fields=["wants_mail"])
        return self.person


class Export(Endpoint):
    who = "Anyone with a token. A session will not do, because the page for this asks for the password again."
    authentication_classes = [Token, Signed]

    @operation(also={(200, "application/zip"): OpenApiTypes.BINARY})
    def post(self) -> HttpResponseBase:
        """Download all that the site holds of you."""
        return download_account(self.request)


class Waiting(Endpoint):
    @operation(lists=WaitingProject)
    def get(self) -> list[models.Project]:
        """List the projects that wait for your decision, the longest wait first."""
        waiting = longest_waiting(self.person)
        return [
            each for each in as_seen_by(self.person, self.page(waiting)) if each.standing.situation in FOR_THE_OWNER
        ]


urls = [
    path("me/", Me.as_view(), name="api_me"),
    path("me/waiting/", Waiting.as_view(), name="api_waiting"),
    path("me/export/", Export.as_view(), name="api_own_data"),
]
