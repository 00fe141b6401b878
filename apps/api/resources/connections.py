"""The outside services and webhooks of an app. Their keys can be set, and never read."""

from django.urls import path
from django.views.decorators.debug import sensitive_variables
from rest_framework import serializers as s

from apps.api.endpoints import OwnersEndpoint, Shape, operation
from apps.outside.connections import SERVICE, UNUSED, WEBHOOK, Standing, standings
from apps.outside.keys import LONGEST_KEY, forget_keys, save_key


class Connection(Shape):
    id = s.CharField()
    kind = s.ChoiceField([SERVICE, WEBHOOK, UNUSED])
    name = s.CharField(source="label")
    description = s.CharField()
    address = s.CharField(help_text="Where a webhook's sender must post.")
    has_key = s.BooleanField()
    needs_key = s.BooleanField()
    used = s.DateTimeField(source="contact.used", allow_null=True, help_text="To the minute.")
    trouble = s.CharField(source="contact.trouble", help_text="What went wrong then, or empty.")


class ConnectionKey(Shape):
    key = s.CharField(max_length=LONGEST_KEY)


class _OnThisSite(OwnersEndpoint):
    @property
    def site(self) -> str:
        return str(self.request.build_absolute_uri("/")).rstrip("/")


class Connections(_OnThisSite):
    @operation(lists=Connection)
    def get(self) -> list[Standing]:
        """List the services and webhooks of the live app and the preview."""
        return self.page(standings(self.project, self.site))


class Key(_OnThisSite):
    @operation(body=ConnectionKey)
    @sensitive_variables()
    def put(self, connection: str, key: str) -> None:
        """Save a service's key, or a webhook's signing secret."""
        save_key(project=self.project, by=self.person, connection=connection, key=key, site=self.site)

    @operation()
    def delete(self, connection: str) -> None:
        """Forget a key. It is no error if there was none."""
        forget_keys(project=self.project, by=self.person, connection=connection)


urls = [
    path("projects/<slug:slug>/connections/", Connections.as_view(), name="api_connections"),
    path("projects/<slug:slug>/connections/<slug:connection>/key/", Key.as_view(), name="api_connection_key"),
]
