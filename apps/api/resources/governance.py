"""What was decided in a project and why, and its registry: the signed chain of how it was built and governed."""

from itertools import islice

from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import OwnersEndpoint, Shape, operation
from apps.api.shapes import Person, sentences
from apps.governance import models as governance
from apps.registry import models as registry
from apps.registry.chain import faults

_MOST_FAULTS = 100


class Decision(Shape):
    id = s.IntegerField()
    kind = s.CharField(help_text="Such as `plan.approved`.")
    what = s.CharField(source="get_kind_display")
    subject = s.CharField(help_text="The hash or name of what was decided on.")
    reason = s.CharField()
    by = Person(allow_null=True)
    about = Person(allow_null=True)
    at = s.DateTimeField()


class Entry(Shape):
    number = s.IntegerField()
    kind = s.CharField()
    at = s.DateTimeField()
    body_hash = s.CharField()
    previous = s.CharField(help_text="The hash of the entry before.")
    hash = s.CharField()
    signature = s.CharField()


class Verification(Shape):
    faults = sentences("Empty if every entry is signed, and follows from the one before it.")


class Decisions(OwnersEndpoint):
    @operation(lists=Decision)
    def get(self) -> list[governance.Decision]:
        """List the decisions, the latest first."""
        return self.page(governance.Decision.objects.select_related("by", "about").order_by("-id"))


class Registry(OwnersEndpoint):
    @operation(lists=Entry)
    def get(self) -> list[registry.Entry]:
        """List the registry's entries, the oldest first."""
        return self.page(registry.Entry.objects.filter(chain=self.project.id).order_by("number"))


class Verify(OwnersEndpoint):
    @operation(gives=Verification)
    def post(self) -> dict[str, list[str]]:
        """Verify every entry of the registry."""
        return {"faults": list(islice(faults(self.project.id), _MOST_FAULTS))}


urls = [
    path("projects/<slug:slug>/decisions/", Decisions.as_view(), name="api_decisions"),
    path("projects/<slug:slug>/registry/", Registry.as_view(), name="api_registry"),
    path("projects/<slug:slug>/registry/verify/", Verify.as_view(), name="api_verify"),
]
