"""What was decided in a project and why, and its registry: the signed chain of how it was built and governed."""

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers as s

from apps.api.endpoints import OwnersEndpoint, PublicEndpoint, ReadersEndpoint, Shape, operation
from apps.api.shapes import Person, sentences
from apps.audit.exports import MEDIA_TYPE
from apps.audit.links import Keys
from apps.evidence.exporting import download_export, faults_in
from apps.governance import models as governance
from apps.registry import models as registry
from apps.registry.reading import announced_keys

_EXPORT = {(200, MEDIA_TYPE): OpenApiTypes.BINARY}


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
    readers = s.CharField(help_text="Who may read its kind and body in an export.")
    body_hash = s.CharField()
    previous = s.CharField(help_text="The hash of the entry before.")
    hash = s.CharField()
    signature = s.CharField()


class Verification(Shape):
    faults = sentences("Empty if the entries are signed, in their place, and agree with the project as it is.")


class SiteKeys(Shape):
    signing = s.CharField(help_text="Ed25519, in hex. It signs every entry.")
    sealing = s.CharField(help_text="SLH-DSA-SHA2-128f, in hex. It seals the site's chain.")
    fingerprint = s.CharField(help_text="For `waggle audit --key`.")


class Holding(Shape):
    files = s.BooleanField(default=False, help_text="Add the files of the published releases that you may have.")
    public = s.BooleanField(default=False, help_text="Only what anyone who sees the project may read, and no files.")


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
        """Audit the registry, as `waggle audit` would."""
        return {"faults": faults_in([self.project])}


class RegistryExport(ReadersEndpoint):
    @operation(body=Holding, also=_EXPORT)
    def post(self, **choices: bool) -> HttpResponseBase:
        """Download the registry, for `waggle audit`.

        It is a POST because the site seals the newest entries first.
        """
        return download_export(self.request, self.project, **choices)


class SiteExport(PublicEndpoint):
    @operation(also=_EXPORT)
    def post(self) -> HttpResponseBase:
        """Download the site's own chain, for `waggle audit`."""
        return download_export(self.request, None)


class PublicKeys(PublicEndpoint):
    @operation(gives=SiteKeys, also={204: None})
    def get(self) -> Keys | None:
        """Get the site's public keys. It has none until its first entry."""
        return keys if (keys := announced_keys()).signing else None


urls = [
    path("projects/<slug:slug>/decisions/", Decisions.as_view(), name="api_decisions"),
    path("projects/<slug:slug>/registry/", Registry.as_view(), name="api_registry"),
    path("projects/<slug:slug>/registry/verify/", Verify.as_view(), name="api_verify"),
    path("projects/<slug:slug>/registry/export/", RegistryExport.as_view(), name="api_registry_export"),
    path("registry/export/", SiteExport.as_view(), name="api_site_export"),
    path("registry/keys/", PublicKeys.as_view(), name="api_site_keys"),
]
