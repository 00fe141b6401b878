"""The apps that may email you. Agreeing is only on the app's own page, so that no program can do it for you."""

from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import Endpoint, Shape, operation
from apps.mail import consents, models


class Consent(Shape):
    slug = s.SlugField(source="project.slug")
    name = s.CharField(source="project.name")
    given = s.DateTimeField()


class Consents(Endpoint):
    @operation(lists=Consent)
    def get(self) -> list[models.Consent]:
        """List the apps that may email you."""
        return self.page(consents.given_by(self.person))


class OneConsent(Endpoint):
    @operation()
    def delete(self, app: str) -> None:
        """Stop an app's email. It is no error if the app could not email you."""
        consents.withdraw(self.person, app)


urls = [
    path("me/email/", Consents.as_view(), name="api_consents"),
    path("me/email/<slug:app>/", OneConsent.as_view(), name="api_consent"),
]
